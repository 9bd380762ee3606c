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
    png: {format: png, mode: rgb, first: red, second: blue}
    jpeg: {format: jpeg, mode: rgb, first: red, second: blue}
    palette-png: {format: png, mode: palette, first: red, second: blue}
# Swapped channels spoil a plain red card too, so the control is green, which they leave alone.
twin: {file: {format: png, mode: rgb, first: green, second: green}}
images:
  red: {card: colour, colour: "${file.first}", format: "${file.format}", mode: "${file.mode}"}
  blue: {card: colour, colour: "${file.second}", format: "${file.format}", mode: "${file.mode}"}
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
