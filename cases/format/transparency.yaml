id: format/alpha-${file}
title: Black text on a transparent ground is read
level: recommended
suite: standard
why: The hidden pixels are black too, so a decoder that drops transparency shows the model nothing.
sources:
  - https://github.com/vllm-project/vllm/pull/18569
  - https://github.com/vllm-project/vllm/pull/44974
  - https://github.com/NousResearch/hermes-agent/issues/64548
vary:
  file:
    rgba-png: {card: auto, mode: alpha}
    grey-png: {card: auto, mode: grey-alpha}
    trns-palette-png: {card: auto, mode: palette-trns}
    trns-rgb-png: {card: auto, mode: rgb-trns}
images: {a: "${file}"}
steps: [{read: a}]
