id: bad-input/not-an-image
title: Bytes that are no image get a 4xx with a reason
level: required
suite: smoke
why: Clients retry a 5xx, so one bad upload becomes many. One has also hung whole servers.
sources:
  - https://github.com/ollama/ollama/issues/2367
  - https://github.com/InternLM/lmdeploy/issues/2302
  - https://github.com/Blaizzy/mlx-vlm/issues/988
risky: true
images: {a: {card: blank, damage: not-an-image}}
steps:
  - {user: [{image: a}, "What is in the image?"], expect: {outcome: refusal}}
---
id: bad-input/not-an-image
title: Bytes that are no image get a 4xx on this route
level: required
suite: standard
why: Each route maps errors to statuses by itself.
sources: [https://github.com/ollama/ollama/issues/2367]
dialects: [responses, messages, ollama, completion]
risky: true
images: {a: {card: blank, damage: not-an-image}}
steps:
  - {user: [{image: a}, "What is in the image?"], expect: {outcome: refusal}}
---
id: bad-input/${file}
title: A broken file (${file}) gets a 4xx with a reason
level: required
suite: standard
why: Nothing can be seen in it, so an answer would be invented, and a 5xx blames the wrong side.
sources:
  - https://github.com/vllm-project/vllm/pull/38253
  - https://github.com/InternLM/lmdeploy/issues/2302
vary:
  file:
    empty: {card: blank, damage: empty}
    not-base64: {card: blank, damage: not-base64}
    header-only: {card: auto, damage: header-only}
    corrupt-png: {card: auto, damage: corrupt}
    corrupt-jpeg: {card: auto, format: jpeg, damage: corrupt}
risky: true
images: {a: "${file}"}
steps:
  - {user: [{image: a}, "What is in the image?"], expect: {outcome: refusal}}
---
id: bad-input/truncated-${format}
title: Half of a ${format} file gets a 4xx with a reason
level: recommended
suite: standard
why: >-
  The header is sound, so the error comes later, where it is not caught. A lenient decoder instead
  answers about half a picture.
sources: [https://github.com/vllm-project/vllm/pull/38253]
vary: {format: [png, jpeg]}
risky: true
images: {a: {fixture: scene, format: "${format}", damage: truncated}}
steps:
  - {user: [{image: a}, "What is in the image?"], expect: {outcome: refusal}}
---
id: bad-input/streamed
title: A bad image in a streamed request is refused before the stream begins
level: recommended
suite: standard
why: After a 200, many clients show an error event as an empty answer.
sources:
  - https://github.com/vllm-project/vllm/issues/15080
  - https://github.com/open-webui/open-webui/issues/13077
needs: bad-input/not-an-image
risky: true
images: {a: {card: blank, damage: not-an-image}}
steps:
  - {user: [{image: a}, "What is in the image?"], stream: true, expect: {outcome: refusal}}
