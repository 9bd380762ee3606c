# How to recognise each server, and where it keeps its facts. A place is "ROUTE field.path".
# In a path, MODEL picks the entry of a list that bears the model's name.
# A family is known by its `owner` in /v1/models, or else by the first `signature` that is found.

- name: vllm
  owner: vllm
  version: [/version version]

- name: sglang
  owner: sglang
  signature: [/server_info version, /get_server_info version]
  version: [/server_info version, /get_server_info version]
  image_limit: [/server_info limit_mm_data_per_request.image]

- name: llama.cpp
  owner: llamacpp
  signature: [/props default_generation_settings, /props build_info]
  version: [/props build_info]
  context: [/props default_generation_settings.n_ctx]
  marker: [/props media_marker]

- name: mistral.rs
  owner: local
  signature: [/v1/system/info build.version]
  version: [/v1/system/info build.version]

- name: lmdeploy
  owner: lmdeploy

- name: ollama
  signature: [/api/version version]
  version: [/api/version version]
  context: [/api/ps models.MODEL.context_length]

- name: tgi
  signature: [/info router]
  version: [/info version]
  context: [/info max_total_tokens]

- name: transformers
  signature: [/openapi.json paths./load_model]
