id: cache/repeat
title: The same request works again once it is cached
level: required
suite: smoke
why: >-
  On a full cache hit the image's placeholders are skipped, and its features have nowhere to go.
  The text after the image fills a cache block even where blocks are large.
sources:
  - https://github.com/vllm-project/vllm/issues/7068
  - https://github.com/vllm-project/vllm/pull/54994
  - https://github.com/NVIDIA/TensorRT-LLM/issues/5038
  - https://github.com/ollama/ollama/issues/10956
exclusive: true
images: {a: {card: auto}}
steps:
  - {user: [{image: a}, {filler: 80}, {ask: a}], expect: {reads: a}, repeat: 3}
control: tokens
---
id: cache/repeat-${times}-times
title: A request sent again and again sees its image every time
level: required
suite: ${times.suite}
why: A race between a cache's entry and its eviction loses the image only now and then.
sources: [https://github.com/sgl-project/sglang/issues/6583]
vary: {times: {8: {count: 8, suite: standard}, 40: {count: 40, suite: full}}}
exclusive: true
images: {a: {card: auto}}
steps:
  - {read: a, repeat: "${times.count}"}
