# Known faults, the most telling first. docs/diagnosis.md explains the fields.
# Patterns are regular expressions that ignore case. One entry of `when` is enough.

# What a client may be expected to type in an image's place, by how common the model is.
placeholders:
  - "<|image|>"
  - "<image>"
  - "<|image_1|>"
  - "<|vision_start|><|image_pad|><|vision_end|>"
  - "<start_of_image>"
  - "(<image>./</image>)"
  - "[IMG]"

# Text that some server or model takes for an image's place.
marker: '<__media\w*>|<\|?/?(?:image|video|vision|img|(?:start|begin|end)_of_image)\w*\|?>|\[img(?:-\d+)?\]'

signatures:
  # Crashes and stalls. No experiment is run on a server in that state.

  - id: kv-cache-stall
    when:
      - {kinds: stall, message: KV cache full}
      - kinds: [stall, crash]
        error: ['failed to find (free space in the KV cache|a memory slot)', failed to decode the batch]
    cause: >-
      KV-cache stall: a generation that never ends, as one without the chat template may, has
      filled the KV cache, and the server retries the batch for ever.
    remedy: >-
      Apply the model's chat template and stop string, and cap the answer. The server should fail
      a request that no longer fits, and free its slot.
    source: https://github.com/ggml-org/llama.cpp/issues/5637

  - id: bare-prompt-stall
    when:
      - {kinds: stall, sent: bare}
    cause: >-
      The chat template is missing, so the model does not stop. That ends in a stall once the
      KV cache is full.
    remedy: >-
      Apply the model's chat template and stop string, and cap the answer. The server should fail
      a request that no longer fits, and free its slot.
    source: https://github.com/ggml-org/llama.cpp/issues/5637

  - id: media-cache-out-of-step
    when:
      - {error: Expected a cached item for mm_hash}
    cause: >-
      The front end cached the image of a request that the engine never saw, so their two media
      caches disagree.
    remedy: >-
      Restart the server, and keep over-long image requests away from it. It should cache an image
      only once the engine has accepted the request.
    source: https://github.com/vllm-project/vllm/issues/43941

  - id: image-exceeds-micro-batch
    when:
      - {error: requires n_ubatch >= n_tokens}
    cause: The image takes more tokens than one micro-batch holds, and must be decoded in one.
    remedy: Raise --ubatch-size to the most tokens that an image can take.
    source: https://github.com/unslothai/unsloth/pull/10683

  - id: tiny-image
    when:
      - {error: 'src\.nx >= 2'}
      - {kinds: crash, sent: tiny}
      - {kinds: http-error, sent: tiny, message: 'HTTP 5\d\d'}
    cause: The image preprocessing assumes a least width and height, and this picture is below it.
    remedy: >-
      Pad or enlarge such pictures in the client. The server should do the same, or refuse them
      with a 4xx.
    source: https://github.com/ggml-org/llama.cpp/pull/21711

  - id: undecodable-image-crash
    when:
      - {kinds: crash, error: 'failed to decode (image bytes|webp)'}
      - {kinds: crash, sent: 'format:webp|damage:.*'}
      - {kinds: crash, case: 'truncated|corrupt|not-an-image|header-only'}
    cause: The decoder cannot read these bytes, and the server goes on without a picture and dies.
    remedy: >-
      Check images in the client, and convert them to PNG or JPEG. The server should answer a
      failed decode with a 4xx.
    source: https://github.com/ollama/ollama/issues/16162

  - id: undecodable-image-hang
    when:
      - {kinds: stall, sent: 'damage:.*'}
      - {kinds: stall, case: 'truncated|corrupt|not-an-image|header-only'}
    cause: The exception that a damaged image raises is not handled, and requests wait for ever.
    remedy: >-
      Decode each image once in the client before sending it. The server should catch the error and
      answer with a 4xx.
    source: https://github.com/InternLM/lmdeploy/issues/2302

  - id: overflow-not-refused
    when:
      - {kinds: stall, sent: overflow}
      - {kinds: [stall, crash], case: context-overflow}
    cause: The prompt's length is not checked first, so the server starts on one that cannot fit.
    remedy: >-
      Limit the length in the client or a gateway. The server should compare it with the context
      before any work, and answer with a 4xx.
    source: https://github.com/vllm-project/vllm/pull/7998

  - id: encoder-budget-hang
    when:
      - {kinds: stall, case: 'two-large|many-frames'}
    cause: The media need more room than the encoder's cache has, and the scheduler retries for ever.
    remedy: Send fewer or smaller frames. The server should refuse what can never fit with a 4xx.
    source: https://github.com/vllm-project/vllm/pull/33110

  # Errors that name their cause.

  - id: video-decoder-missing
    when:
      - kinds: http-error
        error: ['(install|load|named|requires) \W?(lib)?torchcodec', 'torchcodec\W? is not']
        sent: video
    cause: The server decodes video with torchcodec, which is missing or cannot be loaded.
    remedy: Install torchcodec and FFmpeg's shared libraries beside the server, or use another decoder.
    source: https://github.com/huggingface/lerobot/issues/4176

  - id: silent-clip
    when:
      - {kinds: http-error, error: 'audio stream is unknown|(no|find) audio stream', sent: video}
    cause: The server loads a clip's sound too, and fails on a clip that has none.
    remedy: Add a silent audio track to the clip. The server should take a missing track as silence.
    source: https://github.com/Kosinkadink/ComfyUI-VideoHelperSuite/pull/718

  - id: no-vision
    when:
      - {kinds: http-error, message: the model takes no images}
    cause: The model is loaded without its vision part, or has none.
    remedy: Serve a vision model. With GGUF files, load the projector too (--mmproj).
    source: https://github.com/ggml-org/llama.cpp/issues/17720

  - id: body-limit
    when:
      - {kinds: http-error, error: 'Failed to buffer the request body'}
      - {kinds: http-error, message: HTTP 413}
    cause: The server, or a proxy before it, limits the size of a request body below this image's.
    remedy: Raise the body limit, or send smaller files.
    source: https://github.com/huggingface/text-generation-inference/issues/1802

  - id: frames-as-embeddings
    when:
      - {kinds: http-error, error: 'type of image_embeds', sent: 'image|video'}
      - {kinds: http-error, error: image_embeds, sent: [image, 'option:mm_processor_kwargs']}
    experiment: frames-alone
    cause: A batch of frames, or images with processor options, is mistaken for precomputed embeddings.
    remedy: Leave the options out, or send the frames as a video.
    source: https://github.com/vllm-project/vllm/issues/13138

  - id: embeddings-unchecked
    when:
      - {kinds: [http-error, crash], prompt: '\[image_embeds\]'}
    cause: Precomputed embeddings reach the model without a check of their fields and shape.
    remedy: >-
      Send the fields that the model's code reads (for MiniCPM, image_sizes and not
      image_size_list). The server should refuse anything else with a 4xx.
    source: https://github.com/vllm-project/vllm/issues/13138

  # Caches and batches.

  - id: prefix-cache-breaks-images
    when:
      - {kinds: http-error, error: 'Attempted to assign .* to 0 placeholders'}
      - {kinds: http-error, error: ['Attempted to assign', 'token count mismatch'], guess: true}
    experiment: bypass-cache
    cause: >-
      Prefix caching breaks image requests: a cache hit skips the image's placeholder tokens, which
      the image features still expect.
    remedy: >-
      Turn prefix caching off (--no-enable-prefix-caching in vLLM), or move to a release that
      supports it with images. A longer context does not help.
    source: https://github.com/vllm-project/vllm/issues/7068

  - id: cache-keyed-on-url
    when:
      - {kinds: wrong-image, sent: url}
    experiment: inline-images
    cause: Image features are cached under the URL, so new bytes behind it get the old answer.
    remedy: Key the cache on the pixels. Until then, give each picture a URL of its own.
    source: https://github.com/Blaizzy/mlx-vlm/pull/1933

  - id: cache-hash-ignores-shape
    when:
      - {kinds: [wrong-image, misread], sent: disguise}
    experiment: other-pixels
    cause: >-
      The image hash covers the raw pixel bytes and not how to read them, so different pictures
      share a cache entry.
    remedy: Hash the size, mode and palette with the pixels.
    source: https://github.com/ai-dynamo/dynamo/pull/8341

  - id: batch-cross-talk
    when:
      - {kinds: wrong-image, sent: together}
      - {kinds: misread, sent: together, guess: true}
      # Soup is left to batch-derails-the-model.
      - {kinds: garbage, sent: together, garbage: [flood, loop, leak, empty], guess: true}
    experiment: one-at-a-time
    cause: Requests in one batch are not kept apart, so their images mix.
    remedy: Serve one request at a time until the encoder masks each image from the others.
    source: https://github.com/Tencent-Hunyuan/HunyuanOCR/issues/60

  - id: stale-cache
    when:
      - {kinds: wrong-image}
    experiment: bypass-cache
    cause: >-
      The prefix cache hands a request the state of an earlier picture, as it does when its key is
      the tokens alone: placeholders are the same for every image.
    remedy: Turn prefix caching off, or add a hash of the media to the cache key.
    source: https://github.com/sgl-project/sglang-omni/pull/260

  - id: cache-hit-goes-wrong
    when:
      - {kinds: [misread, garbage, http-error], case: '^(cache|calibration)/', guess: true}
    experiment: bypass-cache
    cause: An image request goes wrong when the prefix cache holds a part of it.
    remedy: Turn prefix caching off (--no-enable-prefix-caching in vLLM) until the server is fixed.
    source: https://github.com/vllm-project/vllm/issues/20261

  # Placeholders and templates.

  - id: marker-in-text
    when:
      - {kinds: [http-error, crash], prompt: MARKER}
      - {kinds: [misread, garbage], prompt: MARKER, guess: true}
    experiment: remove-marker
    cause: The server looks for its image marker in the user's text too, and finds one too many.
    remedy: Escape or strip the marker in the client. The server should treat user text as text.
    source: https://github.com/ggml-org/llama.cpp/issues/21955

  - id: placeholder-required
    when:
      - {kinds: http-error, error: 'number of image(s| tokens) in each batch \[0'}
      - {kinds: http-error, case: '^calibration/', error: 'placeholder|marker|image.?token|tokenize', guess: true}
      - {kinds: misread, case: '^calibration/', guess: true}
    experiment: type-placeholder
    cause: The server does not insert the model's image placeholder, so the client must type it.
    remedy: >-
      The server should insert the placeholder for each image part. Until then, type it in the
      text.
    source: https://github.com/EricLBuehler/mistral.rs/issues/1008

  - id: context-too-short
    when:
      - {kinds: http-error, error: 'Attempted to assign .* to [1-9]\d* placeholders'}
      - {kinds: http-error, error: Attempted to assign, guess: true}
      - {kinds: http-error, error: ['maximum (context|model) length', 'exceeds the available context']}
    experiment: shorter-prompt
    cause: The context is too short for the image's tokens and the text.
    remedy: >-
      Raise the context length (--max-model-len in vLLM), or send less. The server should check the
      length first, and say so in a 4xx.
    source: https://github.com/vllm-project/vllm/pull/7998

  - id: bare-prompt
    when:
      - {kinds: garbage, sent: bare}
    experiment: apply-template
    cause: >-
      The chat template is missing: this route sends the prompt as written, and the model derails
      without its roles.
    remedy: Wrap the prompt in the model's template, with its stop string, or use the chat route.
    source: https://github.com/ggml-org/llama.cpp/issues/5637

  - id: chat-template-missing
    when:
      - {kinds: garbage, answer: ['(<h\d>\s*){4}', '(?-i:\b(USER|ASSISTANT):)', '<\|im_start\|>']}
      - {kinds: garbage, case: '^calibration/', garbage: [flood, loop, leak], guess: true}
    experiment: type-template
    cause: >-
      The chat template is missing or is another model's, so the model does not know whose turn
      it is, or when to stop.
    remedy: Start the server with the model's own chat template and stop string.
    source: https://github.com/ggml-org/llama.cpp/issues/5637

  - id: legacy-image-field-ignored
    when:
      - {kinds: [misread, protocol], sent: 'dialect:completion-legacy'}
    experiment: current-image-field
    cause: The server ignores image_data, the old field of /completion, and answers without a picture.
    remedy: >-
      Send the picture in prompt.multimodal_data, or use the chat route. The server should refuse
      the old field.
    source: https://github.com/ggml-org/llama.cpp/issues/14807

  # Decoding.

  - id: mime-trusted
    when:
      - {kinds: [http-error, misread], sent: mislabelled}
    experiment: correct-mime
    cause: The server goes by the declared MIME type, and the bytes are of another format.
    remedy: Tell the format from the first bytes of the file, in the server or else in the client.
    source: https://github.com/HKUDS/nanobot/pull/1573

  - id: data-url-parameters
    when:
      - {kinds: http-error, sent: mime-parameters}
    experiment: correct-mime
    cause: The data URL's parser expects ';base64' straight after the type, with no parameter between.
    remedy: Leave parameters such as charset out. The server should skip them, as RFC 2397 allows them.
    source: https://github.com/vllm-project/vllm/pull/48973

  - id: strict-base64
    when:
      - {kinds: http-error, sent: 'base64:(wrapped|unpadded)'}
    experiment: plain-base64
    cause: The base64 decoder is strict, and refuses line breaks or missing padding.
    remedy: Send padded base64 on one line. The server can normalise it before it validates.
    source: https://github.com/xorbitsai/inference/pull/5434

  - id: bad-image-is-a-500
    when:
      - {kinds: http-error, sent: 'damage:.*', message: 'HTTP 5\d\d'}
    cause: The decoder's exception is not caught, so the client's mistake comes back as the server's.
    remedy: Decode the whole image while validating the request, and turn a failure into a 400.
    source: https://github.com/vllm-project/vllm/pull/38253

  - id: bad-url-is-a-500
    when:
      - {kinds: http-error, sent: url-fails, message: 'HTTP 5\d\d'}
    cause: A failed download of the image is reported as the server's own error.
    remedy: Answer with a 4xx that names the URL's failure.
    source: https://github.com/vllm-project/vllm/pull/47165

  - id: bad-image-dropped
    when:
      - {kinds: accepted-bad-input, sent: 'url-fails|damage:(empty|not-an-image|not-base64|header-only)'}
    cause: The server swallows the error of an image that it cannot load, and answers without it.
    remedy: Fail the request with a 4xx that carries the loader's error.
    source: https://github.com/raullenchai/Rapid-MLX/pull/458

  - id: format-not-decoded
    when:
      - {kinds: [http-error, misread], sent: 'format:webp'}
      - {kinds: http-error, sent: ['format:(gif|bmp|tiff)', still], guess: true}
    experiment: plain-png
    cause: The server has no decoder for this format, or does not let it through.
    remedy: Convert to PNG or JPEG, in the client or in the server before its decoder.
    source: https://github.com/cline/cline/issues/8977

  - id: alpha-dropped
    when:
      - {kinds: misread, sent: 'mode:(alpha|grey-alpha|.*-trns)'}
      - {kinds: garbage, sent: 'mode:(alpha|grey-alpha|.*-trns)', garbage: empty}
    experiment: plain-png
    cause: Transparency is discarded, so the model sees the colours that lie hidden under it.
    remedy: Composite the picture onto white before converting it to RGB.
    source: https://github.com/vllm-project/vllm/pull/18569

  - id: exif-ignored
    when:
      - {kinds: misread, sent: orientation}
    experiment: plain-png
    cause: The EXIF orientation is ignored, so the model sees the picture turned or mirrored.
    remedy: Apply the orientation when decoding, or turn the pixels upright in the client.
    source: https://github.com/ggml-org/llama.cpp/pull/24196

  - id: 16-bit-clipped
    when:
      - {kinds: misread, sent: 'mode:16-bit'}
      - {kinds: garbage, sent: 'mode:16-bit', garbage: empty}
      - {kinds: garbage, sent: 'mode:16-bit', answer: '\A\s+\Z'}
    experiment: plain-png
    cause: 16-bit samples are clipped at 255 in place of being scaled, which leaves a white picture.
    remedy: Scale the samples down to 8 bits before converting to RGB.
    source: https://github.com/python-pillow/Pillow/issues/2574

  # Garbage.

  - id: half-precision-overflow
    when:
      - {kinds: garbage, answer: '!{8}'}
    cause: >-
      The model's numbers have broken down. A flood of '!' on some images has been tied to
      float16.
    remedy: Serve the model in bfloat16 or float32.
    source: https://github.com/vllm-project/vllm/issues/13817

  - id: batch-derails-the-model
    when:
      - {kinds: garbage, sent: together, garbage: soup}
    experiment: one-at-a-time
    cause: Requests that are decoded side by side spoil each other's state, and some turn to soup.
    remedy: >-
      Serve one request at a time (OLLAMA_NUM_PARALLEL=1 in Ollama, --parallel 1 in llama.cpp) until
      the server is fixed.
    source: https://github.com/intel/ipex-llm/issues/12835

  - id: image-derails-the-model
    when:
      - {kinds: garbage, sent: image, answer: '(<unk>\s*){3}'}
      - {kinds: garbage, sent: image, error: '(<unk>\s*){3}'}
      - {kinds: garbage, sent: image, garbage: soup}
    experiment: plain-picture
    cause: >-
      The server's image preprocessing or encoder turns this picture into input that the model
      cannot use, so it emits <unk> or word soup, and without a cap runs out of memory.
    remedy: >-
      Upgrade the server, and compare its preprocessing with the model's reference on this picture.
      Until then, always send a token cap.
    source: https://github.com/EricLBuehler/mistral.rs/issues/447

  # Requests that lose a part on the way.

  - id: cap-field-ignored
    when:
      - {kinds: protocol, message: the cap was, sent: 'option:max_completion_tokens'}
    experiment: older-cap-field
    cause: The server knows only max_tokens, and ignores max_completion_tokens without a word.
    remedy: Send max_tokens too. The server should accept both names.
    source: https://github.com/ollama/ollama/issues/7125

  - id: silent-truncation
    when:
      - {kinds: accepted-bad-input, sent: overflow}
      - {kinds: [accepted-bad-input, misread], error: truncating input prompt}
    cause: A prompt that does not fit the context is cut, or let through, without an error.
    remedy: >-
      Raise the context length, and compare the reply's prompt tokens with what was sent. The server
      should refuse with a 4xx.
    source: https://github.com/ollama/ollama/issues/4967

  - id: tool-image-dropped
    when:
      - {kinds: [misread, protocol], sent: tool-image, message: 'expected \w+, got|not counted'}
    cause: The conversion of a tool's result keeps its text and drops its images.
    remedy: Carry image parts through the conversion. Until then, send the picture in a user turn.
    source: https://github.com/ggml-org/llama.cpp/pull/22536

  - id: mp4-index-at-the-end
    when:
      - {kinds: misread, sent: 'index:last'}
    cause: The clip is piped to its decoder, which cannot seek to an index at the end of the file.
    remedy: Encode with -movflags +faststart. The server should give the decoder a seekable file.
    source: https://github.com/ggml-org/llama.cpp/issues/24394

  - id: extra-images-dropped
    when:
      - {sent: several-images, message: 'never reached the model|added image is not counted'}
    cause: The server keeps only one image of a request, and drops the rest without an error.
    remedy: Send one image at a time, or upgrade to a release that collects every image part.
    source: https://github.com/Blaizzy/mlx-vlm/issues/1084

  - id: images-ignored
    when:
      - {kinds: misread, case: '^calibration/'}
    cause: The server accepts images and never shows them to the model, as an engine without vision does.
    remedy: Try another build or quantisation of the model, and check that its vision part is loaded.
    source: https://github.com/ollama/ollama/issues/17501
