id: generation/json-schema
title: A JSON schema and an image work together
level: optional
suite: standard
why: Each works alone. Together they have crashed servers.
sources:
  - https://github.com/vllm-project/vllm/issues/8952
  - https://github.com/lmstudio-ai/lmstudio-js/issues/412
control: tokens
images: {a: {card: number}}
steps:
  - read: a
    options:
      response_format:
        type: json_schema
        json_schema:
          name: reading
          schema:
            type: object
            properties: {number: {type: integer}}
            required: [number]
            additionalProperties: false
---
id: generation/tool-call
title: A forced tool call is made from what the image shows
level: optional
suite: standard
why: Tools bring another template and another parser, and neither expects an image.
sources:
  - https://github.com/vllm-project/vllm/issues/8952
  - https://github.com/openai/openai-openapi
control: tokens
images: {a: {card: number}}
steps:
  - read: a
    options:
      tool_choice: {type: function, function: {name: record}}
      tools:
        - type: function
          function:
            name: record
            description: Record the number.
            parameters: {type: object, properties: {number: {type: integer}}, required: [number]}
