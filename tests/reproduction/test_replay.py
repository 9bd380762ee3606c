"""`vlm-conform replay`."""

import json

import pytest

from vlm_conform.errors import InputError, UnjudgedError
from vlm_conform.reproduce.replay import replay_all
from vlm_conform.settings import Settings

MISLABELLED = "transport/png-labelled-jpeg"


@pytest.fixture
def replay(tmp_path, capsys):
    def run(server, *case_ids, path=tmp_path / "reports", **settings):
        capsys.readouterr()
        code = replay_all(path, case_ids, Settings(endpoint=server.url, **settings))
        return code, capsys.readouterr().out

    return run


def test_the_command_fails_on_the_fault_and_passes_on_its_fix(simulator, failed, run_cli):
    case = failed(simulator("mime-trusted"), MISLABELLED)
    folder = f"reports/{case.reproduction.folder}"

    broken = run_cli("replay", folder, "--endpoint", simulator("mime-trusted").url)
    other_model = simulator(models=("another-model",)).url
    fixed = run_cli("replay", "reports/results.json", MISLABELLED, "--endpoint", other_model)

    assert (broken.code, fixed.code) == (1, 0)
    assert "http-error: HTTP 400" in broken.out


@pytest.mark.parametrize(
    ("defect", "case_id", "finding"),
    [
        ("stale-cache", "cache/same-prompt-new-image", "wrong-image"),
        ("prefix-cache-breaks-images", "cache/repeat-8-times", "http-error"),
        ("cross-talk", "concurrency/equal-sizes", "wrong-image"),
        ("url-cached", "cache/changed-bytes-behind-url", "wrong-image"),
        ("download-status-error", "transport/url-redirect", "http-error"),
        ("alpha-dropped", "format/alpha-rgba-png", "its plain twin missed 0"),
        ("blind", "calibration/plain-card", "misread"),
        ("tiny-image-crash", "geometry/1x1", "crash"),
    ],
)
def test_a_fresh_server_fails_again_and_a_healthy_one_passes(
    simulator, failed, replay, defect, case_id, finding
):
    options = {"latency": 0.1} if defect == "cross-talk" else {}
    failed(simulator(defect, **options), case_id, destructive=True, wait=0.1)

    code, output = replay(simulator(defect, **options), case_id, wait=0.1)

    assert code == 1
    assert finding in output
    assert replay(simulator(), case_id)[0] == 0


def test_a_model_that_misses_its_controls_too_proves_nothing(simulator, failed, replay):
    failed(simulator("alpha-dropped"), "format/alpha-rgba-png")

    code, output = replay(simulator(misread_rate=1))

    assert code == 3
    assert "no proof" in output


def test_a_refused_key_is_no_failure(simulator, failed, replay):
    failed(simulator("mime-trusted"), MISLABELLED)

    with pytest.raises(UnjudgedError, match="key"):
        replay(simulator("mime-trusted", api_key="another-key"))


def test_an_unknown_case_or_folder_is_named(simulator, failed, replay, tmp_path):
    failed(server := simulator("mime-trusted"), MISLABELLED)

    with pytest.raises(InputError, match=f"Did you mean '{MISLABELLED}'"):
        replay(server, "transport/png-labeled-jpeg")
    with pytest.raises(InputError, match="nowhere"):
        replay(server, path=tmp_path / "nowhere")


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ('"request-1.json"', '"../../results.json"', "is damaged"),
        ('"request-1.json"', '"request-9.json"', "request-9.json"),
        ('"dialect": "chat"', '"dialect": "morse"', "unknown dialect"),
        ('"format": 1', '"format": 2', "has format 2"),
        ("{", "", "is damaged"),
    ],
)
def test_a_damaged_recording_is_refused(simulator, failed, replay, tmp_path, old, new, problem):
    case = failed(server := simulator("mime-trusted"), MISLABELLED)
    path = tmp_path / "reports" / case.reproduction.folder / "recording.json"
    path.write_text(json.dumps(json.loads(path.read_text())).replace(old, new))

    with pytest.raises(InputError, match=problem):
        replay(server)
