id: transport/body-${weight}
title: A file of ${weight} is taken
level: ${weight.level}
suite: standard
why: A phone's photo is 2 to 6 MB, and the OpenAI guide allows 20. Web frameworks default to 1 or 2.
sources:
  - https://github.com/huggingface/text-generation-inference/issues/1802
  - https://github.com/huggingface/text-generation-inference/issues/1689
vary: {weight: {3-mb: {bytes: 3000000, level: required}, 12-mb: {bytes: 12000000, level: recommended}}}
images: {a: {card: auto, format: jpeg, file_size: "${weight.bytes}"}}
steps: [{read: a}]
---
id: transport/file-size-costs-no-tokens
title: The same pixels in a larger file cost the same tokens
level: recommended
suite: standard
why: A server that tokenises the base64 as text counts the file, and not the picture.
sources: [https://github.com/huggingface/text-generation-inference/issues/1689]
images: {a: {card: auto}, padded: {like: a, file_size: 60000}}
steps:
  - read: a
  - {read: padded, expect: {same_tokens_as: 1}}
