id: format/jpeg
title: A baseline JPEG is read
level: required
suite: standard
why: The OpenAI and Anthropic vision guides promise PNG, JPEG, WebP and GIF.
sources:
  - https://github.com/Blaizzy/mlx-vlm/issues/1925
  - https://platform.openai.com/docs/guides/images-vision
dialects: [chat, responses, messages, ollama, completion]
images: {a: {card: auto, format: jpeg}}
steps: [{read: a}]
---
id: format/${file}
title: The format ${file} is read
level: required
suite: standard
why: >-
  The OpenAI and Anthropic vision guides promise PNG, JPEG, WebP and GIF, and browsers send them
  all.
sources:
  - https://platform.openai.com/docs/guides/images-vision
  - https://github.com/cline/cline/issues/8977
  - https://github.com/ollama/ollama/issues/11410
  - https://github.com/abetlen/llama-cpp-python/issues/1140
  - https://github.com/lmstudio-ai/lmstudio-bug-tracker/issues/1752
vary:
  file:
    progressive-jpeg: {card: auto, format: jpeg, progressive: true}
    webp: {card: auto, format: webp}
    gif: {card: auto, format: gif}
images: {a: "${file}"}
steps: [{read: a}]
---
id: format/webp-lossless
title: A lossless WebP is read
level: required
suite: standard
why: It is another codec inside the same container, and what screenshot tools write.
sources: [https://github.com/cline/cline/issues/8977]
needs: format/webp
images: {a: {card: auto, format: webp, lossless: true}}
steps: [{read: a}]
---
id: format/${format}
title: A ${format} file is read or cleanly refused
level: optional
suite: standard
why: No API promises it, but scanners write it, and an unknown format has crashed servers.
sources: [https://github.com/abetlen/llama-cpp-python/issues/1140]
vary: {format: [bmp, tiff]}
images: {a: {card: auto, format: "${format}"}}
steps: [{read: a}]
---
id: format/animated-${format}
title: An animated ${format} is read or cleanly refused
level: optional
suite: standard
why: The OpenAI guide leaves animation out. A decoder may return all frames where one is expected.
sources: [https://platform.openai.com/docs/guides/images-vision]
vary: {format: [gif, png]}
images: {a: {card: auto, format: "${format}", frames: 3}}
steps: [{read: a}]
