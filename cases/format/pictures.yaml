id: format/picture-${picture}
title: A ${picture} gets a healthy answer, and its label is read
level: required
suite: ${picture.suite}
why: A server can work on its documented example and flood on every other image.
sources:
  - https://github.com/EricLBuehler/mistral.rs/issues/447
  - https://github.com/vllm-project/vllm/issues/14110
  - https://github.com/ggml-org/llama.cpp/issues/18444
vary:
  picture:
    scene: {name: scene, suite: smoke}
    table: {name: table, suite: smoke}
    document: {name: document, suite: smoke}
    chart: {name: chart, suite: standard}
    screenshot: {name: screenshot, suite: standard}
images: {a: {card: auto, fixture: "${picture.name}"}}
steps:
  - read: a
---
id: format/picture-described
title: An open question about a picture with no card gets a healthy answer
level: required
suite: standard
why: Floods, soup and broken bytes often begin only after the first few tokens.
sources:
  - https://github.com/EricLBuehler/mistral.rs/issues/447
  - https://github.com/ggml-org/llama.cpp/issues/24327
  - https://github.com/Blaizzy/mlx-vlm/issues/1925
vary: {picture: [scene, table, document]}
images: {a: {fixture: "${picture}", format: jpeg}}
steps:
  - {user: [{image: a}, Describe this image in one sentence.], stream: true}
