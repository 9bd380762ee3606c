id: generation/stream
title: A streamed answer shows the same sight
level: required
suite: smoke
why: Most chat clients stream, through a path of its own in the server.
sources:
  - https://github.com/openai/openai-openapi
  - https://github.com/open-webui/open-webui/issues/13077
images: {a: {card: auto}}
steps:
  - {read: a, stream: true}
---
id: generation/openai-client
title: The official client gets its answer
level: required
suite: ${way.suite}
why: It is what users run, with its own headers and its own parser.
sources: [https://github.com/vllm-project/vllm/issues/7068, https://github.com/openai/openai-python]
vary: {way: {whole: {stream: false, suite: smoke}, streamed: {stream: true, suite: standard}}}
images: {a: {card: auto}}
steps:
  - {read: a, client: openai, stream: "${way.stream}"}
---
id: generation/reply-shape
title: A reply has every field that the API's document requires
level: required
suite: standard
why: Typed clients reject a reply without them, and wait for ever on a stream without its end.
sources: [https://github.com/openai/openai-openapi, https://github.com/lmstudio-ai/lms/issues/362]
vary: {way: {whole: false, streamed: true}}
images: {a: {card: auto}}
steps:
  - {read: a, stream: "${way}", expect: {shape: strict}}
---
id: generation/stream-equals-whole
title: Streaming does not change the answer
level: recommended
suite: standard
why: A stream can lose its first or last piece, or split a character.
sources: [https://github.com/vllm-project/vllm/issues/24164]
exclusive: true
images: {a: {card: auto}}
steps:
  - {read: a, repeat: 2}
  - {read: a, stream: true, expect: {same_answer_as: 2}}
