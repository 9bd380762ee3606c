id: saved/card
title: A card is read under the wrong type, and again in a stream
level: recommended
suite: standard
why: It uses many keys of a case file.
sources: [https://example.com/tracker/12]
aliases: [saved/old-card]
vary:
  type: {mislabelled: image/jpeg, true-type: image/png}
twin: {type: image/png}
exclusive: true
images:
  a: {card: number, size: 400x300, at: top, format: png, mode: grey, mime: "${type}"}
steps:
  - read: a
  - system: Be brief.
    user: [{image: a, detail: high}, {ask: a}]
    stream: true
    options: {max_tokens: 32}
    expect: {reads: a, finish: stop}
