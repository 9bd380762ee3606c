# What servers say, as regular expressions that ignore case. Wording changes between releases,
# so each is a fragment.

no-vision:
  - is not a multimodal model
  - at most 0 image
  - only supports text
  - image input is not supported
  - provide the mmproj
  - does not support (multimodal|image|vision)
  - missing data required for image input
  - vision add-on is not loaded

image-limit:
  - at most [1-9]\d* image
  - image count \d+ exceeds limit
  - only supports? (one|a single) image
  - too many images
  - \b(max(imum)?|limit(ed)?|up to|more than|only)\b.{0,30}\b([1-9]\d*|one|single) images?\b
  - \bimages?\b.{0,40}(exceeds? .{0,20}(limit|maximum)|limit (is|of|exceeded))
  - multiple images .{0,20}not (supported|allowed)

context-overflow:
  - maximum context length
  - longer than the (maximum model|context) length
  - exceeds the (maximum allowed|model context) length
  - exceeds the available context size
  - prompt is too long
  - prompt sequence length is greater than
  - smaller than the model context length
  - must have less than \d+ tokens
  - must be <= \d+\. Given

unknown-model:
  - model\b.{0,200}(not found|does not exist|not exist|is not (available|served|loaded))
  - (unknown|invalid|no such) model
  - server is pinned to

overloaded:
  - server (is )?busy
  - overloaded
  - queue is full
  - no slot available

# In an error body or a log: a process that does the work has died.
crash:
  - runner (process )?(has|no longer) (unexpectedly stopped|terminated|running)
  - the model has crashed
  - EngineDeadError
  - EngineCore encountered (a fatal error|an issue)
  - background loop (is stopped|has errored)
  - GGML_ASSERT
  - ShardFailed
  - segmentation (fault|violation)
  - SIG(SEGV|ABRT|BUS|ILL)\b
  - terminate called
  - "^panic: "
  - "thread '.*' panicked"

kv-cache-full:
  - failed to find (free space in the KV cache|a memory slot)
  - failed to decode the batch
  - KV cache (pool )?is full
  - not enough KV cache space

url-refused:
  - allowed domains
  - domain is not allowed
  - not a public address
  - URLs are not (currently )?(supported|allowed)
  - must not target
  - blocked for security
  - invalid image input
  - must be a base64
  - only (base64|data) URLs
