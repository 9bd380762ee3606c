id: generation/${cap}
title: The answer ends at the cap that ${cap} sets
level: required
suite: standard
why: The API has both fields. A server that ignores one bills and blocks for hundreds of tokens.
sources:
  - https://github.com/openai/openai-openapi
  - https://github.com/InternLM/lmdeploy/issues/1589
vary:
  cap:
    max-tokens: {long: {max_tokens: 16}, short: {max_tokens: 8}}
    max-completion-tokens: {long: {max_completion_tokens: 16}, short: {max_completion_tokens: 8}}
images: {a: {fixture: scene}}
steps:
  # This longer answer shows whether the next one was cut.
  - &describe
    user: [{image: a}, Describe this image in great detail.]
    options: ${cap.long}
    stream: true
  - {<<: *describe, options: "${cap.short}", expect: {finish: length}}
---
id: generation/max-tokens
title: The answer ends at the cap on this route
level: required
suite: standard
why: Each API has its own name for the cap, and its own way to say that it was reached.
sources: [https://github.com/ollama/ollama/issues/16184]
dialects: [responses, messages, ollama, completion]
images: {a: {fixture: scene}}
steps:
  - &describe {user: [{image: a}, Describe this image in great detail.], options: {max_tokens: 16}}
  - {<<: *describe, options: {max_tokens: 8}, expect: {finish: length}}
---
id: generation/no-cap
title: An answer with no cap is healthy for as long as we listen
level: required
suite: standard
why: Most clients set no cap, and then a flood runs until memory is gone. The client ends it here.
sources:
  - https://github.com/EricLBuehler/mistral.rs/issues/447
  - https://github.com/vllm-project/vllm/issues/14110
risky: true
images: {a: {card: auto, fixture: scene}}
steps:
  - {user: [{image: a}, Describe this image.], options: {max_tokens: null}, stream: true}
---
id: generation/stop-string
title: The answer ends before a stop string
level: required
suite: standard
why: The string is a word from the middle of the first answer, so the second one reaches it.
sources:
  - https://github.com/openai/openai-openapi
  - https://github.com/ggml-org/llama.cpp/issues/5637
images: {a: {fixture: scene}}
steps:
  - &describe {user: [{image: a}, Describe this image in one sentence.], options: {max_tokens: 24}}
  - {<<: *describe, stop_at: 1}
