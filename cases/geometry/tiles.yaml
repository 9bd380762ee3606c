id: geometry/${size}
title: A card of ${size} pixels, around a tile's size, is read
level: required
suite: standard
why: One pixel past a tile starts another layout, with its own separators and token count.
sources:
  - https://github.com/ggml-org/llama.cpp/issues/21871
  - https://github.com/ollama/ollama/issues/13549
vary: {size: [224x224, 336x336, 337x335, 448x448, 449x447, 512x512, 513x511, 800x629, 1025x1023]}
images: {a: {card: auto, size: "${size}"}}
steps: [{read: a}]
