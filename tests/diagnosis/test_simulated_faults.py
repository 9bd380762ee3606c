"""Each simulated mechanism gets its own cause, and is confirmed only when it can be."""

import pytest

from vlm_conform.vocabulary import Verdict

CALIBRATION = "calibration/plain-card"


@pytest.fixture
def judged(simulator, conform):
    def run(defect, case_id, **settings):
        keyword = case_id.replace("[", " and ").removesuffix("]")
        server = simulator(defect) if isinstance(defect, str) else defect
        results = conform(server.url, suite="full", keyword=keyword, **settings)
        return next(case for case in results.cases if case.id == case_id)

    return run


def experiments(case):
    return [exchange for exchange in case.exchanges if exchange.role == "experiment"]


@pytest.mark.parametrize(
    ("defect", "case_id", "signature"),
    [
        ("prefix-cache-breaks-images", "cache/repeat-8-times", "prefix-cache-breaks-images"),
        ("cache-hit-loses-image", "cache/repeat-8-times", "cache-hit-goes-wrong"),
        ("cross-talk", "concurrency/equal-sizes", "batch-cross-talk"),
        ("stale-cache", CALIBRATION, "stale-cache"),
        ("stale-cache", "cache/same-prompt-new-image", "stale-cache"),
        ("frames-as-embeddings", "video/processor-options", "frames-as-embeddings"),
        ("unk-flood", "geometry/portrait", "image-derails-the-model"),
        ("word-soup", "geometry/portrait", "image-derails-the-model"),
        ("no-chat-template", CALIBRATION, "chat-template-missing"),
        ("placeholder-required", CALIBRATION, "placeholder-required"),
        ("placeholder-lost-after-text", "placeholder/none-text-first", "placeholder-required"),
        ("mime-trusted", "transport/png-labelled-jpeg", "mime-trusted"),
        ("url-cached", "cache/changed-bytes-behind-url", "cache-keyed-on-url"),
        ("cache-keyed-on-pixel-bytes", "cache/same-bytes-other-shape", "cache-hash-ignores-shape"),
        ("typed-marker-counted", "placeholder/literal-marker-after-image[llava]", "marker-in-text"),
        ("alpha-dropped", "format/alpha-rgba-png", "alpha-dropped"),
        ("exif-ignored", "format/exif-180", "exif-ignored"),
        ("sixteen-bit-clipped", "format/16-bit-grey-png", "16-bit-clipped"),
        ("png-only", "format/webp", "format-not-decoded"),
        ("strict-base64", "transport/base64-wrapped", "strict-base64"),
        ("strict-data-url", "transport/mime-parameter", "data-url-parameters"),
        ("new-cap-ignored", "generation/max-completion-tokens", "cap-field-ignored"),
    ],
)
def test_the_cause_is_confirmed(judged, defect, case_id, signature):
    case = judged(defect, case_id)

    assert case.verdict is Verdict.FAIL
    assert (case.diagnosis.signature, case.diagnosis.confirmed) == (signature, True)
    assert experiments(case)


@pytest.mark.parametrize(
    ("defect", "case_id", "signature"),
    [
        ("blind", CALIBRATION, "images-ignored"),
        ("bad-image-error", "bad-input/truncated-jpeg", "bad-image-is-a-500"),
        ("download-status-error", "bad-input/url-404", "bad-url-is-a-500"),
        ("embeds-unchecked", "embeddings/outdated-key", "embeddings-unchecked"),
        ("overflow-truncated", "bad-input/context-overflow", "silent-truncation"),
        ("body-limit", "transport/body-3-mb", "body-limit"),
        ("only-last-image", "multi-image/each-is-counted", "extra-images-dropped"),
    ],
)
def test_a_cause_without_an_experiment_is_only_likely(judged, defect, case_id, signature):
    diagnosis = judged(defect, case_id, destructive=True).diagnosis

    assert (diagnosis.signature, diagnosis.confirmed) == (signature, False)


@pytest.mark.parametrize("misread_rate", [0, 0.2])
def test_the_placeholder_that_works_is_named(simulator, judged, misread_rate):
    case = judged(simulator("placeholder-required", misread_rate=misread_rate), CALIBRATION, seed=2)

    assert "<|image|>" in case.diagnosis.experiment


def test_a_model_that_reads_nothing_neither_confirms_nor_refutes(simulator, judged):
    diagnosis = judged(simulator("placeholder-required", misread_rate=1), CALIBRATION).diagnosis

    assert (diagnosis.signature, diagnosis.confirmed) == ("placeholder-required", False)


def test_a_bare_prompt_is_diagnosed_and_does_not_fail(judged):
    case = judged("bare-prompt-flood", "template/bare-prompt[completion]")

    assert case.verdict is Verdict.INCONCLUSIVE
    assert (case.diagnosis.signature, case.diagnosis.confirmed) == ("bare-prompt", True)


def test_the_kv_cache_stall_is_named_without_another_request(simulator, judged, tmp_path):
    log = tmp_path / "server.log"
    with log.open("w", buffering=1) as file:
        server = simulator("kv-stall", on_log=lambda line: file.closed or print(line, file=file))
        case = judged(
            server, "template/bare-prompt[completion]", stall_timeout=1, server_log=str(log)
        )

    assert (case.diagnosis.signature, case.diagnosis.confirmed) == ("kv-cache-stall", False)
    assert not experiments(case)


@pytest.mark.parametrize(
    ("defect", "case_id", "signature"),
    [
        ("webp-kills-worker", "format/webp", "undecodable-image-crash"),
        ("tiny-image-crash", "geometry/1x1", "tiny-image"),
    ],
)
def test_a_crash_is_not_provoked_again(judged, defect, case_id, signature):
    case = judged(defect, case_id, destructive=True, wait=0.1)

    assert case.diagnosis.signature == signature
    assert case.requests <= 3
    assert not experiments(case)


def test_a_fault_that_comes_and_goes_is_not_confirmed(simulator, judged):
    case = judged(simulator("stale-cache:0.3", seed=1), "cache/four-images-in-turn")

    assert case.verdict is Verdict.FAIL
    assert case.flaky
    assert (case.diagnosis.signature, case.diagnosis.confirmed) == ("stale-cache", False)


def test_a_refuted_signature_is_not_named(judged):
    """This server ignores max_tokens too, so the newer field's name is not the cause."""
    case = judged("cap-ignored", "generation/max-completion-tokens")

    assert case.verdict is Verdict.FAIL
    assert experiments(case)
    assert case.diagnosis is None


def test_nothing_is_said_or_sent_when_nothing_matches(judged):
    case = judged("logprobs-null", "generation/logprobs")

    assert case.verdict is Verdict.FAIL
    assert case.diagnosis is None
    assert not experiments(case)
