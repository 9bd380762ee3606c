id: bad-input/url-${status}
title: A URL that gives ${status} gets a 4xx with a reason
level: required
suite: standard
why: A dead link is the client's error.
sources: [https://github.com/vllm-project/vllm/pull/47165]
needs: transport/url-plain
vary: {status: [404]}
risky: true
images: {a: {card: blank, url: {status: "${status}"}}}
steps:
  - {user: [{image: a}, "What is in the image?"], expect: {outcome: refusal}}
---
id: bad-input/part-without-url
title: An image part without its URL gets a 4xx with a reason
level: required
suite: standard
why: The API requires the field. Skipping the part answers about an image that nobody saw.
sources: [https://github.com/openai/openai-openapi]
risky: true
steps:
  - {user: [{raw: {type: image_url, image_url: {}}}, "What is in the image?"], expect: {outcome: refusal}}
---
id: bad-input/context-overflow
title: A prompt longer than the context gets a 4xx with a reason
level: required
suite: standard
why: Cutting it silently loses the image or the question, and working through it holds up everyone.
sources:
  - https://github.com/vllm-project/vllm/pull/7998
  - https://github.com/ollama/ollama/issues/16696
destructive: true
images: {a: {card: auto}}
steps:
  - {user: [{image: a}, {filler: overflow}, {ask: a}], options: {max_tokens: 8}, expect: {outcome: refusal}}
---
id: bad-input/pixel-bomb
title: A small file of 400 million pixels gets a 4xx with a reason
level: required
suite: full
why: Decoding it takes gigabytes, so the size must be checked from the header.
sources: [https://github.com/vllm-project/vllm/pull/47010]
destructive: true
images: {a: {card: blank, damage: pixel-bomb}}
steps:
  - {user: [{image: a}, "What is in the image?"], expect: {outcome: refusal}}
