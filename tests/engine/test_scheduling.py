"""Which cases run, in what order, and with what content."""

import pytest

from vlm_conform.errors import InputError, UnjudgedError
from vlm_conform.vocabulary import Verdict

CARDS = """
id: x/card
vary: {kind: [number, word], format: [png, jpeg]}
images: {a: {card: "${kind}", format: "${format}"}}
steps: [{user: [{image: a}, {filler: 20}, {ask: a}], expect: {reads: a}}]
"""


def test_workers_share_the_server_only_where_cases_may(recorder, write_cases, conform):
    alone = {"harmful": "destructive", "risky": "risky", "alone-1": "exclusive"}
    marks = {name: {key: True} for name, key in (alone | {"alone-2": "exclusive"}).items()}
    # pytest-xdist deals two cases to each worker at first, so the two that meet lie apart.
    sharing = ["meet-1", "a", "meet-2", "b", "c", "d"]
    path = write_cases(**marks, **{name: {} for name in sharing})
    results = conform(recorder.url, cases=[path], workers=3, destructive=True)
    assert {case.verdict for case in results.cases} == {Verdict.PASS}
    events = [event for event in recorder.events if event[1] in (*marks, *sharing)]
    last = ["alone-1", "alone-2", "risky", "harmful"]
    assert events[2 * len(sharing) :] == [
        (edge, name) for name in last for edge in ("start", "end")
    ]


def test_a_seed_sends_the_same_under_any_selection(simulator, conform, tmp_path):
    (path := tmp_path / "cards.yaml").write_text(CARDS)
    url = simulator().url

    def sent(**settings):
        cases = conform(url, cases=[path], **settings).cases
        return {(c.id, one.prompt, one.images[0].sha256) for c in cases for one in c.exchanges}

    whole = sent()
    assert len(whole) == 4
    assert sent(workers=2) == whole
    assert sent(shard=(1, 2)) | sent(shard=(2, 2)) == whole
    assert sent(keyword="word-jpeg") == {one for one in whole if one[0] == "x/card[word-jpeg]"}
    assert not sent(seed=2) & whole


def test_a_prerequisite_runs_unselected_and_blocks(recorder, write_cases, conform):
    path = write_cases("fail", "other", after={"needs": "x/fail"})
    results = conform(recorder.url, cases=[path], keyword="after")
    assert [(case.id, case.verdict) for case in results.cases] == [
        ("x/fail", Verdict.FAIL),
        ("x/after", Verdict.BLOCKED),
    ]
    assert not {"after", "other"} & set(recorder.prompts)


def test_destructive_cases_are_left_out_and_counted(recorder, write_cases, conform):
    path = write_cases("plain", harmful={"destructive": True})
    assert conform(recorder.url, cases=[path]).selection.left_out == 1
    with pytest.raises(UnjudgedError, match="1 matching case would run with --destructive"):
        conform(recorder.url, cases=[path], keyword="harmful")
    assert recorder.prompts == ["plain"]


@pytest.mark.parametrize(
    ("keyword", "workers", "error"),
    [("a and", 1, InputError), ("(", 2, InputError), ("vlm or conform", 1, UnjudgedError)],
)
def test_a_bad_or_fruitless_expression(recorder, write_cases, conform, keyword, workers, error):
    with pytest.raises(error, match=r"'-k'|no case is selected"):
        conform(recorder.url, cases=[write_cases("a")], keyword=keyword, workers=workers)
    assert recorder.prompts == []
