id: transport/detail-${detail}
title: The field detail is accepted as ${detail}
level: required
suite: standard
why: The API defines it, and clients send it by default. A server may ignore it.
sources: [https://github.com/openai/openai-openapi]
vary: {detail: [auto, low, high]}
images: {a: {card: auto}}
steps:
  - {user: [{image: a, detail: "${detail}"}, {ask: a}], expect: {reads: a}}
