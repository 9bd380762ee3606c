id: calibration/plain-card
title: A plain card in a plain request is read
level: required
suite: smoke
why: >-
  Every other case differs from this request in one way. If no card is read here, the server
  ignores images or refuses them, and nothing else can be judged.
sources:
  - https://github.com/ollama/ollama/issues/17501
  - https://github.com/ollama/ollama/issues/13549
  - https://github.com/NVIDIA/TensorRT-LLM/issues/12824
  - https://github.com/ggml-org/llama.cpp/pull/22563
  - https://github.com/ggml-org/llama.cpp/issues/23233
  - https://github.com/ggml-org/llama.cpp/issues/23331
  - https://github.com/ggml-org/llama.cpp/issues/27190
  - https://github.com/lmstudio-ai/lms/issues/362
  - https://github.com/mudler/LocalAI/pull/9412
procedure: calibration
images: {a: {card: number}}
steps:
  - read: a
