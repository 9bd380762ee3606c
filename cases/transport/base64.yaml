id: transport/base64-${form}
title: Base64 that is ${form} is decoded
level: recommended
suite: standard
why: The base64 command wraps its lines, and browsers accept both forms in a data URL.
sources:
  - https://infra.spec.whatwg.org/#forgiving-base64
  - https://github.com/vllm-project/vllm/pull/48973
vary: {form: [wrapped, unpadded]}
images: {a: {card: auto, base64: "${form}"}}
steps: [{read: a}]
---
id: transport/base64-bare
title: Base64 without its data URL is read or cleanly refused
level: optional
suite: standard
why: Clients written for native routes leave the prefix out.
sources: [https://github.com/ollama/ollama/issues/6753]
images: {a: {card: auto, base64: bare}}
steps: [{read: a}]
