"""The JUnit file agrees with the gate, and is valid whatever a server said."""

from xml.etree import ElementTree

import pytest

from reports.sample_results import CURL, case, failure, hostile_run, run, varied_run
from vlm_conform.reports.junit import junit_xml
from vlm_conform.results.gate import decide
from vlm_conform.vocabulary import Level, Verdict


def parsed(results):
    return ElementTree.fromstring(junit_xml(results).encode())


def test_only_a_checked_pass_is_a_pass_and_only_what_gates_is_a_failure():
    root = parsed(varied_run())
    outcomes = {test.get("name"): [child.tag for child in test] for test in root.iter("testcase")}
    assert outcomes == {
        "format/png": [],
        "cache/repeat": [],
        "format/webp[responses]": ["failure"],
        "geometry/wide": ["failure"],
        "load/four-at-once": ["failure"],
        "format/exif-180": ["skipped"],
        "format/avif": ["skipped"],
        "geometry/tall": ["skipped"],
        "load/eight-at-once": ["skipped"],
        "load/soak": ["skipped"],
    }
    for element in (root, root.find("testsuite")):
        totals = [element.get(name) for name in ("tests", "failures", "errors", "skipped", "time")]
        assert totals == ["10", "3", "0", "5", "12.500"]


def test_a_failure_explains_itself():
    test = parsed(varied_run()).find(".//testcase[@name='format/webp[responses]']")
    assert (test.get("classname"), test.get("time")) == ("vlm-conform.format", "0.400")
    assert test[0].attrib == {"type": "garbage", "message": "garbage: one character repeats"}
    for text in ("8 times '!'", "Confirmed cause", "bfloat16", CURL, "NaN in the projector"):
        assert text in test[0].text


def test_a_skip_gives_its_reason():
    results = run(
        failure("a/known", baseline="known"),
        failure("a/minor", level=Level.OPTIONAL),
        case("a/declined", Verdict.UNSUPPORTED, reason="HTTP 415"),
    )
    results.cases[0].gates = False
    assert [skip.get("message") for skip in parsed(results).iter("skipped")] == [
        "fails, but does not gate (known failure): misread: it went wrong",
        "fails, but does not gate (optional): misread: it went wrong",
        "unsupported: HTTP 415",
    ]


@pytest.mark.parametrize(
    "results",
    [
        run(),
        run(case("a/b"), interrupted=True),
        run(case("a/b"), stopped="the server is gone"),
        run(case("a/b", Verdict.INCONCLUSIVE)),
    ],
)
def test_an_unjudged_run_is_an_error(results):
    assert [error.get("message") for error in parsed(results).iter("error")] == [
        results.gate.summary
    ]


def test_a_reason_beyond_single_cases_is_a_failure():
    results = run(case("a/b"))
    decide(results, strict=False, expect_cache=True)
    assert "--expect-cache" in parsed(results).find(".//testcase[@name='gate']/failure").text


def test_a_pass_that_gates_is_a_failure():
    results = run(case("a/b", baseline="fixed"))
    results.cases[0].gates = True
    assert parsed(results).find(".//failure").get("type") == "fixed"


def test_hostile_text_is_kept_and_harmless():
    results = hostile_run()
    results.cases[0].notes.append("lone \ud800 surrogate")
    root = parsed(results)
    texts = [text for node in root.iter() for text in (node.text or "", *node.attrib.values())]
    assert any("<script>window.pwned=1</script>" in text for text in texts)
    for line in "\n".join(texts).split("\n"):
        assert not line.lstrip().startswith("::")
        assert "##[" not in line
        assert line.isprintable()
