id: transport/url-plain
title: An image is fetched from its URL
level: optional
suite: standard
why: The API takes URLs, though a server may refuse them, or refuse private addresses.
sources:
  - https://github.com/ollama/ollama/issues/6753
  - https://github.com/EricLBuehler/mistral.rs/issues/447
images: {a: {card: auto, fixture: scene, url: {}}}
steps: [{read: a}]
---
id: transport/url-${form}
title: An unusual URL (${form}) is fetched like a plain one
level: recommended
suite: standard
why: Signed links and image services look like this. A server that takes URLs should take these.
sources:
  - https://github.com/vllm-project/vllm/issues/26636
  - https://github.com/BerriAI/litellm/issues/4441
needs: transport/url-plain
vary:
  form:
    encoded-path: {path: photos%2F2026%20May/image.png}
    query: {path: "image.png?width=384&signature=a%2Bb"}
    no-extension: {path: image}
    no-content-type: {content_type: ""}
    octet-stream: {content_type: application/octet-stream}
images: {a: {card: auto, url: "${form}"}}
steps: [{read: a}]
---
id: transport/url-redirect
title: A redirect is followed or cleanly refused
level: optional
suite: standard
why: Content networks redirect. A server may decline to follow, as a matter of policy.
sources: [https://github.com/BerriAI/litellm/issues/5763]
needs: transport/url-plain
images: {a: {card: auto, url: {redirect: true}}}
steps: [{read: a}]
