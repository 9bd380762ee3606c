id: dialect/plain-card
title: A plain card is read on this route
level: required
suite: standard
why: >-
  Each API has its own converter, and any of them can lose the image. A server may lack a route, or
  refuse images on it; it may not answer as if it had looked.
sources:
  - https://github.com/open-webui/open-webui/issues/13077
  - https://github.com/ollama/ollama/pull/13523
dialects: [responses, messages, ollama, ollama-generate]
images: {a: {card: auto}}
steps:
  - {read: a, expect: {outcome: answer-if-supported}}
---
id: dialect/plain-card
title: A plain card is read on the raw route, under the model's own template
level: required
suite: smoke
why: >-
  This is the healthy twin of a bare prompt, and what llama.cpp documents for images on /completion.
sources: [https://github.com/ggml-org/llama.cpp/issues/5637]
dialects: [completion]
images: {a: {card: auto}}
steps:
  - {read: a, expect: {outcome: answer-if-supported}}
---
id: dialect/plain-card
title: The old image_data field works or is refused
level: optional
suite: standard
why: Old clients still send it. A server that has dropped the field answers them without the image.
sources:
  - https://github.com/ggml-org/llama.cpp/issues/14807
  - https://github.com/ggml-org/llama.cpp/issues/5637
dialects: [completion-legacy]
images: {a: {card: auto}}
steps:
  - read: a
