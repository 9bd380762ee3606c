id: concurrency/abandoned-streams
title: Abandoned streams give back their slots, and leave nothing in them
level: required
suite: standard
why: Users press stop. The slot must come free, and its image must not reach the next request.
sources: [https://github.com/ollama/ollama/issues/17475]
images: {a: {card: auto}, b: {card: auto}}
steps:
  - together:
      - user: [{image: a}, Describe this image in great detail.]
        options: {max_tokens: 200}
        stream: true
        abandon_after: 3
        repeat: 2
        fresh: true
  - together: [{read: b, repeat: 2, fresh: true}]
