"""Which defect makes which cases fail, and with what kind of finding."""

import re
from dataclasses import dataclass, field
from typing import Any

LLAMA_CPP = {"owned_by": "llamacpp", "version": "b1", "media_marker": "<__media_k3Xq__>"}
VLLM = {"owned_by": "vllm", "version": "1.0"}
# Long enough for simultaneous requests to meet on a busy machine.
SLOW = {"latency": 0.4}


@dataclass(frozen=True)
class Proof:
    defect: str
    kind: str
    cases: str
    """Ids with spaces between them. `*` stands for any text."""
    options: dict[str, Any] = field(default_factory=dict)

    @property
    def patterns(self) -> list[re.Pattern[str]]:
        return [re.compile(re.escape(one).replace(r"\*", ".*")) for one in self.cases.split()]

    def covers(self, case_id: str) -> bool:
        return any(pattern.fullmatch(case_id) for pattern in self.patterns)


# A defect that ends the server can be shown on one case only, since it blocks the rest.
# fmt: off
PROOFS = (
    Proof("blind", "misread", "calibration/plain-card"),
    Proof("no-chat-template", "garbage", "calibration/plain-card"),
    Proof("placeholder-required", "http-error", "calibration/plain-card"),
    Proof("stale-cache", "wrong-image", "calibration/plain-card"),

    Proof("bad-image-error", "http-error",
          "bad-input/not-an-image* bad-input/empty bad-input/not-base64 bad-input/header-only "
          "bad-input/part-without-url"),
    Proof("bad-image-accepted", "accepted-bad-input", "bad-input/corrupt-* bad-input/truncated-*"),
    Proof("bad-image-breaks-server", "crash", "bad-input/header-only"),
    Proof("stream-begins-early", "http-error", "bad-input/streamed"),
    Proof("overflow-truncated", "accepted-bad-input", "bad-input/context-overflow"),
    Proof("overflow-wedges", "stall", "bad-input/context-overflow"),
    Proof("pixel-bomb-crash", "crash", "bad-input/pixel-bomb"),

    Proof("prefix-cache-breaks-images", "http-error", "cache/repeat*"),
    Proof("cache-hit-loses-image", "misread", "cache/repeat-8-times"),
    Proof("cache-hit-gets-latest", "wrong-image", "cache/same-prompt-new-image"),
    Proof("cache-ring-wraps", "wrong-image", "cache/four-images-in-turn"),
    Proof("stale-long-prefix", "wrong-image", "cache/long-*"),
    Proof("cache-keyed-on-pixel-bytes", "wrong-image", "cache/same-bytes-*"),
    Proof("cache-keyed-on-first-rows", "wrong-image", "cache/near-identical-images"),
    Proof("url-cached", "wrong-image", "cache/changed-bytes-behind-url"),
    Proof("refusal-poisons-cache", "http-error", "cache/image-after-*"),
    Proof("uuid-mismatch-crash", "crash", "cache/uuid-reused", VLLM),

    Proof("cross-talk", "wrong-image",
          "concurrency/*-sizes concurrency/near-identical concurrency/text-and-images", SLOW),
    Proof("encoder-race", "misread", "concurrency/same-image"),
    Proof("slot-leak", "leak", "concurrency/abandoned-streams", {"token_latency": 0.02}),
    Proof("collapses-under-load", "garbage", "load/long-answers", SLOW),
    Proof("kv-deadlock", "stall", "load/kv-pressure", SLOW),
    Proof("cache-hash-too-short", "wrong-image", "load/soak"),

    Proof("only-user-images", "misread",
          "conversation/image-in-system-message conversation/image-in-tool-result*"),
    Proof("history-images-dropped", "misread", "conversation/image-in-earlier-turn*"),
    Proof("old-turns-image-reused", "misread", "conversation/new-image-after-old*"),
    Proof("later-images-dropped", "misread",
          "conversation/growing conversation/image-after-text-turns template/system-prompt*"),

    Proof("other-routes-drop-images", "misread", "dialect/plain-card*"),
    Proof("stream-drops-images", "misread", "dialect/stream* generation/stream"),
    Proof("header-limit", "http-error", "*/openai-client*"),
    Proof("tiling-error", "http-error", "drift/*"),

    Proof("embeds-unchecked", "http-error",
          "embeddings/not-a-tensor embeddings/wrong-hidden-size embeddings/*-key "
          "embeddings/no-server-error"),
    Proof("embeds-as-pixels", "http-error", "embeddings/well-formed"),

    Proof("red-blue-swapped", "misread",
          "format/colours-png format/colours-jpeg format/colours-palette-png"),
    Proof("colours-lost", "misread", "format/colours-png"),
    Proof("jpeg-blanked", "misread", "format/progressive-jpeg"),
    Proof("cmyk-inverted", "misread", "format/colours-cmyk-jpeg"),
    Proof("png-only", "http-error", "format/jpeg* format/gif"),
    Proof("webp-kills-worker", "crash", "format/webp"),
    Proof("codec-variants-missing", "http-error", "format/progressive-jpeg format/webp-lossless"),
    Proof("rare-format-error", "http-error", "format/bmp format/tiff"),
    Proof("animation-error", "http-error", "format/animated-*"),
    Proof("exif-ignored", "misread", "format/exif-*"),
    Proof("mode-not-converted", "http-error",
          "format/grey-* format/palette-png format/1-bit-png format/opaque-rgba-png "
          "format/cmyk-jpeg"),
    Proof("sixteen-bit-clipped", "misread", "format/16-bit-*"),
    Proof("alpha-dropped", "misread", "format/alpha-*"),
    Proof("unk-flood", "garbage", "format/picture-* geometry/landscape"),
    Proof("word-soup", "garbage", "format/picture-table"),

    Proof("cap-ignored", "protocol", "generation/max-tokens*"),
    Proof("new-cap-ignored", "protocol", "generation/max-completion-tokens"),
    Proof("uncapped-never-stops", "garbage", "generation/no-cap template/temperature-0"),
    Proof("stop-ignored", "protocol", "generation/stop-string"),
    Proof("stop-empties-answer", "garbage", "generation/stop-string"),
    Proof("cut-reported-as-stop", "protocol", "generation/max-completion-tokens"),
    Proof("error-as-answer", "http-error", "format/picture-chart"),
    Proof("warm-answer-differs", "nondeterminism", "generation/temperature-0-repeats"),
    Proof("stream-loses-first-token", "nondeterminism", "generation/stream-equals-whole"),
    Proof("penalty-overflow", "garbage", "generation/penalties"),
    Proof("sampler-broken", "garbage", "generation/default-sampling"),
    Proof("later-choices-blind", "misread", "generation/two-choices"),
    Proof("logprobs-null", "protocol", "generation/logprobs"),
    Proof("prompt-logprobs-crash", "crash", "generation/prompt-logprobs", VLLM),
    Proof("envelope-incomplete", "protocol", "generation/reply-shape*"),
    Proof("grammar-ignored", "protocol", "generation/json-schema generation/tool-call"),
    Proof("usage-omits-image", "protocol", "generation/usage-counts-image"),
    Proof("stream-usage-missing", "protocol", "generation/usage-in-stream"),

    Proof("tiny-image-crash", "crash", "geometry/1x1"),
    Proof("side-below-patch-error", "http-error",
          "geometry/2x2 geometry/3x3 geometry/499x1 geometry/1x499 geometry/22x3 geometry/3x22 "
          "geometry/13x15 geometry/26x28 geometry/257x27 geometry/31x33"),
    Proof("tiny-image-dropped", "misread", "geometry/13x15 geometry/31x33"),
    Proof("last-row-lost", "misread", "geometry/content-at-bottom-left"),
    Proof("partial-patch-error", "http-error",
          "geometry/224x224 geometry/336x336 geometry/337x335 geometry/449x447 geometry/513x511 "
          "geometry/800x629 geometry/1025x1023"),
    Proof("tiles-out-of-order", "misread", "geometry/448x448 geometry/512x512"),
    Proof("centre-crop", "misread", "geometry/content-at-* geometry/*-strip"),
    Proof("portrait-sides-swapped", "misread", "geometry/portrait geometry/tall-screen"),
    Proof("strip-error", "http-error", "geometry/*-strip"),
    Proof("large-image-out-of-memory", "http-error", "geometry/phone-*"),

    Proof("images-reversed", "misread", "multi-image/order*"),
    Proof("images-hoisted", "misread", "multi-image/interleaving*"),
    Proof("only-last-image", "misread", "multi-image/first-of-* multi-image/middle-of-three"),
    Proof("only-first-image", "misread", "multi-image/second-of-two*"),
    Proof("only-first-few-images", "misread", "multi-image/last-of-five"),
    Proof("same-size-images-merged", "protocol", "multi-image/each-is-counted"),
    Proof("encoder-budget-hang", "stall", "multi-image/two-large"),

    Proof("typed-marker-counted", "http-error", "placeholder/*-marker-*", LLAMA_CPP),
    Proof("placeholder-lost-after-text", "http-error", "placeholder/none-*"),
    Proof("placeholder-lost-at-end", "http-error", "placeholder/none-text-first"),
    Proof("text-skips-template", "garbage", "template/applied template/text-only"),
    Proof("text-required", "http-error", "template/image-only"),
    Proof("kv-stall", "stall", "template/bare-prompt*"),

    Proof("strict-base64", "http-error", "transport/base64-wrapped transport/base64-unpadded"),
    Proof("bare-base64-as-path", "http-error", "transport/base64-bare"),
    Proof("base64-counted-as-text", "protocol", "transport/file-size-costs-no-tokens"),
    Proof("detail-rejected", "http-error", "transport/detail-*"),
    Proof("mime-trusted", "http-error", "transport/*-labelled-* transport/mime-jpg"),
    Proof("strict-data-url", "http-error", "transport/mime-upper-case transport/mime-parameter"),
    Proof("unknown-mime-error", "http-error", "transport/mime-octet-stream"),
    Proof("body-limit", "http-error", "transport/body-*"),
    Proof("url-ignored", "misread", "transport/url-plain"),
    Proof("url-unquoted", "http-error", "transport/url-encoded-path transport/url-query"),
    Proof("type-from-url-suffix", "http-error", "transport/url-no-extension"),
    Proof("content-type-required", "http-error",
          "transport/url-no-content-type transport/url-octet-stream"),
    Proof("download-status-error", "http-error", "transport/url-redirect bad-input/url-*"),

    Proof("frames-as-embeddings", "http-error", "video/frames-* video/proc* multi-image/limit"),
    Proof("video-dropped", "misread", "video/mp4"),
    Proof("video-not-seekable", "misread", "video/index-last"),
    Proof("video-assumed-mp4", "http-error", "video/webm video/jpeg-frame-list"),
    Proof("short-clip-error", "http-error", "video/one-frame"),
    Proof("long-clip-hang", "stall", "video/fourteen-seconds video/many-frames"),
    Proof("mixed-media-error", "http-error", "video/mixed-with-image*"),
)
# fmt: on
