id: video/mp4
title: An MP4 clip is seen or cleanly refused
level: optional
suite: standard
why: Several servers take a video_url part. One that does not must say so.
sources: [https://github.com/vllm-project/vllm/issues/13138]
control: tokens
images: {a: {card: auto, format: mp4}}
steps:
  - {user: [{video: a}, {ask: a}], expect: {reads: a}}
---
id: video/${clip}
title: A clip in the form ${clip} is seen or cleanly refused
level: optional
suite: standard
why: >-
  A decoder that reads from a pipe finds no frames when the index comes last. Very short clips and
  frame lists break the count of frames, and longer ones have hung the probe.
sources:
  - https://github.com/ggml-org/llama.cpp/issues/24394
  - https://github.com/vllm-project/vllm/issues/17775
  - https://github.com/QwenLM/Qwen3-VL/issues/1762
  - https://github.com/ggml-org/llama.cpp/issues/27587
needs: video/mp4
vary:
  clip:
    index-last: {card: auto, format: mp4, index: last}
    one-frame: {card: auto, format: mp4, frames: 1}
    fourteen-seconds: {card: auto, format: mp4, frames: 56}
    webm: {card: auto, format: webm}
    jpeg-frame-list: {card: auto, format: jpeg-frames, frames: 4}
control: tokens
images: {a: "${clip}"}
steps:
  - {user: [{video: a}, {ask: a}], expect: {reads: a}}
---
id: video/mixed-with-image
title: An image beside a clip is still seen
level: optional
suite: standard
why: Frames and images share a token, so the place of one is given to the other.
sources: [https://github.com/sgl-project/sglang/issues/37968]
needs: video/mp4
vary:
  order:
    image-first: [{image: a}, {video: clip}, {ask: a}]
    clip-first: [{video: clip}, {image: a}, {ask: a}]
control: tokens
images: {a: {card: auto}, clip: {card: blank, format: mp4, frames: 4}}
steps:
  - {user: "${order}", expect: {reads: a}}
---
id: video/many-frames
title: A clip too long for the encoder is answered or cleanly refused
level: optional
suite: full
why: A scheduler retried for ever an item that could never fit.
sources: [https://github.com/vllm-project/vllm/pull/33110]
needs: video/mp4
destructive: true
images: {a: {card: auto, format: mp4, frames: 600, size: 640x480}}
steps:
  - {user: [{video: a}, {ask: a}], expect: {outcome: either}}
