"""Shrinks a failing case for as long as it fails in the same way."""

import shlex
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from vlm_conform.catalog.catalogue import load_catalogue
from vlm_conform.catalog.model import Case, CaseFile, Script
from vlm_conform.catalog.rules import problems
from vlm_conform.catalog.script import case_of
from vlm_conform.catalog.user_images import image_case
from vlm_conform.catalog.variations import slug
from vlm_conform.errors import InputError, UnjudgedError
from vlm_conform.files.disk import check_writable, read_bytes
from vlm_conform.media.asset import MAX_FILE_BYTES
from vlm_conform.reports.terminal import say
from vlm_conform.reproduce import reductions
from vlm_conform.reproduce.case_file import save_case, with_script, without_unused_images
from vlm_conform.reproduce.plainer_images import plainer_images
from vlm_conform.reproduce.session import open_session
from vlm_conform.reproduce.trials import Fault, SearchEndedError, Trials, wanted
from vlm_conform.settings import Settings
from vlm_conform.text import counted, excerpt, suggestion
from vlm_conform.vocabulary import GRAVE_KINDS, ExitCode, Kind, Suite

Reduction = Callable[[Script], Iterator[Script]]

_YAML = (".yaml", ".yml")
_LONGEST_NAME = 100
_TRIES_TO_SEE_A_FAULT = 3


def minimize(
    target: str, settings: Settings, output: Path, budget: int, kind: Kind | None
) -> ExitCode:
    case = _find(target, settings)
    _check(case, output, kind)
    by_url = any(image.url for image in case.script.images.values())
    with open_session(settings, serve_media=by_url) as session:
        trials = Trials(session, budget)
        search = _Search(trials, case, _first_fault(trials, case, kind))
        say(f"{case.id} fails with {search.fault.finding.kind}: {_brief(search.fault)}")
        try:
            search.run()
        finally:
            # Ctrl-C keeps what has been gained.
            spec = _minimized(case, search.best, search.fault)
            files = save_case(spec, Path(case.file).parent, output)
    before, after = len(case.script.steps), len(search.best.steps)
    say(f"From {counted(before, 'request')} to {after}, using {budget - trials.left} of {budget}.")
    for remark in search.remarks:
        say(remark, "yellow")
    say(f"Saved {', '.join(map(str, (output, *files)))}", "green")
    destructive = " --destructive" if spec.destructive else ""
    say(f"Run it with: vlm-conform --endpoint URL --cases {shlex.quote(str(output))}{destructive}")
    return ExitCode.PASSED


def _find(target: str, settings: Settings) -> Case:
    path = Path(target)
    if path.suffix.lower() in _YAML:
        catalogue = load_catalogue([target])
        if len(catalogue.offered) > 1:
            hint = f"Name one: vlm-conform minimize {catalogue.offered[0]} --cases {target}"
            raise InputError(f"holds {len(catalogue.offered)} cases", place=target, hint=hint)
        return catalogue.cases[catalogue.offered[0]]
    if path.is_file():
        read_bytes(path, MAX_FILE_BYTES)
        return image_case(path.parent, path.name)
    cases = load_catalogue(settings.cases, settings.images).cases
    for case in cases.values():
        if target in (case.id, *case.aliases):
            return case
    raise InputError(f"'{target}' is neither a case nor a file", hint=suggestion(target, cases))


def _check(case: Case, output: Path, kind: Kind | None) -> None:
    if case.spec.procedure not in (None, "calibration"):
        raise InputError(f"{case.id} is a measurement, and has no steps to leave out")
    if kind is Kind.LEAK:
        raise InputError(
            "a leak stays on the server, so tries cannot be told apart", place="--kind"
        )
    if output.suffix.lower() not in _YAML:
        raise InputError("must end in .yaml or .yml", place="--output")
    if output.resolve() == Path(case.file).resolve():
        raise InputError(
            "is the case's own file", place=str(output), hint="Choose another --output."
        )
    check_writable(output)


