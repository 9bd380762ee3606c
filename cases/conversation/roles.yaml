id: conversation/image-in-system-message
title: An image in the system message is seen or cleanly refused
level: optional
suite: standard
why: The API allows images only from the user. Taking one elsewhere and dropping it is the fault.
sources:
  - https://github.com/openai/openai-openapi
  - https://github.com/vllm-project/vllm/issues/41452
control: tokens
images: {a: {card: number}}
steps:
  - {system: [Here is a picture., {image: a}], user: Read the number in the image., expect: {reads: a}}
---
id: conversation/image-in-tool-result
title: An image in a tool's result is seen or cleanly refused
level: optional
suite: standard
why: >-
  Agents return screenshots this way. Converters keep the text of a tool result and lose the rest.
sources:
  - https://github.com/vllm-project/vllm/issues/41452
  - https://github.com/BerriAI/litellm/issues/23712
  - https://github.com/ggml-org/llama.cpp/pull/22536
  - https://github.com/ggml-org/llama.cpp/issues/23542
  - https://github.com/QwenLM/qwen-code/issues/3616
dialects: [chat, responses, messages, ollama]
control: tokens
images: {a: {card: number}}
steps:
  - messages: [{user: Take a screenshot.}, {tool: [Here it is., {image: a}]}]
    user: Read the number in the image.
    expect: {reads: a}
