"""Keeps what it takes to reproduce a failed case, in `artifacts/`."""

import shutil
from contextlib import suppress
from pathlib import Path

from vlm_conform.errors import InputError
from vlm_conform.files.disk import write_atomically
from vlm_conform.judge.reading import numbers_in
from vlm_conform.reports import curl
from vlm_conform.reports.bug_report import BUG_REPORT, bug_report
from vlm_conform.reports.folder import ARTIFACTS
from vlm_conform.results.model import CaseResult, Reproduction, Results
from vlm_conform.results.recording import (
    FORMAT,
    Recording,
    folder_name,
    load_recording,
    save_recording,
)
from vlm_conform.runner.attempt import Attempt, Bench
from vlm_conform.runner.recorder import Recorder
from vlm_conform.runner.symptoms import telling_symptom
from vlm_conform.vocabulary import Kind, Verdict

# Enough for a replay to prove a steady miss again, behind a weak model too.
_MAX_FURTHER_TRIES = 12
_MAX_FURTHER_REQUESTS = 100


def record_requests(bench: Bench) -> None:
    folder = Path(bench.line.settings.report_dir) / ARTIFACTS / folder_name(bench.case.id)
    shutil.rmtree(folder, ignore_errors=True)
    try:
        folder.mkdir(parents=True)
        _record(bench, folder)
    except (OSError, InputError):
        # A full disk must not cost the verdict. The case gets a note at the end.
        shutil.rmtree(folder, ignore_errors=True)


def attach_reproductions(results: Results, folder: Path) -> None:
    failed = {folder_name(case.id): case for case in results.cases if case.verdict is Verdict.FAIL}
    for entry in (folder / ARTIFACTS).glob("*/"):
        if entry.name not in failed:
            shutil.rmtree(entry, ignore_errors=True)
    for name, case in failed.items():
        with suppress(OSError, InputError):
            case.reproduction = _reproduction(results, case, folder, f"{ARTIFACTS}/{name}")
        if case.reproduction is None and case.requests:
            case.notes.append("Its requests were not kept. The same --seed sends them again.")


def _record(bench: Bench, folder: Path) -> None:
    line, recorder = bench.line, Recorder(bench.line, folder)
    shown, missed = _telling_attempts(bench)
    profile = line.connection.profile
    recording = Recording(
        format=FORMAT,
        case=bench.case.id,
        model=recorder.masked(profile.model),
        marker=profile.marker,
        tries=recorder.record(shown, "request", with_images=True),
        strangers=_strangers(bench, shown),
        withheld=recorder.withheld,
    )
    if missed:
        others = [one for one in bench.made("case") if all(one is not other for other in shown)]
        recording.retries = recorder.record(_affordable(others), "retry")
        recording.controls = recorder.record(_affordable(bench.made("control")), "control")
    save_recording(recording, folder)
    target = curl.Target(
        line.client.endpoint, line.settings, line.connection.media_url, line.client.redact
    )
    curl.write_script(recording, target, folder)


def _telling_attempts(bench: Bench) -> tuple[list[Attempt], bool]:
    """The attempts that show the fault, and whether it is only a missed check."""
    tries = [attempt for attempt in bench.made("case") if attempt.calls]
    # An experiment can bring a server down too, and then that is the failure to hand over.
    graves = [attempt for attempt in bench.made("experiment") if attempt.grave]
    found = telling_symptom([*graves, *tries, *bench.made("control")])
    if found is None:
        return (tries or bench.attempts)[:1], False
    attempt, symptom = found
    if attempt.role != "case" or not symptom.hard:
        return [attempt], not symptom.hard
    # The try before may be what left the server in this state. And if the stray content came from
    # another case, a fresh server shows the fault only on the next try.
    position = next(index for index, other in enumerate(tries) if other is attempt)
    sent = {
        text for one in tries[: position + 1] for call in one.calls for text in call.brief.shown
    }
    foreign = (
        symptom.finding.kind is Kind.WRONG_IMAGE and _strangers(bench, [attempt]).keys() - sent
    )
    return tries[max(0, position - 1) : position + (2 if foreign else 1)], False


def _strangers(bench: Bench, attempts: list[Attempt]) -> dict[str, str]:
    numbers = {
        number
        for attempt in attempts
        for call in attempt.calls
        for choice in call.exchange.reply.choices.values()
        for number in numbers_in(f"{choice.reasoning}\n{choice.text}")
        if number not in call.brief.shown
    }
    owners = {number: bench.line.state.whose(number) for number in sorted(numbers)}
    return {number: owner for number, owner in owners.items() if owner}


def _affordable(attempts: list[Attempt]) -> list[Attempt]:
    longest = max((len(attempt.calls) for attempt in attempts), default=0)
    return attempts[: min(_MAX_FURTHER_TRIES, _MAX_FURTHER_REQUESTS // max(1, longest))]


def _reproduction(results: Results, case: CaseResult, root: Path, relative: str) -> Reproduction:
    folder = root / relative
    recording = load_recording(folder)
    recording.kinds = list(dict.fromkeys(finding.kind for finding in case.findings))
    save_recording(recording, folder)
    command = (folder / curl.SCRIPT).read_text(encoding="utf-8").strip()
    report = bug_report(results, case, relative, command)
    write_atomically(folder / BUG_REPORT, report)
    return Reproduction(folder=relative, curl=command, bug_report=report)