def _first_fault(trials: Trials, case: Case, kind: Kind | None) -> Fault:
    """Isolated if the fault allows it, or else a step that an earlier try made needless would be
    left out, and the saved case would pass on a fresh server."""
    try:
        trials.calibrate()
        for trials.isolated in (True, False) if len(case.script.steps) > 1 else (False,):
            for earlier_tries in range(_TRIES_TO_SEE_A_FAULT):
                faults, verdict = trials.faults(case)
                if fault := wanted(faults, kind):
                    return replace(fault, flaky=True) if earlier_tries else fault
                if faults:
                    break
    except SearchEndedError as cause:
        raise UnjudgedError(f"{case.id} was not seen to fail: {cause}") from None
    if faults:
        kinds = ", ".join(sorted({fault.finding.kind for fault in faults}))
        raise UnjudgedError(f"{case.id} fails with {kinds}, and not with {kind}")
    raise UnjudgedError(f"{case.id} does not fail on this server ({verdict})")


def _brief(fault: Fault) -> str:
    return excerpt(fault.finding.message, 300)


def _minimized(case: Case, script: Script, fault: Fault) -> CaseFile:
    spec, kind = case.spec, fault.finding.kind
    return with_script(
        CaseFile(
            id=f"minimized/{slug(case.id)[:_LONGEST_NAME]}",
            title=spec.title,
            level=spec.level,
            suite=Suite.SMOKE,
            why=f"Minimized from {case.id}, which failed with {kind}.",
            sources=spec.sources,
            control=spec.control,
            dialects=(case.dialect,),
            # The same fault may fail calibration, which must not block this case.
            despite=(kind,),
            exclusive=len(script.steps) > 1,
            risky=spec.risky or kind in GRAVE_KINDS,
            destructive=spec.destructive,
            steps=spec.steps,
        ),
        script,
    )


class _Search:
    def __init__(self, trials: Trials, case: Case, fault: Fault) -> None:
        self.fault = fault
        self.best = without_unused_images(case.script)
        self.remarks: list[str] = []
        self._trials = trials
        self._case = case
        self._folder = Path(case.file).parent
        self._tried = [self.best]

    def run(self) -> None:
        trials, original = self._trials, self.best
        # A miss must be proven against its control at the end, so requests are set aside.
        reserve = trials.left // 3 if self.fault.is_a_miss else 0
        trials.left -= reserve
        try:
            while any([self._apply(reduction) for reduction in self._reductions()]):  # noqa: C419
                pass
        except SearchEndedError as cause:
            self.remarks.append(f"It may shrink further, but {cause}.")
        trials.left += reserve
        if self.fault.is_a_miss and self.best != original and not self._is_proven():
            self.remarks.append("The smaller case's miss was not proven, so the whole one is kept.")
            self.best = original

    def _reductions(self) -> Iterator[Reduction]:
        yield reductions.fewer_steps
        yield reductions.fewer_demands
        if not reductions.depends_on_its_content(self.best):
            fault = self.fault
            yield partial(reductions.plainer_steps, keep_wording=fault.is_a_miss)
            legible = fault.is_a_miss or fault.finding.kind is Kind.WRONG_IMAGE
            yield partial(plainer_images, folder=self._folder, keep_legible=legible)

    def _apply(self, reduction: Reduction) -> bool:
        """Takes the first candidate that still fails, if there is one."""
        for script in map(without_unused_images, reduction(self.best)):
            if script in self._tried:
                continue
            self._tried.append(script)
            if (candidate := self._candidate(script)) and self._shows_the_fault(candidate):
                self.best = script
                self._apply(reduction)
                return True
        return False

    def _shows_the_fault(self, candidate: Case) -> bool:
        try:
            return self._trials.still_shows(candidate, self.fault)
        except InputError:
            # A damaged picture cannot be stored anew.
            return False

    def _candidate(self, script: Script) -> Case | None:
        spec = _minimized(self._case, script, self.fault)
        if any(problems(spec, self._folder)):
            return None
        return case_of(spec, self._folder, self._case.dialect)

    def _is_proven(self) -> bool:
        candidate = self._candidate(self.best)
        assert candidate is not None
        try:
            return wanted(self._trials.faults(candidate)[0], self.fault.finding.kind) is not None
        except SearchEndedError:
            return False
