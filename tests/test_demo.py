"""The founding failures are found by the smoke suite, singly and in the demo."""

import pytest

# What each founding failure shows as: a case, the kind of finding, and words from its message.
FOUNDING_FAILURES = {
    "cache/repeat": ("http-error", "to 0 placeholders"),
    "video/frames-with-options": ("http-error", "type of image_embeds"),
    "format/picture-table": ("garbage", "<unk>"),
    "template/bare-prompt[completion]": ("stall", "KV cache full, nothing advancing"),
    "placeholder/none-text-first": ("http-error", "number of images in each batch"),
}
SMOKE_BUDGET = 50


def test_the_demo_shows_all_five_founding_failures_and_exits_0(run_cli, tmp_path):
    run = run_cli("demo", "--report-dir", "shown", "--seed", 7)

    assert run.code == 0, run.out
    assert "simulated" in run.out.splitlines()[0]
    assert (run.results["simulated"], run.results["seed"]) == (True, 7)
    assert run.results["gate"]["exit_code"] == 1
    assert run.case("calibration/plain-card")["verdict"] == "pass"
    for case_id, (kind, words) in FOUNDING_FAILURES.items():
        finding = run.case(case_id)["findings"][0]
        assert (finding["kind"], words in finding["message"]) == (kind, True), finding
        assert f"FAIL {case_id}" in run.out
        # A stalled server is spared the experiment.
        assert run.case(case_id)["diagnosis"].get("confirmed", False) == (kind != "stall"), case_id
    assert "failed to find free space" in str(run.case("template/bare-prompt[completion]")["log"])
    written = {path.name for path in (tmp_path / "shown").iterdir()}
    assert written >= {"results.json", "report.html", "junit.xml"}


def test_the_demo_refuses_a_seed_that_is_no_number(run_cli):
    run = run_cli("demo", "--seed", "soon")

    assert (run.code, run.out.strip()) == (2, "error: --seed: must be a whole number, not 'soon'")


@pytest.mark.parametrize(
    ("defect", "kind"),
    [
        ("prefix-cache-breaks-images", "http-error"),
        ("stale-cache", "wrong-image"),
        ("frames-as-embeddings", "http-error"),
        ("unk-flood", "garbage"),
        ("word-soup", "garbage"),
        ("no-chat-template", "garbage"),
        ("kv-stall", "stall"),
        ("placeholder-required", "http-error"),
        ("placeholder-lost-after-text", "http-error"),
        ("placeholder-lost-at-end", "http-error"),
        ("mime-trusted", "http-error"),
        ("blind", "misread"),
    ],
)
def test_each_founding_defect_alone_fails_the_smoke_suite(defect, kind, simulator, conform):
    patience = 2.0 if kind == "stall" else None

    results = conform(simulator(defect).url, suite="smoke", stall_timeout=patience)

    assert results.gate.exit_code == 1
    assert {finding.kind for case in results.cases for finding in case.findings} == {kind}


def test_garbage_from_a_bare_prompt_is_reported_and_does_not_gate(simulator, conform):
    results = conform(simulator("bare-prompt-flood").url, suite="smoke")

    noted = {case.id: case for case in results.cases if case.findings}
    assert list(noted) == ["template/bare-prompt[completion]"]
    assert "<h3>" in noted["template/bare-prompt[completion]"].findings[0].message
    assert results.gate.exit_code == 0


@pytest.mark.parametrize("thinking", [None, "field", "tags"])
def test_a_healthy_server_passes_the_smoke_suite_within_its_budget(thinking, simulator, conform):
    server = simulator(thinking=thinking)

    results = conform(server.url, suite="smoke")

    assert {case.verdict for case in results.cases} == {"pass"}
    assert results.gate.exit_code == 0
    assert results.requests == server.requests <= SMOKE_BUDGET
