"""`vlm-conform minimize`."""

import shlex
import sys

import pytest
import yaml
from PIL import Image

from vlm_conform.errors import InputError, UnjudgedError
from vlm_conform.reproduce.minimize import minimize
from vlm_conform.settings import Settings
from vlm_conform.vocabulary import Kind

FIVE_STEPS = """
id: own/five-steps
images:
  a: {card: number}
  b: {card: number, format: jpeg}
  c: {card: number, size: 800x600}
  d: {card: word}
steps:
  - user: What is the capital of France?
  - {read: a, stream: true}
  - {read: d}
  - {user: [{image: c}, Describe it.], options: {max_tokens: 8}}
  - {read: b, options: {top_p: 0.5}}
"""


@pytest.fixture
def shrink(tmp_path, capsys):
    def run(url, target, budget=200, kind=None, **settings):
        output = tmp_path / "out" / "small.yaml"
        assert minimize(str(target), Settings(endpoint=url, **settings), output, budget, kind) == 0
        return yaml.safe_load(output.read_text()), capsys.readouterr().out

    return run


@pytest.fixture
def kinds_on(conform, tmp_path):
    """What the saved case fails with."""

    def run(server):
        saved = [tmp_path / "out" / "small.yaml"]
        results = conform(server.url, cases=saved, destructive=True, wait=0.1)
        (case,) = (case for case in results.cases if case.family == "minimized")
        assert case.verdict == ("fail" if case.findings else "pass")
        return {finding.kind for finding in case.findings}

    return run


@pytest.fixture
def five_steps(tmp_path):
    (path := tmp_path / "five.yaml").write_text(FIVE_STEPS)
    return path


def test_five_steps_shrink_to_the_two_guilty_ones(
    simulator, run_cli, kinds_on, five_steps, tmp_path
):
    url = simulator("stale-cache").url

    run = run_cli("minimize", five_steps, "--endpoint", url, "-o", "out/small.yaml")

    assert run.code == 0, run.out
    saved = yaml.safe_load((tmp_path / "out" / "small.yaml").read_text())
    assert saved["steps"] == [{"read": "a"}, {"read": "b"}]
    assert saved["images"] == {"a": {"card": "number"}, "b": {"card": "number"}}
    assert kinds_on(simulator("stale-cache")) == {Kind.WRONG_IMAGE}
    assert not kinds_on(simulator())


def test_a_catalogue_case_keeps_only_what_the_fault_needs(simulator, shrink, kinds_on):
    saved, _ = shrink(simulator("frames-as-embeddings").url, "video/frames-with-options")

    (step,) = saved["steps"]
    # This server mistakes nine frames or more for embeddings, with or without options.
    assert step["user"] == [{"image": "a"}] * 9 + [{"ask": "a"}]
    assert "options" not in step
    assert kinds_on(simulator("frames-as-embeddings")) == {Kind.HTTP_ERROR}


def test_a_private_picture_gives_way_to_a_small_drawn_one(simulator, shrink, kinds_on, tmp_path):
    Image.effect_noise((900, 500), 40).save(picture := tmp_path / "my photo.jpg")

    saved, _ = shrink(simulator("unk-flood").url, picture)

    assert saved["images"] == {"a": {"card": "blank", "size": "112x62"}}
    assert kinds_on(simulator("unk-flood")) == {Kind.GARBAGE}


def test_a_picture_that_cannot_be_drawn_is_saved_beside_the_case(
    simulator, shrink, kinds_on, tmp_path
):
    Image.effect_noise((300, 300), 40).save(picture := tmp_path / "cut.png")
    picture.write_bytes(picture.read_bytes()[:5000])

    saved, _ = shrink(simulator("bad-image-error").url, picture)

    assert (tmp_path / "out" / saved["images"]["a"]["file"]).read_bytes() == picture.read_bytes()
    assert kinds_on(simulator("bad-image-error")) == {Kind.HTTP_ERROR}


@pytest.mark.parametrize(
    ("defect", "case_id", "needed"),
    [
        ("alpha-dropped", "format/alpha-rgba-png", "mode"),
        ("bad-image-accepted", "bad-input/not-an-image", "damage"),
    ],
)
def test_the_result_does_not_blame_a_healthy_server(
    simulator, shrink, kinds_on, defect, case_id, needed
):
    saved, _ = shrink(simulator(defect).url, case_id)

    assert all(needed in image for image in saved["images"].values())
    assert kinds_on(simulator(defect))
    assert not kinds_on(simulator())


def test_the_budget_holds_and_what_was_gained_is_saved(simulator, shrink, kinds_on, five_steps):
    server = simulator("stale-cache")

    _, output = shrink(server.url, five_steps, budget=30)

    assert "budget of requests is spent" in output
    assert 0 < sum("POST" in line for line in server.log) <= 30
    assert kinds_on(simulator("stale-cache")) == {Kind.WRONG_IMAGE}


def test_a_crashed_server_is_launched_again(simulator, shrink, kinds_on, tmp_path):
    (case := tmp_path / "crash.yaml").write_text(
        "{id: own/crash, images: {a: {card: blank, size: 1x1}},"
        " steps: [{user: Hello there}, {user: [{image: a}, Describe it.]}]}"
    )
    python = shlex.quote(sys.executable)
    launch = f"{python} -m vlm_conform.simulator --port {{port}} --defect tiny-image-crash"

    saved, _ = shrink("http://127.0.0.1:{port}", case, launch=launch)

    assert len(saved["steps"]) == 1
    assert Kind.CRASH in kinds_on(simulator("tiny-image-crash"))


def test_a_case_that_does_not_fail_that_way_is_not_saved(simulator, shrink, five_steps, tmp_path):
    with pytest.raises(UnjudgedError, match="does not fail"):
        shrink(simulator().url, five_steps)
    with pytest.raises(UnjudgedError, match="fails with wrong-image, and not with stall"):
        shrink(simulator("stale-cache").url, five_steps, kind=Kind.STALL)
    assert not list((tmp_path / "out").iterdir())


def test_a_broken_picture_that_is_cleanly_refused_does_not_fail(simulator, shrink, tmp_path):
    (picture := tmp_path / "notes.png").write_text("This is no picture.")

    with pytest.raises(UnjudgedError, match="does not fail"):
        shrink(simulator().url, picture)


def test_an_unknown_case_is_refused_with_the_nearest_id(simulator, shrink):
    with pytest.raises(InputError, match="format/webp"):
        shrink(simulator().url, "format/wepb")


@pytest.mark.parametrize(("name", "problem"), [("five.yaml", "own file"), ("a.png", "must end in")])
def test_the_output_never_replaces_the_input(simulator, five_steps, name, problem):
    settings = Settings(endpoint=simulator("stale-cache").url)

    with pytest.raises(InputError, match=problem):
        minimize(str(five_steps), settings, five_steps.with_name(name), 200, None)
