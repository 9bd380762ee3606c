id: placeholder/none-text-first
title: No placeholder is needed when the text comes before the image
level: required
suite: smoke
why: Ordinary clients send a text part and then an image part, and type no model's token.
sources:
  - https://github.com/EricLBuehler/mistral.rs/issues/1008
  - https://github.com/vllm-project/vllm/issues/7068
images: {a: {card: auto}}
steps:
  - {user: [{ask: a}, {image: a}], expect: {reads: a}}
---
id: placeholder/none-text-on-both-sides
title: No placeholder is needed between two text parts
level: required
suite: standard
why: A server that joins the text parts must still leave a place for the image.
sources:
  - https://github.com/EricLBuehler/mistral.rs/issues/1008
  - https://github.com/ollama/ollama/pull/13523
dialects: [chat, responses, messages]
images: {a: {card: auto}}
steps:
  - {user: ["Here is a picture.", {image: a}, {ask: a}], expect: {reads: a}}
