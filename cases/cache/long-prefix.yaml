id: cache/long-prefix
title: A new image after a long shared text is really looked at
level: required
suite: smoke
why: The cached text ends right at the image, where the reuse of blocks must stop.
sources: [https://github.com/vllm-project/vllm/issues/7068]
exclusive: true
control: tokens
images: {a: {card: auto}}
steps:
  - {user: [{filler: 300}, {image: a}, {ask: a}], expect: {reads: a}, repeat: 2, fresh: true}
---
id: cache/long-system-prompt
title: A new image after a long shared system prompt is really looked at
level: required
suite: standard
why: This is the prefix that production traffic shares.
sources: [https://github.com/vllm-project/vllm/issues/7068]
exclusive: true
control: tokens
images: {a: {card: auto}}
steps:
  - {system: [{filler: 600}], read: a, repeat: 2, fresh: true}
---
id: cache/long-text-after-image
title: A new image before a long shared text is really looked at
level: required
suite: standard
why: Every block after an image depends on it, though its own tokens are unchanged.
sources: [https://github.com/sgl-project/sglang-omni/issues/258]
exclusive: true
control: tokens
images: {a: {card: auto}}
steps:
  - {user: [{image: a}, {filler: 200}, {ask: a}], expect: {reads: a}, repeat: 2, fresh: true}
