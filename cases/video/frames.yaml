id: video/frames-with-options
title: Ten frames with processor options are read or cleanly refused
level: required
suite: smoke
why: >-
  Frames that came with options were taken for precomputed embeddings, and the server answered 500.
sources: [https://github.com/vllm-project/vllm/issues/13138]
control: tokens
images: {a: {card: auto}}
steps:
  - user: [&f {image: a}, *f, *f, *f, *f, *f, *f, *f, *f, *f, {ask: a}]
    options: {mm_processor_kwargs: {use_image_id: false, max_slice_nums: 1}}
    expect: {reads: a, outcome: either}
---
id: video/frames-as-images
title: Ten frames as image parts are read
level: required
suite: standard
why: This is how a client shows a video to an API that has no video part.
sources:
  - https://github.com/vllm-project/vllm/issues/13138
  - https://github.com/vllm-project/vllm/issues/13513
control: tokens
images: {a: {card: auto, format: jpeg}}
steps:
  - user: [&f {image: a}, *f, *f, *f, *f, *f, *f, *f, *f, *f, {ask: a}]
    expect: {reads: a}
---
id: video/processor-options
title: Processor options with one image work or are cleanly refused
level: required
suite: standard
why: Options for one model reach every model's processor, which may not know them.
sources: [https://github.com/vllm-project/vllm/issues/13138]
images: {a: {card: auto}}
steps:
  - {read: a, options: {mm_processor_kwargs: {use_image_id: false}}, expect: {outcome: either}}
