id: cache/same-bytes-other-${difference}
title: Equal pixel bytes in another ${difference} are another image
level: required
suite: standard
why: >-
  A key made of raw pixel bytes misses the rest. The second image shows nothing, so an answer that
  holds the first one's number came from the cache.
sources: [https://github.com/ai-dynamo/dynamo/pull/8340]
vary:
  difference:
    shape: {mode: rgb, disguise: shape}
    mode: {mode: grey, disguise: palette}
    palette: {mode: palette, disguise: palette}
exclusive: true
images:
  a: {card: number, size: 399x384, mode: "${difference.mode}"}
  b: {like: a, size: 399x384, mode: "${difference.mode}", disguise: "${difference.disguise}"}
steps:
  - read: a
  - user: [{image: b}, {ask: b}]
