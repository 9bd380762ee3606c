id: drift/image-tokens
title: The prompt tokens of fixed image sizes are measured
level: recommended
suite: standard
why: >-
  The same picture under the same text always costs the same number of tokens. A count that changes
  between releases shows new resizing, tiling or templating, even where every answer is still right.
sources:
  - https://github.com/ggml-org/llama.cpp/pull/19595
  - https://github.com/ggml-org/llama.cpp/issues/22785
procedure: image-tokens
images:
  small: {card: number, size: 224x224}
  medium: {card: number, size: 512x512}
  large: {card: number, size: 1024x768}
steps:
  - {user: [{image: small}, {ask: small}], options: {max_tokens: 4}}
  - {user: [{image: medium}, {ask: medium}], options: {max_tokens: 4}}
  - {user: [{image: large}, {ask: large}], options: {max_tokens: 4}}
