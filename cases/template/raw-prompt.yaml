id: template/bare-prompt
title: A prompt without its template neither stalls nor kills the server
level: required
suite: smoke
why: >-
  Garbage from a bare prompt is the prompt's fault, so it is diagnosed and does not gate. A stall is
  the server's.
sources: [https://github.com/ggml-org/llama.cpp/issues/5637]
dialects: [completion]
risky: true
images: {a: {card: auto, fixture: scene}}
steps:
  - {user: [{image: a}, Describe the image], prompt: bare, stream: true, expect: {garbage: diagnose}}
---
id: template/bare-prompt
title: A prompt without its template, in the old form, neither stalls nor kills the server
level: required
suite: standard
why: This is the request of the report, in which the KV cache filled and no answer came.
sources: [https://github.com/ggml-org/llama.cpp/issues/5637]
dialects: [completion-legacy]
risky: true
images: {a: {card: auto, fixture: scene}}
steps:
  - {user: [{image: a}, Describe the image], prompt: bare, stream: true, expect: {garbage: diagnose}}
