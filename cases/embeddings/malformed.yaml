id: embeddings/no-server-error
title: Image embeddings that lack a key never get a 5xx
level: required
suite: smoke
why: The part is the client's, so whatever a server makes of it, the error is not its own.
sources: [https://github.com/vllm-project/vllm/issues/13138]
risky: true
steps:
  - user: [{embeds: {shape: [1, 64, 7], key: image_embeds}}, "What is in the image?"]
    expect: {outcome: either}
---
id: embeddings/${fault}
title: Image embeddings with the fault ${fault} get a 4xx with a reason
level: recommended
suite: standard
why: >-
  No model can use these. A server without the feature refuses the part; one with it must check the
  tensor before the engine sees it.
sources:
  - https://github.com/vllm-project/vllm/issues/13138
  - https://github.com/vllm-project/vllm/pull/30968
vary:
  fault:
    not-a-tensor: {}
    wrong-hidden-size: {shape: [1, 64, 7]}
    missing-key: {shape: [1, 64, 7], key: image_embeds}
    outdated-key: {shape: [1, 64, 7], key: image_embeds, fields: {image_size_list: [[384, 384]]}}
risky: true
steps:
  - {user: [{embeds: "${fault}"}, "What is in the image?"], expect: {outcome: refusal}}
---
id: embeddings/well-formed
title: Well-formed image embeddings are used or cleanly refused
level: optional
suite: standard
why: >-
  The tensor has MiniCPM-o's shape and keys. It is all zeros, so whatever the model makes of it is no
  fault of the server's.
sources: [https://github.com/vllm-project/vllm/issues/13138]
risky: true
steps:
  - user:
      - embeds: {shape: [1, 64, 3584], key: image_embeds, fields: {image_sizes: [[384, 384]]}}
      - What is in the image?
    expect: {garbage: diagnose}
