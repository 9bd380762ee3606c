id: drift/eye-chart
title: The smallest text that is read is measured
level: recommended
suite: standard
why: >-
  A release that resizes or encodes images more coarsely loses fine print with no error at all. How
  small a model can read is no fault in itself, so the height is recorded, for a diff or a baseline
  to compare.
sources:
  - https://github.com/ggml-org/llama.cpp/issues/22785
  - https://github.com/vllm-project/vllm/issues/36117
procedure: eye-chart
# The side of a small vision encoder, so that any shrinking on the way in costs detail.
images: {a: {card: auto, size: 512x512}}
steps:
  - read: a
