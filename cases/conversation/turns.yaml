id: conversation/growing
title: Each new turn of a conversation brings its own image
level: required
suite: standard
why: The earlier turns come from the cache, images and all, and the new image must follow them.
sources:
  - https://github.com/vllm-project/vllm/issues/7068
  - https://github.com/vllm-project/vllm/issues/13513
control: tokens
images: {a: {card: auto}, b: {card: auto}}
steps:
  - {user: [{ask: a}, {image: a}], expect: {reads: a}}
  - {follows: true, user: [{ask: b}, {image: b}], expect: {reads: b}}
---
id: conversation/new-image-after-old
title: An earlier turn's image does not stand in for a new one
level: required
suite: standard
why: >-
  A cached conversation can hand its image to the next turn. The twin shows the same two images in
  one turn, to tell whether the model can read one beside another.
vary:
  layout:
    two-turns:
      - user: [{image: blank}, Here is a picture.]
      - assistant: I see it.
      - user: [{image: a}, Read the number in the image.]
twin:
  layout:
    - user: Here is a picture.
    - assistant: I see it.
    - user: [{image: blank}, {image: a}, Read the number in the image.]
images: {a: {card: number}, blank: {card: blank}}
steps:
  - {messages: "${layout}", expect: {reads: a}}
---
id: conversation/image-in-earlier-turn
title: An image from an earlier turn is still there
level: required
suite: standard
why: Users ask about a picture after they have sent it. Converters look only at the last message.
sources: [https://github.com/Blaizzy/mlx-vlm/issues/1084, https://github.com/openai/openai-openapi]
dialects: [chat, responses, messages, ollama]
control: tokens
images: {a: {card: number}}
steps:
  - messages: [{user: [{image: a}, Here is a picture.]}, {assistant: I see it.}]
    user: Read the number in the image.
    expect: {reads: a}
---
id: conversation/image-after-text-turns
title: An image that comes late in a conversation is read
level: required
suite: standard
why: Some templates make room for an image only in the first turn.
sources: [https://github.com/EricLBuehler/mistral.rs/issues/1008]
control: tokens
images: {a: {card: auto}}
steps:
  - messages: [{user: Hello.}, {assistant: "Hello! How can I help?"}]
    read: a
