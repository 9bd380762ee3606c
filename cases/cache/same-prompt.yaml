id: cache/same-prompt-new-image
title: A new image under an unchanged prompt is really looked at
level: required
suite: smoke
why: Image placeholders have the same token ids, so a cache keyed on tokens returns the last image.
sources:
  - https://github.com/vllm-project/vllm/issues/7068
  - https://github.com/sgl-project/sglang-omni/issues/258
despite: wrong-image
exclusive: true
images: {a: {card: auto}, b: {card: auto}}
steps: [{read: a}, {read: b}, {read: a}]
---
id: cache/four-images-in-turn
title: Four images in turn under one prompt are each read
level: required
suite: standard
why: Some caches go stale only on the third image, and some state breaks after a few requests.
sources:
  - https://github.com/JamePeng/llama-cpp-python/issues/90
  - https://github.com/EricLBuehler/mistral.rs/issues/1786
  - https://github.com/ggml-org/llama.cpp/issues/17200
exclusive: true
images: {a: {card: auto}}
steps:
  - {read: a, repeat: 4, fresh: true}
---
id: cache/near-identical-images
title: Pictures that differ only in a small label are told apart
level: required
suite: standard
why: A key made from a thumbnail or a sample of pixels cannot tell such pictures apart.
sources: [https://github.com/vllm-project/vllm/issues/20261]
exclusive: true
images: {a: {card: auto, fixture: scene, at: bottom-right}}
steps:
  - {read: a, repeat: 3, fresh: true}
