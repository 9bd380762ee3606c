id: generation/temperature-0-repeats
title: At temperature 0, a cold and a warm request give one answer
level: recommended
suite: standard
why: >-
  Cached and fresh features should be the same numbers. Rounding may still flip a word, so it must
  recur.
sources:
  - https://github.com/vllm-project/vllm/issues/24164
  - https://github.com/ollama/ollama/issues/10956
exclusive: true
images: {a: {card: auto}}
steps:
  - read: a
  - {read: a, expect: {same_answer_as: 1}}
---
id: generation/penalties
title: Sampling settings that penalise repeats give a healthy answer
level: required
suite: standard
why: A penalty counts the prompt's tokens, and an image's have no place in the vocabulary.
sources: [https://github.com/EricLBuehler/mistral.rs/issues/447]
control: tokens
images: {a: {card: word}}
steps:
  - {read: a, options: {temperature: 0, top_p: 0.1, frequency_penalty: 1.0}}
---
id: generation/default-sampling
title: A request that sets no sampling gives a healthy answer
level: required
suite: standard
why: Greedy decoding hides a NaN in the probabilities, on which sampling fails.
sources: [https://github.com/vllm-project/vllm/issues/14110]
control: tokens
images: {a: {card: auto}}
steps:
  - {read: a, options: {temperature: null, top_p: 0.5}}
---
id: generation/two-choices
title: With n above 1, every choice sees the image
level: optional
suite: standard
why: The prompt is copied for each choice, and the image has stayed with the first.
sources: [https://github.com/sgl-project/sglang/issues/5541]
images: {a: {card: auto}}
steps:
  - {read: a, options: {n: 2, temperature: 0.1}}
---
id: generation/logprobs
title: Log-probabilities with an image are finite numbers
level: optional
suite: standard
why: A NaN in the image's features shows here before it shows in the text.
sources: [https://github.com/sgl-project/sglang/pull/14414]
images: {a: {card: auto}}
steps:
  - {read: a, options: {logprobs: true, top_logprobs: 2}}
---
id: generation/prompt-logprobs
title: Log-probabilities over an image's own tokens do no harm
level: optional
suite: standard
why: Placeholder ids may lie outside the vocabulary, where a look-up crashes the worker.
sources: [https://github.com/sgl-project/sglang/pull/14414]
servers: [vllm, sglang]
destructive: true
images: {a: {card: auto}}
steps:
  - {read: a, options: {prompt_logprobs: 1, logprob_start_len: 0}}
