id: geometry/${size}
title: An image of ${size} pixels is answered or cleanly refused
level: required
suite: standard
why: >-
  Tracking pixels and spacers come in from real pages. Resizers assume two pixels a side, and a side
  of 1 or 3 is mistaken for the channel axis.
sources:
  - https://github.com/ggml-org/llama.cpp/issues/21800
  - https://github.com/vllm-project/vllm/pull/36959
vary: {size: [1x1, 2x2, 3x3, 499x1, 1x499, 22x3, 3x22]}
destructive: true
images: {a: {card: colour, size: "${size}"}}
steps:
  - {user: [{image: a}, {ask: a}], expect: {outcome: either}}
---
id: geometry/${size}
title: An image of ${size} pixels, around a patch's size, is seen or cleanly refused
level: required
suite: standard
why: Icons and crops have sides below the 14, 28 or 32 pixels that an encoder rounds to.
sources:
  - https://github.com/vllm-project/vllm/issues/15080
  - https://github.com/ollama/ollama/issues/11297
vary: {size: [13x15, 26x28, 257x27, 31x33]}
destructive: true
control: tokens
images: {a: {card: colour, size: "${size}"}}
steps:
  - {user: [{image: a}, {ask: a}], expect: {reads: a, outcome: either}}
