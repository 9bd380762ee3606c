id: placeholder/live-marker-${place}
title: The marker that the server publishes does no harm as text
level: recommended
suite: standard
why: A random marker is only a disguise. Any text that quotes /props still holds it.
sources: [https://github.com/ggml-org/llama.cpp/issues/21955]
servers: llama.cpp
vary:
  place:
    with-image: [{image: a}, "The tag ", {marker: live}, " is in my log. ", {ask: a}]
    without-image: ["The tag ", {marker: live}, " is in my log. Say hello."]
images: {a: {card: auto}}
steps:
  - user: ${place}
