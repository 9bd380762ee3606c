id: dialect/plain-card
title: A plain card is read on this route
level: required
suite: smoke
why: >-
  Each API has its own converter, and any of them can lose the image. A server may lack a route, or
  refuse images on it; it may not answer as if it had looked.
sources:
  - https://github.com/open-webui/open-webui/issues/13077
  - https://github.com/ollama/ollama/pull/13523
dialects: [completion]
images: {a: {card: auto}}
steps:
  - {read: a, expect: {outcome: answer-if-supported}}
