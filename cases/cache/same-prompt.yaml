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
