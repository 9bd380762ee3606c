id: format/colours-${file}
title: Red stays red and blue stays blue
level: required
suite: standard
why: Black text survives swapped channels, a lost palette and a conversion to grey. Colour does not.
sources:
  - https://github.com/vllm-project/vllm/pull/18569
  - https://github.com/EricLBuehler/mistral.rs/issues/447
vary:
  file:
    png: {format: png, mode: rgb}
    jpeg: {format: jpeg, mode: rgb}
    palette-png: {format: png, mode: palette}
images:
  red: {card: colour, colour: red, format: "${file.format}", mode: "${file.mode}"}
  blue: {card: colour, colour: blue, format: "${file.format}", mode: "${file.mode}"}
steps: [{read: red}, {read: blue}]
---
id: format/colours-cmyk-jpeg
title: A red CMYK JPEG is not seen as its negative
level: recommended
suite: standard
why: Adobe's CMYK JPEGs store their inks inverted.
sources: [https://github.com/EricLBuehler/mistral.rs/issues/447]
images: {a: {card: colour, colour: red, format: jpeg, mode: cmyk}}
steps: [{read: a}]
