"""Sends the recorded requests of failed cases to a server, and judges the replies again."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from vlm_conform.catalog.model import CALIBRATION
from vlm_conform.errors import InputError, UnjudgedError
from vlm_conform.judge.assessment import Finding
from vlm_conform.judge.statistics import Tally, is_significant
from vlm_conform.reports import labels
from vlm_conform.reports.folder import ARTIFACTS
from vlm_conform.reports.terminal import say
from vlm_conform.reproduce.player import Player, read_body, read_image
from vlm_conform.reproduce.session import PLAIN_CARD, Session, open_session
from vlm_conform.results.recording import RECORDING_FILE, Recording, folder_name, load_recording
from vlm_conform.results.storage import RESULTS_FILE, load_results
from vlm_conform.runner.attempt import Attempt, Bench
from vlm_conform.runner.calibration import refusal_of_the_run
from vlm_conform.runner.conclusion import Conclusion, distinct
from vlm_conform.runner.examination import MISSES_WITHOUT_A_TWIN
from vlm_conform.runner.gauges import check_release
from vlm_conform.runner.hard_evidence import settled
from vlm_conform.runner.misses import Suspicion, suspicions
from vlm_conform.runner.symptoms import symptoms
from vlm_conform.settings import Settings
from vlm_conform.text import excerpt, suggestion
from vlm_conform.vocabulary import GRAVE_KINDS, ExitCode, Kind, Verdict

_COLOURS = {Verdict.PASS: "green", Verdict.FAIL: "red"}


def replay_all(path: Path, case_ids: Sequence[str], settings: Settings) -> ExitCode:
    recordings = _chosen(path, case_ids)
    requests = [(folder, one) for folder, case in recordings for one in case.every_request()]
    # A damaged folder is refused before anything is sent.
    for folder, request in requests:
        read_body(folder, request)
        for media in filter(lambda media: media.url, request.media):
            read_image(folder, media)
    verdicts: Counter[str] = Counter()
    with open_session(
        settings, serve_media=any(one.brief.by_url for _, one in requests)
    ) as session:
        for folder, recording in recordings:
            conclusion = _replay(session, recording, folder)
            verdicts[conclusion.verdict] += 1
            _show(recording, conclusion, settings)
    say(labels.tally(verdicts))
    if verdicts[Verdict.FAIL]:
        return ExitCode.FAILED
    unjudged = verdicts[Verdict.INCONCLUSIVE] + verdicts[Verdict.BLOCKED]
    return ExitCode.UNJUDGED if unjudged else ExitCode.PASSED


def _chosen(path: Path, case_ids: Sequence[str]) -> list[tuple[Path, Recording]]:
    found = [(folder, load_recording(folder)) for folder in _folders(path)]
    names = [recording.case for _, recording in found]
    for name in case_ids:
        if name not in names:
            problem = f"holds no recording of '{name}'; only failed cases have one"
            raise InputError(problem, place=str(path), hint=suggestion(name, names))
    if not found:
        raise UnjudgedError("holds no recording, since no case failed", place=str(path))
    return [pair for pair in found if not case_ids or pair[1].case in case_ids]


def _folders(path: Path) -> list[Path]:
    if path.name == RECORDING_FILE or (path / RECORDING_FILE).is_file():
        return [path if path.is_dir() else path.parent]
    if path.is_dir() and not (path / RESULTS_FILE).exists():
        loose = [*path.glob(f"*/{RECORDING_FILE}"), *path.glob(f"{ARTIFACTS}/*/{RECORDING_FILE}")]
        if not loose:
            raise InputError(f"holds neither {RESULTS_FILE} nor {RECORDING_FILE}", place=str(path))
        return sorted(file.parent for file in loose)
    # In the run's order, which has the cases that may harm a server last.
    root = (path if path.is_dir() else path.parent) / ARTIFACTS
    return [root / folder_name(case.id) for case in load_results(path).cases if case.reproduction]


def _replay(session: Session, recording: Recording, folder: Path) -> Conclusion:
    if session.lost:
        return Conclusion(Verdict.BLOCKED, session.lost)
    line, harmed = session.line, not GRAVE_KINDS.isdisjoint(recording.kinds)
    health = Bench(line, PLAIN_CARD)
    health.content_key += f"/{recording.case}"
    # Only a server that worked before can be said to be left broken.
    line.state.put("sighted", Kind.CRASH in recording.kinds and health.attempt().clean)
    load = line.gauge.read() if Kind.LEAK in recording.kinds else None
    player = Player(line, recording, folder)
    conclusion = _conclude(player, recording)
    if Kind.LEAK in recording.kinds and conclusion.verdict is Verdict.PASS:
        check_release(player, load, conclusion)
        if conclusion.notes:
            conclusion.verdict = Verdict.INCONCLUSIVE
    reached = any(call.exchange.ending != "unreachable" for call in player.calls("case"))
    if reached and (harmed or any(attempt.grave for attempt in player.attempts)):
        harm = session.check_up(health)
        if harm:
            return Conclusion(Verdict.FAIL, findings=distinct([harm, *conclusion.findings]))
    return conclusion


def _conclude(player: Player, recording: Recording) -> Conclusion:
    for rounds in recording.tries:
        if player.play(rounds).broke_off:
            break
    if refusal := refusal_of_the_run(player):
        return Conclusion(Verdict.BLOCKED, refusal)
    if conclusion := settled(player):
        return conclusion
    misses = [one for one in suspicions(player.made("case"))[0] if not one.pooled]
    if misses:
        return _weigh(player, recording, misses)
    for attempt in player.attempts:
        if not attempt.clean and (found := symptoms(attempt)):
            return Conclusion(Verdict.INCONCLUSIVE, found[0].finding.message)
        if attempt.doubt:
            return Conclusion(Verdict.INCONCLUSIVE, attempt.doubt)
    return Conclusion(Verdict.PASS)


def _weigh(player: Player, recording: Recording, misses: list[Suspicion]) -> Conclusion:
    """A miss may be this model's, so the run's own retries and controls are sent after it."""
    for rounds in recording.retries:
        player.play(rounds)
        if conclusion := settled(player):
            return conclusion
    controls = []
    for rounds in recording.controls:
        controls.append(player.play(rounds, "control"))
        if conclusion := settled(player):
            return conclusion
    found, checks = suspicions(player.made("case"))
    if not found:
        return Conclusion(Verdict.PASS, notes=[f"One miss, not repeated: {_said(misses[0])}"])
    tally, trial = found[0].tally, found[0].trial
    twin = _tally(controls, trial.skill)
    evidence = f"Missed {tally.misses} of {tally.tries}"
    evidence += f"; its plain twin missed {twin.misses} of {twin.tries}." if twin.tries else "."
    needs_no_twin = trial.skill in ("contains", "repeats") or recording.case == CALIBRATION
    always = not tally.hits and tally.misses >= MISSES_WITHOUT_A_TWIN
    if is_significant(tally, twin, max(1, checks // 2)) or (needs_no_twin and always):
        finding = Finding(trial.miss.kind, trial.miss.message, (evidence,))
        return Conclusion(Verdict.FAIL, findings=[finding])
    advice = "That is no proof, since the model may be why. A run with -k tries fresh content."
    return Conclusion(Verdict.INCONCLUSIVE, _said(found[0]), notes=[evidence, advice])


def _said(suspicion: Suspicion) -> str:
    return suspicion.trial.miss.message


def _tally(controls: list[Attempt], skill: str) -> Tally:
    tally = Tally()
    for control in controls:
        if hits := [one.hit for one in control.calls[-1].assessment.trials if one.skill == skill]:
            tally.add(all(hits))
    return tally


def _show(recording: Recording, conclusion: Conclusion, settings: Settings) -> None:
    was = f" (recorded: {', '.join(recording.kinds)})" if recording.kinds else ""
    colour = _COLOURS.get(conclusion.verdict, "yellow")
    say(f"{conclusion.verdict:<12} {excerpt(recording.case)}{was}", colour)
    for finding in conclusion.findings:
        say(f"  {finding.kind}: {excerpt(finding.message, 500)}")
        for evidence in finding.evidence:
            say(f"    {excerpt(evidence, 300)}")
    remarks = [conclusion.reason, *conclusion.notes]
    if missing := [name for name in recording.withheld if name not in settings.extra_body]:
        remarks.append(f"Left out as secret: {', '.join(missing)}. --extra-body puts that back.")
    for remark in filter(None, remarks):
        say(f"  {excerpt(remark, 300)}")
