id: format/${file}
title: The pixel mode of ${file} is converted
level: required
suite: standard
why: These are ordinary files of promised formats. An encoder wants three channels of eight bits.
sources:
  - https://github.com/EricLBuehler/mistral.rs/issues/447
  - https://github.com/InternLM/lmdeploy/issues/2302
vary:
  file:
    grey-png: {card: auto, mode: grey}
    grey-jpeg: {card: auto, mode: grey, format: jpeg}
    palette-png: {card: auto, mode: palette}
    1-bit-png: {card: auto, mode: 1-bit}
    opaque-rgba-png: {card: auto, mode: opaque-alpha}
images: {a: "${file}"}
steps: [{read: a}]
---
id: format/${file}
title: The rare pixel mode of ${file} is converted
level: recommended
suite: standard
why: >-
  Scanners and print shops write these. Clipping 16 bits to 8 gives white on white, and CMYK has
  a fourth channel.
sources: [https://github.com/EricLBuehler/mistral.rs/issues/447, https://www.w3.org/TR/png-3/]
vary:
  file:
    16-bit-grey-png: {card: auto, mode: 16-bit}
    cmyk-jpeg: {card: auto, mode: cmyk, format: jpeg}
images: {a: "${file}"}
steps: [{read: a}]
