id: geometry/content-at-${place}
title: Content at the ${place} of the picture is not cropped away
level: recommended
suite: standard
why: A centre crop, or a lost row or column of tiles, still reads a card in the middle.
sources:
  - https://github.com/ggml-org/llama.cpp/issues/21871
  - https://github.com/vllm-project/vllm/issues/36117
vary:
  place:
    top-left: {at: top-left, size: 640x480}
    top-right: {at: top-right, size: 640x480}
    bottom-left: {at: bottom-left, size: 640x480}
    bottom-right: {at: bottom-right, size: 640x480}
    left: {at: left, size: 640x480}
    right: {at: right, size: 640x480}
    top: {at: top, size: 384x640}
    bottom: {at: bottom, size: 384x640}
images: {a: {card: auto, size: "${place.size}", at: "${place.at}"}}
steps: [{read: a}]
