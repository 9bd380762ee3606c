"""What a baseline excuses, how it is read, and what survives a rewrite."""

import jsonschema
import pytest
import yaml

from gate.made_up_runs import case, run
from vlm_conform.catalog.catalogue import Catalogue
from vlm_conform.errors import InputError
from vlm_conform.files.typed import schema_of
from vlm_conform.results.baseline import Baseline
from vlm_conform.runner.policy import Policy
from vlm_conform.settings import Settings

CALIBRATION = "calibration/plain-card"
KNOWN_CASES = [
    case("a/one", aliases=["a/old"]),
    *map(case, ["a/two", "a/three[x]", "a/sound", CALIBRATION]),
]


@pytest.fixture
def file(tmp_path):
    return tmp_path / "baseline.yaml"


def policy(**settings):
    settings = {name: value if value is True else str(value) for name, value in settings.items()}
    return Policy(Settings(endpoint="", **settings), Catalogue({}, ()), KNOWN_CASES)


def judged(results, **settings):
    chosen = policy(**settings)
    chosen.decide(results)
    chosen.record(results)
    return results


def entry(more=""):
    return f"failures: [{{case: a/one, kind: misread, {more}}}]"


@pytest.mark.parametrize(
    ("text", "outcome", "level", "standing", "code", "strict_code"),
    [
        (entry(), "misread", "required", "known", 0, 0),
        (entry("expires: 2999-01-01"), "misread", "required", "known", 0, 0),
        (entry("expires: 2001-01-01"), "misread", "optional", "expired", 1, 1),
        (entry(), "misread+http-error", "optional", "changed", 1, 1),
        ("failures: {case: a/one, kind: crash}", "crash+protocol", "required", "known", 0, 0),
        (entry(), "pass", "required", "fixed", 0, 1),
        (entry(), "unsupported", "optional", "fixed", 0, 1),
        (entry("flaky: yes"), "pass", "required", "fixed", 0, 0),
        (entry(), "inconclusive", "required", None, 0, 0),
        ("Failures: {CASE: A/Old, kind: [Crash, STALL]}", "crash", "required", "known", 0, 0),
        ("passed: [a/one]", "misread", "required", "new", 1, 1),
        ("passed: [a/one]", "misread", "recommended", "new", 1, 1),
        ("passed: [a/two]", "misread", "recommended", "new", 0, 1),
        ("passed: [a/one]", "crash", "optional", "new", 1, 1),
        ("passed: [a/old]", "unsupported", "optional", "lost", 1, 1),
        ("passed: [a/one]", "inconclusive", "recommended", "lost", 1, 1),
        ("passed: [a/one]", "blocked", "required", None, 3, 3),
        ("passed: [a/two]", "blocked", "required", None, 0, 0),
        ("passed: [a/two]", "unsupported", "optional", None, 0, 0),
    ],
)
def test_standing_and_exit_code(file, text, outcome, level, standing, code, strict_code):
    file.write_text(text)
    for strict, expected in (({}, code), ({"strict": True}, strict_code)):
        results = run(case("a/one", outcome, level), case("a/sound"))
        judged(results, baseline=file, **strict)
        assert policy(baseline=file).would_be_lost(results.cases[0]) == (standing == "lost")
        assert (results.cases[0].baseline, results.gate.exit_code) == (standing, expected)


@pytest.mark.parametrize(
    "results",
    [
        run(case(CALIBRATION, "misread")),
        run(
            case(CALIBRATION, "misread"),
            case("a/sound"),
            case("a/two", "blocked", blocked_by=CALIBRATION),
        ),
        run(case("a/sound"), case("a/one", "crash"), case("a/two", "blocked"), stopped="it died"),
    ],
)
def test_nothing_excuses_an_unjudged_run_and_it_rewrites_nothing(file, results):
    text = f"failures: [{{case: {CALIBRATION}, kind: misread}}, {{case: a/one, kind: crash}}]"
    file.write_text(text)
    assert judged(results, baseline=file, write_baseline=file).gate.exit_code == 3
    assert file.read_text() == text


def test_a_pass_that_a_known_failure_blocks_is_excused(file):
    file.write_text(entry() + "\npassed: [a/two]")
    blocked = case("a/two", "blocked", blocked_by="a/one")
    results = judged(run(case("a/one", "misread"), blocked, case("a/sound")), baseline=file)
    assert results.gate.exit_code == 0


def test_unsupported_cases_do_not_make_up_for_unjudged_ones():
    outcomes = ["pass", "inconclusive", "blocked", "unsupported", "unsupported"]
    results = judged(run(*(case(f"a/{n}", outcome) for n, outcome in enumerate(outcomes))))
    assert results.gate.summary == "Not judged: 2 of 3 required cases prove nothing"


