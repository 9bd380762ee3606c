id: dialect/stream
title: A streamed answer on this route shows the same sight
level: required
suite: standard
why: Streaming takes another path through each converter, and errors get lost on it.
sources: [https://github.com/open-webui/open-webui/issues/13077]
dialects: [responses, messages, ollama, completion]
images: {a: {card: auto}}
steps:
  - {read: a, stream: true}
---
id: dialect/openai-client
title: The official client gets its answer from the Responses API
level: required
suite: standard
why: The client's typed models are stricter than a hand-written parser.
sources: [https://github.com/openai/openai-openapi]
dialects: [responses]
images: {a: {card: auto}}
steps:
  - {read: a, client: openai}
