id: multi-image/order
title: Two cards keep their order
level: required
suite: standard
why: >-
  Images that are fetched in parallel can come back in any order. The twin shows the same cards in
  turns of their own, to tell whether the model can follow an order at all.
sources: [https://github.com/vllm-project/vllm/issues/12885]
vary:
  layout:
    one-message:
      - user: [{image: a}, {image: b}, "What number is written in the first image?"]
twin:
  layout:
    - user: [{image: a}]
    - assistant: I see it.
    - user: [{image: b}, "What number is written in the first image?"]
images: {a: {card: number}, b: {card: number}}
steps:
  - {messages: "${layout}", expect: {reads: a, first: true}}
---
id: multi-image/interleaving
title: Text between two cards stays between them
level: recommended
suite: standard
why: A server that moves all images ahead of the text parts each image from its label.
sources: [https://github.com/vllm-project/vllm/issues/12885]
vary:
  layout:
    one-message:
      - user:
          - {image: a}
          - The image just before this sentence is called Oak.
          - {image: b}
          - What number is written in the image called Oak?
twin:
  layout:
    - user: [{image: a}, The image just before this sentence is called Oak.]
    - assistant: I see it.
    - user: [{image: b}, "What number is written in the image called Oak?"]
images: {a: {card: number}, b: {card: number}}
steps:
  - {messages: "${layout}", expect: {reads: a, first: true}}
