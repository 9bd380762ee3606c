id: geometry/${shape}
title: A ${shape} card is read
level: required
suite: standard
why: Width and height get swapped in the choice of a tile grid, which no square image shows.
sources:
  - https://github.com/huggingface/text-generation-inference/issues/1777
  - https://github.com/ollama/ollama/issues/16696
vary: {shape: {portrait: 480x640, landscape: 640x480, tall-screen: 540x1170}}
images: {a: {card: auto, size: "${shape}"}}
steps: [{read: a}]
---
id: geometry/${shape}
title: A strip of ${shape.size} pixels is read whole
level: recommended
suite: standard
why: Lines of text and receipts are long and thin. A crop to a square loses most of them.
sources:
  - https://github.com/ollama/ollama/issues/16696
  - https://github.com/huggingface/text-generation-inference/issues/1777
vary:
  shape:
    wide-strip: {card: auto, size: 1200x200}
    tall-strip: {card: auto, size: 300x1200, at: top}
images: {a: "${shape}"}
steps: [{read: a}]
---
id: geometry/phone-${held}
title: A 12-megapixel photo is read
level: required
suite: ${held.suite}
why: Phones upload these as they are, and one may need more tokens than a batch holds.
sources: [https://github.com/ggml-org/llama.cpp/issues/18809]
vary:
  held: {landscape: {size: 4032x3024, suite: standard}, portrait: {size: 3024x4032, suite: full}}
risky: true
images: {a: {card: auto, fixture: scene, size: "${held.size}", format: jpeg}}
steps: [{read: a}]
