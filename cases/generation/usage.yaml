id: generation/usage-counts-image
title: The prompt's token count includes the image
level: recommended
suite: standard
why: Clients bill by it, and trim their history by it.
sources:
  - https://github.com/ollama/ollama/issues/3671
  - https://github.com/ggml-org/llama.cpp/issues/14807
images: {a: {card: auto}}
steps:
  - {user: [{ask: a}], options: {max_tokens: 16}}
  - {read: a, expect: {more_tokens_than: 1}}
---
id: generation/usage-in-stream
title: A stream reports its usage when asked
level: recommended
suite: standard
why: It is the only way for a streaming client to learn what an image cost.
sources: [https://github.com/openai/openai-openapi]
images: {a: {card: auto}}
steps:
  - {read: a, stream: true, options: {stream_options: {include_usage: true}}}
