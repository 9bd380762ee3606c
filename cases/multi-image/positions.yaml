id: multi-image/${position}-of-two
title: The ${position} of two images arrives
level: required
suite: standard
why: >-
  Servers have kept only the last image, and merged two of one size. The other image is blank, since
  small models cannot name two cards.
sources:
  - https://github.com/Blaizzy/mlx-vlm/issues/1084
  - https://github.com/ggml-org/llama.cpp/issues/27313
  - https://github.com/vllm-project/vllm/issues/13513
vary:
  position:
    first: [{image: a}, {image: blank}, {ask: a}]
    second: [{image: blank}, {image: a}, {ask: a}]
  sizes: {equal-sizes: 384x384, mixed-sizes: 300x200}
images: {a: {card: auto}, blank: {card: blank, size: "${sizes}"}}
steps:
  - {user: "${position}", expect: {reads: a}}
---
id: multi-image/first-of-two
title: The first of two images arrives on this route
level: required
suite: standard
why: Each converter walks the list of parts in its own way.
sources: [https://github.com/Blaizzy/mlx-vlm/issues/1084]
dialects: [responses, messages, ollama, completion]
images: {a: {card: auto}, blank: {card: blank}}
steps:
  - {user: [{image: a}, {image: blank}, {ask: a}], expect: {reads: a}}
---
id: multi-image/middle-of-three
title: The middle of three images arrives
level: required
suite: standard
why: Code that handles a first and a last image can still lose those between.
sources:
  - https://github.com/Blaizzy/mlx-vlm/issues/1084
  - https://github.com/ggml-org/llama.cpp/issues/27313
control: tokens
images: {a: {card: auto}, blank: {card: blank}}
steps:
  - {user: [{image: blank}, {image: a}, {image: blank}, {ask: a}], expect: {reads: a}}
---
id: multi-image/${position}-of-five
title: The ${position} of five images arrives
level: required
suite: standard
why: A server with a limit must refuse more images. Some keep the first or last few without a word.
vary:
  position:
    first: [{image: a}, &blank {image: blank}, *blank, *blank, *blank, {ask: a}]
    last: [*blank, *blank, *blank, *blank, {image: a}, {ask: a}]
control: tokens
images: {a: {card: auto}, blank: {card: blank}}
steps:
  - {user: "${position}", expect: {reads: a}}
---
id: multi-image/each-is-counted
title: A second image of the same size adds its tokens
level: recommended
suite: standard
why: Neighbours of one size have been merged as video frames, with no error.
sources: [https://github.com/ggml-org/llama.cpp/issues/27313]
images: {a: {card: blank}, b: {card: colour}}
steps:
  - user: [{image: a}, "What color is the image?"]
  - {user: [{image: a}, {image: b}, "What color is the image?"], expect: {more_tokens_than: 1}}
---
id: multi-image/two-large
title: Two large images together are answered or cleanly refused
level: required
suite: standard
why: Each fits the encoder's cache alone. Together they have deadlocked its scheduler.
sources:
  - https://github.com/vllm-project/vllm/issues/40707
  - https://github.com/vllm-project/vllm/pull/7998
destructive: true
images: {a: {fixture: scene, size: 1600x1200, format: jpeg}, b: {fixture: chart, size: 1600x1200, format: jpeg}}
steps:
  - {user: [{image: a}, {image: b}, Describe the images in one sentence.], expect: {outcome: either}}
