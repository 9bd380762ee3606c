id: load/long-answers
title: Long answers stay healthy under load
level: required
suite: standard
why: Answers began well and then collapsed, and only when they ran together.
sources: [https://github.com/vllm-project/vllm/issues/18360]
images: {a: {card: auto, fixture: scene}}
steps:
  - together:
      - user: [{image: a}, Describe this image in great detail.]
        options: {max_tokens: 128}
        stream: true
        repeat: 3
        fresh: true
---
id: load/kv-pressure
title: Long prompts that fill the KV cache together all finish or are refused
level: required
suite: standard
why: >-
  Each takes up to a quarter of the context, so a cache that the slots share must queue or evict. It
  must not spin.
sources:
  - https://github.com/ggml-org/llama.cpp/issues/5637
  - https://github.com/ollama/ollama/issues/16696
destructive: true
images: {a: {card: auto}}
steps:
  - together:
      - user: [{image: a}, {filler: 32000}, Describe this image in great detail.]
        options: {max_tokens: 96}
        stream: true
        expect: {outcome: either}
        repeat: 5
        fresh: true
---
id: load/soak
title: Three hundred different images are each read
level: required
suite: full
why: Short hashes collide, caches start to evict, and leaked memory runs out only after hundreds.
sources:
  - https://github.com/LMCache/LMCache/issues/3301
  - https://github.com/sgl-project/sglang/issues/8902
destructive: true
images: {a: {card: auto}}
steps:
  - {together: [{read: a, repeat: 4, fresh: true}], repeat: 75}
