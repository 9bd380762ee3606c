# How to recognise each server, and where it keeps its facts. A place is "ROUTE field.path".
# Families with an `owner` are known from /v1/models; the others are tried in this order, and
# recognised when their version is found.

- name: vllm
  owner: vllm
  version: [/version version]

- name: sglang
  owner: sglang
  version: [/server_info version, /get_server_info version]
  image_limit: [/server_info limit_mm_data_per_request.image]

- name: llama.cpp
  owner: llamacpp
  version: [/props build_info]
  context: [/props default_generation_settings.n_ctx]
  marker: [/props media_marker]

- name: mistral.rs
  owner: local
  version: [/v1/system/info build.version]

- name: lmdeploy
  owner: lmdeploy

- name: ollama
  version: [/api/version version]
  context: [/api/ps models.0.context_length]

- name: tgi
  version: [/info version]
  context: [/info max_total_tokens]

- name: transformers
  signature: /openapi.json paths./load_model