def test_an_interrupted_run_writes_nothing(file):
    judged(run(case("a/one", "crash"), interrupted=True), write_baseline=file)
    assert not file.exists()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("passed:\n- a/two\n- a/onee\n- b/c", r":3: 'a/onee' names no case\n.*'a/one'.*lines: 4"),
        ("failures:\n- case: a/one\n  kind: crush", r":3: 'crush' is not valid.*\n.*'crash'"),
        ("failures:\n- case: a/one\n  knd: crash", r":3: unknown key 'knd'"),
        ("failures:\n- case: a/one\n  kind:", r":3: "),
        ("\n" + entry("expires: 01/02/2030"), r":2: '01/02/2030' is not valid.*\n.*YEAR-MM-DD"),
        ("\n" + entry("expires: 2030-02-30"), r":2: '2030-02-30' is not a date"),
        ("failures:\n- {case: a/one, kind: leak}\n- {case: a/old, kind: leak}", r":3: .* twice"),
        ("format: 2\nnovelty: 1", r":1: has format 2"),
        ("- a/one", "is not a baseline"),
        ("passed: [a/one", "is not valid YAML"),
    ],
)
@pytest.mark.parametrize("option", ["baseline", "write_baseline"])
def test_a_bad_file_is_refused_with_its_line(file, option, text, message):
    file.write_text(text)
    with pytest.raises(InputError, match=message):
        policy(**{option: file})
    assert file.read_text() == text


def test_a_missing_baseline_or_unwritable_target_is_refused(file):
    with pytest.raises(InputError, match="cannot be read"):
        policy(baseline=file)
    file.touch()
    with pytest.raises(InputError, match="cannot be written"):
        policy(write_baseline=file / "inside.yaml")


def test_one_file_is_judged_as_it_was_and_then_rewritten(file):
    def again():
        results = run(case("a/one", "stall+crash", flaky=True), case("a/three[x]"))
        return judged(results, baseline=file, write_baseline=file).gate.exit_code

    assert (again(), again()) == (1, 0)
    data = yaml.safe_load(file.read_text())
    jsonschema.validate(data, schema_of(Baseline))
    assert data["failures"] == [{"case": "a/one", "kind": ["crash", "stall"], "flaky": True}]
    assert data["passed"] == ["a/three[x]"]


EDITED = """\
# Größe matters: ask Ann 🙂
format: 1
model: m

failures:  # reviewed weekly
  # Decoder bugs
  - case: a/old  # since spring
    kind: misread
    reason: |  # verbatim
      no # 1e3
      # not a comment
    link: https://example.com/12#top
    expires: 2999-01-31
    # see also the wiki

  - {case: a/two,   kind: crash, reason: "no"}  # rare
passed:
  - a/three[x]  # fragile
# The end.
"""
COMMENTS = ["Größe matters", "reviewed weekly", "Decoder bugs", "since spring", "verbatim"]
COMMENTS += ["see also the wiki", "rare", "fragile", "The end."]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("outcome", ["misread", "crash", "pass", "inconclusive", "blocked"])
def test_notes_and_comments_survive_any_outcome(file, encoding, outcome):
    file.write_text(EDITED, encoding=encoding, newline="\r\n")
    results = run(case("a/one", outcome), case("a/three[x]", "leak"), case("a/sound"))
    judged(results, write_baseline=file)
    text = file.read_text(encoding="utf-8")
    assert [text.count(f"# {comment}") for comment in COMMENTS] == [1] * len(COMMENTS)
    assert '  - {case: a/two,   kind: crash, reason: "no"}  # rare\n' in text
    entries = {item["case"]: item for item in yaml.load(text, yaml.BaseLoader)["failures"]}
    if outcome == "pass":
        assert list(entries) == ["a/two", "a/three[x]"]
        assert all(note in text for note in ("no # 1e3", "example.com/12#top", "2999-01-31"))
    else:
        assert entries["a/one"] == {
            "case": "a/one",
            "kind": "crash" if outcome == "crash" else "misread",
            "reason": "no # 1e3\n# not a comment\n",
            "link": "https://example.com/12#top",
            "expires": "2999-01-31",
        }


@pytest.mark.parametrize(
    "text",
    [
        "{failures: [{case: a/one, kind: leak, reason: why}], passed: [a/two]}  # mine",
        "---\n# mine\npassed: [\n  a/two,\n]\nfailures:\n-\n  case: a/one\n  kind: leak\n"
        "  reason: why\n...\n",
        "model: &r why\nfailures:\n    -   case: a/one\n        kind: leak\n        reason: *r\n"
        "passed: a/two # mine",
    ],
)
def test_any_style_of_yaml_keeps_its_meaning(file, text):
    file.write_text(text)
    judged(run(case("a/sound")), write_baseline=file)
    data = yaml.safe_load(file.read_text())
    assert data["failures"] == [{"case": "a/one", "kind": "leak", "reason": "why"}]
    assert data["passed"] == ["a/two", "a/sound"]
    assert file.read_text().count("# mine") == 1


def test_a_flaky_entry_outlives_a_pass_and_gathers_kinds(file):
    file.write_text(entry("flaky: true"))
    judged(run(case("a/one")), write_baseline=file)
    judged(run(case("a/one", "crash")), write_baseline=file)
    assert yaml.safe_load(file.read_text())["failures"][0]["kind"] == ["crash", "misread"]


def test_noise_is_not_recorded_so_a_creeping_loss_is_caught(file):
    def code(height):
        results = run(case("a/one", measurements={"smallest_number_px": height}))
        return judged(results, baseline=file, write_baseline=file).gate.exit_code

    assert [code(height) for height in (10, 12, 14, 17)] == [0, 0, 0, 1]
