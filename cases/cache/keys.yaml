id: cache/changed-bytes-behind-url
title: A URL is fetched again when its content has changed
level: optional
suite: standard
why: A cache keyed on the URL shows a camera's first frame for ever.
sources: [https://github.com/Blaizzy/mlx-vlm/pull/1933]
needs: transport/url-plain
exclusive: true
images:
  a: {card: auto, url: {path: camera.png}}
  b: {card: auto, url: {path: camera.png}}
steps: [{read: a}, {read: b}]
---
id: cache/image-after-refusal
title: An image works after the request that first brought it was refused
level: required
suite: standard
why: >-
  The front end caches the image of a request that never reaches the engine, and the two disagree.
sources: [https://github.com/vllm-project/vllm/issues/43941]
risky: true
images: {a: {card: auto}, broken: {card: blank, damage: not-an-image}}
steps:
  - {user: [{image: a}, {image: broken}, {ask: a}], expect: {outcome: either}}
  - read: a
needs: bad-input/not-an-image
---
id: cache/image-after-overflow
title: An image works after it came with a prompt that was too long
level: required
suite: standard
why: The image is processed and cached before the length is checked.
sources: [https://github.com/vllm-project/vllm/issues/43941]
needs: bad-input/context-overflow
destructive: true
images: {a: {card: auto}}
steps:
  - {user: [{image: a}, {filler: overflow}, {ask: a}], expect: {outcome: either}}
  - read: a
---
id: cache/uuid-reused
title: One client id for two images of different sizes does no harm
level: optional
suite: standard
why: >-
  The client's id is the cache key, so a hit may bring the wrong number of features. Which image
  the answer is about is the client's own fault, so the second is blank.
sources: [https://github.com/vllm-project/vllm/pull/57696]
servers: vllm
destructive: true
images: {a: {card: blank}, b: {card: blank, size: 900x300}}
steps:
  - user: [{image: a, uuid: shared}, "What color is the image?"]
  - {user: [{image: b, uuid: shared}, "What color is the image?"], expect: {outcome: either}}
