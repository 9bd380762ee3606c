id: format/picture-scene
title: A photo-like picture gets a healthy answer, and its label is read
level: required
suite: smoke
why: A server can work on its documented example and flood on every other image.
sources:
  - https://github.com/EricLBuehler/mistral.rs/issues/447
  - https://github.com/vllm-project/vllm/issues/14110
  - https://github.com/ggml-org/llama.cpp/issues/18444
images: {a: {card: auto, fixture: scene}}
steps:
  - read: a
---
id: format/picture-${picture}
title: An open question about a ${picture} gets a healthy answer
level: required
suite: ${picture.suite}
why: >-
  Floods, soup and broken bytes strike certain pictures only, and often after the first few tokens.
  The label keeps each try fresh. It is not asked for, as small models lose it among other text.
sources:
  - https://github.com/EricLBuehler/mistral.rs/issues/447
  - https://github.com/ggml-org/llama.cpp/issues/24327
  - https://github.com/Blaizzy/mlx-vlm/issues/1925
vary:
  picture:
    table: {name: table, format: png, suite: smoke}
    document: {name: document, format: jpeg, suite: smoke}
    chart: {name: chart, format: png, suite: standard}
    screenshot: {name: screenshot, format: png, suite: standard}
images:
  a: {fixture: "${picture.name}", format: "${picture.format}", card: auto, at: bottom-right}
steps:
  - {user: [{image: a}, Describe this image in one sentence.], options: {max_tokens: 40}}
