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
  - (longer than|exceeds?) .{0,30}context (length|size|window)
  - (longer than|exceeds) the maximum (model|allowed) length
  - context_length_exceeded
  - max_(completion_)?tokens\W{0,2} is too large
  - prompt is too long
  - prompt sequence length is greater than
  - smaller than the model context length
  - must have less than \d+ tokens
  - must be <= \d+\. Given

# A chat template is part of the model, and may refuse a role.
system-refused:
  - system (role|message|prompt)s? (is |are )?not (supported|allowed)
  - (does not|doesn't) support (the |a )?\W?system
  - only user(,| and) assistant (and tool )?roles are supported

system-with-images-refused:
  - images is incompatible with system messages

tool-refused:
  - tool (role|message)s? (is |are )?not (supported|allowed)
  - only (system, )?user,? and assistant roles are supported

roles-must-alternate:
  - roles must alternate

unknown-model:
  - model\b.{0,200}(not found|does not exist|not exist|is not (available|served|loaded))
  - (unknown|invalid|no such) model
  - server is pinned to

overloaded:
  - server (is )?busy
  - overloaded
  - queue is full
  - no slot available

# The limit is on the client's account, and says nothing of the server's state.
quota:
  - rate.?limit
  - quota
  - (tokens|requests) per (min|hour|day)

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
  - Fatal Python error
  - \(core dumped\)
  - (engine core proc|worker proc) .{0,40}died unexpectedly
  # uvicorn and gunicorn. SIGTERM, signal 15, is how they retire a healthy worker.
  - child process \[\d+\] died
  - WORKER TIMEOUT \(pid
  - worker \(pid:\d+\) (was sent (SIGKILL|code 13\d)|exited with code [1-9])
  - worker with pid \d+ was terminated due to signal (4|6|7|9|11)\b
  # These CUDA errors spoil the process for good. Running out of memory does not.
  - "CUDA error: (an illegal|device-side assert|unspecified launch failure|misaligned address)"
  # SGLang
  - (Scheduler|TpModelWorkerClient|DetokenizerManager|DataParallelController) hit an exception
  - received sigquit from a child

kv-cache-full:
  - failed to find (free space in the KV cache|a memory slot)
  - failed to decode the batch
  - KV cache (pool )?is full
  - not enough KV cache space
  # llama.cpp, when the requests that share its cache have filled it.
  - context size has been exceeded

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
