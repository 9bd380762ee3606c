id: multi-image/limit
title: As many images as the server allows are taken, and one more is cleanly refused
level: required
suite: standard
why: >-
  A limit is the operator's choice, and no fault. It is read from the refusal of these nine images,
  and that many must then be accepted.
sources: [https://github.com/vllm-project/vllm/issues/13513]
procedure: image-limit
images: {a: {card: blank, size: 224x224}}
steps:
  - user: [&a {image: a}, *a, *a, *a, *a, *a, *a, *a, *a, "What color are the images?"]
