id: transport/${mismatch}
title: The bytes decide the format, not the label
level: required
suite: smoke
why: Clients hard-code one MIME type, as the OpenAI guide's own example does.
sources: [https://github.com/vllm-project/vllm/issues/7068]
vary:
  mismatch:
    png-labelled-jpeg: {card: auto, format: png, mime: image/jpeg}
    jpeg-labelled-png: {card: auto, format: jpeg, mime: image/png}
images: {a: "${mismatch}"}
steps: [{read: a}]
---
id: transport/mime-${spelling}
title: The data URL's type is understood when spelt as ${spelling}
level: recommended
suite: standard
why: >-
  Media types ignore case and may carry parameters, and clients write image/jpg or no image type at
  all.
sources: [https://github.com/vllm-project/vllm/pull/48973, https://www.rfc-editor.org/rfc/rfc2397]
vary:
  spelling:
    upper-case: IMAGE/JPEG
    parameter: image/jpeg;charset=utf-8
    jpg: image/jpg
images: {a: {card: auto, format: jpeg, mime: "${spelling}"}}
steps: [{read: a}]
---
id: transport/mime-octet-stream
title: An image labelled as plain bytes is read or cleanly refused
level: optional
suite: standard
why: It is what a client's MIME guesser falls back on.
sources: [https://github.com/BerriAI/litellm/issues/4441]
images: {a: {card: auto, mime: application/octet-stream}}
steps: [{read: a}]
