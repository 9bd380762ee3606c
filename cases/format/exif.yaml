id: format/exif-${turn}
title: A JPEG is turned upright by its EXIF tag
level: recommended
suite: standard
why: >-
  Cameras store the pixels as the sensor saw them. A plain quarter turn is not tested, since models
  read sideways text and the case could never fail.
sources:
  - https://github.com/vllm-project/vllm/pull/44974
  - https://github.com/ggml-org/llama.cpp/issues/20870
vary: {turn: {180: 3, mirrored: 2, transposed: 5}}
images: {a: {card: auto, format: jpeg, orientation: "${turn}"}}
steps: [{read: a}]
