id: template/temperature-0
title: A short question at temperature 0 gets a clean answer that ends
level: required
suite: smoke
why: Without its chat template a model floods, plays both roles or never stops.
sources:
  - https://github.com/ggml-org/llama.cpp/issues/5637
  - https://github.com/InternLM/lmdeploy/issues/1958
images: {a: {card: auto}}
steps:
  - {read: a, stream: true, options: {max_tokens: null}, expect: {finish: stop}}
---
id: template/applied
title: The chat route wraps even one word in a template
level: recommended
suite: standard
why: A bare "Hi" is one or two tokens. Every chat template adds at least two roles and an end mark.
sources: [https://github.com/ggml-org/llama.cpp/issues/5637]
steps:
  - {user: Hi, options: {max_tokens: 16}, expect: {min_prompt_tokens: 4}}
---
id: template/system-prompt
title: A system prompt leaves the image in place
level: required
suite: standard
why: Some templates put the placeholder in the first message, whatever its role.
sources:
  - https://github.com/ggml-org/llama.cpp/pull/22563
  - https://github.com/openai/openai-openapi
dialects: [chat, responses, messages, ollama]
control: tokens
images: {a: {card: auto}}
steps:
  - {system: You are a helpful assistant., read: a}
---
id: template/image-only
title: A message with an image and no text is answered
level: required
suite: standard
why: Chat clients send this when a user drops a picture in. Templates often assume a text part.
sources: [https://github.com/openai/openai-openapi, https://github.com/Blaizzy/mlx-vlm/issues/1925]
images: {a: {card: auto, fixture: scene}}
steps:
  - user: [{image: a}]
---
id: template/text-only
title: A request with no image is answered
level: required
suite: standard
why: A vision server gets text too, and a failed image request must not have poisoned it.
sources: [https://github.com/Blaizzy/mlx-vlm/issues/988]
steps:
  - user: What is the capital of France?
