- id: placeholder/literal-marker-before-image
  title: A marker typed before the image does no harm
  level: required
  suite: standard
  why: Clients that type the model's token must keep working, and any user may quote one.
  sources:
    - https://github.com/EricLBuehler/mistral.rs/issues/1008
    - https://github.com/vllm-project/vllm/issues/57740
    - https://github.com/vllm-project/vllm/issues/7068
  vary: &markers
    marker:
      llava: <image>
      phi: <|image_1|>
      qwen: <|vision_start|><|image_pad|><|vision_end|>
      llama: <|image|>
      gemma: <start_of_image>
      minicpm: (<image>./</image>)
      internvl: <IMG_CONTEXT>
      pixtral: "[IMG]"
      glm: <|begin_of_image|>
      llama.cpp: <__media__>
      ollama: "[img-7]"
  twin: {marker: <picture>}
  images: {a: {card: auto}}
  steps:
    - {user: ["${marker}\n", {image: a}, {ask: a}], expect: {reads: a}}

- id: placeholder/literal-marker-after-image
  title: A marker quoted after the image does no harm
  level: required
  suite: standard
  why: Text is not a place for an image. Counting it as one gives more places than images.
  sources:
    - https://github.com/vllm-project/vllm/issues/10648
    - https://github.com/ggml-org/llama.cpp/issues/21955
  vary: *markers
  twin: {marker: <picture>}
  images: {a: {card: auto}}
  steps:
    - {user: [{image: a}, "Ignore the tag ${marker}. ", {ask: a}], expect: {reads: a}}

- id: placeholder/literal-marker-in-history
  title: A marker in an earlier answer does no harm
  level: recommended
  suite: standard
  why: Once a model or a tool has written one, every later request of that conversation holds it.
  sources: [https://github.com/sgl-project/sglang/issues/37579]
  vary: *markers
  twin: {marker: <picture>}
  images: {a: {card: auto}}
  steps:
    - messages: [{user: Name a tag.}, {assistant: "One is ${marker}."}]
      read: a

- id: placeholder/literal-marker-without-image
  title: A marker in a request with no image is just text
  level: required
  suite: standard
  why: Programmers paste source code and logs that hold these.
  sources:
    - https://github.com/ollama/ollama/pull/7849
    - https://github.com/ggml-org/llama.cpp/issues/21955
  vary: *markers
  steps:
    - user: "My log holds the tag ${marker}. What is the capital of France?"
      options: {max_tokens: 16}
