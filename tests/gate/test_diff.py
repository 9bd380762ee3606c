"""What counts as a regression between two runs."""

import pytest

from gate.made_up_runs import case, run
from vlm_conform.judge.assessment import Finding
from vlm_conform.reports.diff_markdown import diff_markdown
from vlm_conform.reports.diff_terminal import print_diff
from vlm_conform.reports.html.diff_page import diff_page
from vlm_conform.results.diff import Group, compare
from vlm_conform.results.storage import save_results
from vlm_conform.vocabulary import Kind


@pytest.mark.parametrize(
    ("old", "new", "group"),
    [
        ("pass", "pass", None),
        ("misread", "misread", None),
        ("pass", "misread", Group.REGRESSION),
        ("unsupported", "crash", Group.REGRESSION),
        ("http-error", "crash", Group.REGRESSION),
        ("pass", "unsupported", Group.REGRESSION),
        ("crash", "pass", Group.FIX),
        ("crash", "unsupported", Group.FIX),
        ("unsupported", "pass", Group.SUPPORT),
        ("crash", "http-error", Group.OTHER),
        ("crash", "inconclusive", Group.OTHER),
        ("pass", "inconclusive", Group.OTHER),
        ("crash", "blocked", Group.UNCOMPARED),
        ("crash", None, Group.UNCOMPARED),
        (None, "pass", Group.UNCOMPARED),
    ],
)
def test_each_change_has_its_group(old, new, group):
    runs = [run(case("a/sound"), *([case("a/one", side)] if side else [])) for side in (old, new)]
    diff = compare(*runs)
    assert [change.group for change in diff.changes] == ([group] if group else [])
    assert diff.exit_code == (group is Group.REGRESSION)


def test_a_renamed_case_is_followed_both_ways():
    old, new = run(case("a/old")), run(case("a/new", "crash", aliases=["a/old"]))
    assert [change.group for change in compare(old, new).changes] == [Group.REGRESSION]
    assert [change.group for change in compare(new, old).changes] == [Group.FIX]


def test_an_alias_does_not_take_the_past_of_a_case_that_still_exists():
    old = run(case("a/old"))
    new = run(case("a/new", aliases=["a/old"]), case("a/old", "crash"))
    changes = {change.id: change.group for change in compare(old, new).changes}
    assert changes == {"a/new": Group.UNCOMPARED, "a/old": Group.REGRESSION}


def test_what_was_not_compared_does_not_pass():
    old = run(case("a/one"), case("a/two"))
    assert compare(old, run(case("b/one"))).exit_code == 3
    assert compare(old, run(case("a/one"), case("a/two", "blocked"), stopped="down")).exit_code == 3


def test_another_model_or_catalogue_is_pointed_out():
    diff = compare(run(case("a/one")), run(case("a/one"), model="n", selection={"catalogue": "d"}))
    assert [warning.split()[1] for warning in diff.warnings] == ["model", "catalogue"]


def test_a_servers_words_stay_text(capsys):
    hostile = case("a/one", "crash")
    hostile.findings = [Finding(Kind.CRASH, "<script>|`x`\n::error::\x1b[2J @team")]
    diff = compare(run(case("a/one")), run(hostile, model="<img src=x>"))
    print_diff(diff)
    assert "\x1b" not in capsys.readouterr().out
    assert "&lt;script&gt;" in diff_page(diff)
    assert "<img" not in diff_page(diff)
    assert r"`` <script>\|`x` ::error::\x1b[2J @team `` |" in diff_markdown(diff)


def test_the_command_writes_both_reports_and_spares_its_inputs(run_cli, tmp_path):
    save_results(run(case("format/webp", "http-error")), tmp_path / "old" / "results.json")
    save_results(run(case("format/webp", "crash")), tmp_path / "new.json")
    done = run_cli("diff", "old", "new.json", "--markdown", "d.md", "--html", "d.html")
    assert done.code == 1
    assert "format/webp: fail (http-error) -> fail (crash)" in done.out
    assert all("fail (crash)" in (tmp_path / name).read_text() for name in ("d.md", "d.html"))
    assert run_cli("diff", "old", "new.json", "--html", "new.json").code == 2
    assert run_cli("diff", "old", "new.json", "--markdown", "x", "--html", "x").code == 2
    assert not (tmp_path / "x").exists()
