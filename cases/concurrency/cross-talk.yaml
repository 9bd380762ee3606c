id: concurrency/equal-sizes
title: Simultaneous requests with one prompt each get their own image
level: required
suite: standard
why: Images of one size are batched into one tensor, and must be dealt back to the right requests.
sources:
  - https://github.com/ggml-org/llama.cpp/issues/5592
  - https://github.com/Tencent-Hunyuan/HunyuanOCR/issues/60
images: {a: {card: auto}}
steps:
  - together: [{read: a, repeat: 6, fresh: true, stream: true}]
---
id: concurrency/mixed-sizes
title: Simultaneous images of different sizes each reach their own request
level: required
suite: standard
why: Different token counts shift every offset in the batch.
sources: [https://github.com/Tencent-Hunyuan/HunyuanOCR/issues/60]
images:
  a: {card: auto}
  b: {card: auto, size: 640x480}
  c: {card: auto, size: 300x400}
  d: {card: auto, size: 256x256}
steps:
  - together: [{read: a}, {read: b}, {read: c}, {read: d}]
---
id: concurrency/near-identical
title: Simultaneous pictures that differ only in a label are told apart
level: required
suite: standard
why: With prefix caching on, such a batch gave repeated and garbled answers.
sources: [https://github.com/vllm-project/vllm/issues/20261]
images: {a: {card: auto, fixture: scene}}
steps:
  - together: [{read: a, repeat: 3, fresh: true}]
---
id: concurrency/same-image
title: Simultaneous requests for one new image all see it
level: required
suite: standard
why: The others find the first one's cache entry before it is filled.
sources: [https://github.com/sgl-project/sglang/issues/6583]
images: {a: {card: auto}}
steps:
  - together: [{read: a, repeat: 3}]
---
id: concurrency/text-and-images
title: Text requests in a batch with images see none of them
level: required
suite: standard
why: A request with no image has no row among the features, which shifts the rest.
sources:
  - https://github.com/ggml-org/llama.cpp/issues/17071
  - https://github.com/ggml-org/llama.cpp/issues/5592
images: {a: {card: auto}}
steps:
  - together:
      - {read: a, repeat: 2, fresh: true, stream: true}
      - {user: [{ask: a}], repeat: 3, stream: true, options: {max_tokens: 24}}
