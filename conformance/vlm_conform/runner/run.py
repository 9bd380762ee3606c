"""A whole run, as its first process sees it: prepare, connect, and at the end report."""

import os
import shutil
import tempfile
import time
from contextlib import ExitStack
from datetime import UTC, datetime
from pathlib import Path

from vlm_conform import __version__
from vlm_conform.catalog.catalogue import Catalogue, load_catalogue
from vlm_conform.errors import InputError, UnjudgedError
from vlm_conform.reports.folder import prepare_folder, write_reports
from vlm_conform.results.common_traits import describe_failing_images
from vlm_conform.results.diagnosis import diagnose_the_rest
from vlm_conform.results.model import FORMAT, CaseResult, Results, Selection, Server
from vlm_conform.runner.artifacts import attach_reproductions
from vlm_conform.runner.facts import Connection
from vlm_conform.runner.hearing import Hearing, unheard
from vlm_conform.runner.line import connect, endpoint_of, preload_official_client
from vlm_conform.runner.policy import Policy
from vlm_conform.runner.state import RunState
from vlm_conform.runner.supervisor import Supervisor
from vlm_conform.settings import Settings
from vlm_conform.text import counted
from vlm_conform.vocabulary import Verdict

_NOTABLE_RETRIES = 0.1


class Run:
    """Building one checks all input, and sends nothing."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._began = time.monotonic()
        self._started = datetime.now(UTC).isoformat(timespec="seconds")
        prepare_folder(Path(settings.report_dir))
        connect(settings).close()
        if settings.server_log and not settings.launch and not Path(settings.server_log).is_file():
            raise InputError("does not exist", place=settings.server_log)
        self.catalogue: Catalogue = load_catalogue(settings.cases, settings.images)
        self.policy = Policy(settings, self.catalogue)
        self.selected: list[str] = []
        self._left_out = 0
        self._supervisor: Supervisor | None = None
        self._cleanup = ExitStack()
        self.state = RunState(Path(tempfile.mkdtemp(prefix="vlm-conform-")))
        self._cleanup.callback(shutil.rmtree, self.state.folder, ignore_errors=True)

    def begin(self, selected: list[str], left_out: int) -> None:
        """Connect to the server, starting it if need be."""
        self._left_out = left_out
        if not selected:
            hint = (
                f"{counted(left_out, 'matching case')} would run with --destructive."
                if left_out
                else ""
            )
            raise UnjudgedError(
                "no case is selected",
                hint=hint or "'vlm-conform list' shows the ids and their suites.",
            )
        self._supervisor = Supervisor(self.settings, self.state, self._serve_media(selected))
        self._cleanup.callback(self._supervisor.close)
        self._supervisor.open()
        self.selected = selected
        steps = (step for name in selected for step in self.catalogue.cases[name].script.steps)
        if self.settings.workers == 1 and any(step.client == "openai" for step in steps):
            preload_official_client()

    def finish(self, *, interrupted: bool = False) -> Results:
        """Decide the gate and write the reports. Cases without a result are blocked."""
        settings, state = self.settings, self.state
        if refusal := state.get("refused", str):
            raise UnjudgedError(refusal)
        stopped = "the run was interrupted" if interrupted else state.halted()
        cases = self._case_results(stopped or "the run ended early")
        connection = state.get("connection", Connection)
        assert connection is not None
        profile, redact = connection.profile, settings.redactor(os.environ)
        unfinished = any(
            case.verdict is Verdict.BLOCKED and case.reason == stopped for case in cases
        )
        results = Results(
            format=FORMAT,
            tool_version=__version__,
            started=self._started,
            seconds=round(time.monotonic() - self._began, 1),
            seed=settings.seed,
            simulated=settings.simulated,
            interrupted=interrupted,
            stopped=stopped if unfinished else None,
            server=Server(
                endpoint=redact(endpoint_of(settings, connection.port).api),
                family=profile.family,
                version=profile.version,
                model=redact(profile.model),
                context_length=profile.context_length,
            ),
            selection=Selection(
                suite=settings.suite,
                keyword=settings.keyword,
                shard=settings.shard,
                destructive=settings.destructive or bool(settings.launch),
                left_out=self._left_out,
                catalogue=self.catalogue.digest(),
            ),
            requests=len(state.ledger()),
            notes=self._notes(cases),
            cases=cases,
        )
        diagnose_the_rest(results.cases)
        attach_reproductions(results, Path(settings.report_dir))
        self.policy.decide(results)
        write_reports(results, Path(settings.report_dir))
        self.policy.record(results)
        return results

    def close(self) -> None:
        self._cleanup.close()

    def _serve_media(self, selected: list[str]) -> str:
        cases = self.catalogue.cases
        names = {*selected, *(need for name in selected for need in cases[name].needs)}
        if not any(image.url for name in names for image in cases[name].script.images.values()):
            return ""
        from vlm_conform.media.shelf import MediaServer

        server = MediaServer(
            self.state.folder / "media", self.settings.media_bind, self.settings.media_url
        )
        self._cleanup.callback(server.close)
        return server.url

    def _case_results(self, why_missing: str) -> list[CaseResult]:
        """The selected cases, and any prerequisite that explains why one of them was not judged."""
        selected, results = set(self.selected), []
        pending = {
            hearing.result.id: hearing.result
            for hearing in self.state.get("suspects", list[Hearing]) or []
        }
        for name, case in self.catalogue.cases.items():
            result = self.state.get(f"result/{name}", CaseResult) or pending.get(name)
            if name in selected:
                results.append(result or unheard(case, Verdict.BLOCKED, why_missing))
            elif (
                result
                and result.requests
                and result.verdict not in (Verdict.PASS, Verdict.UNSUPPORTED)
            ):
                results.append(result)
        return results

    def _notes(self, cases: list[CaseResult]) -> list[str]:
        notes = [describe_failing_images(cases)]
        if self._supervisor and self._supervisor.restarts:
            notes.append(f"The server was restarted {counted(self._supervisor.restarts, 'time')}.")
        passed = [case for case in cases if case.verdict is Verdict.PASS and not case.measurements]
        retried = sum(not all(exchange.ok for exchange in case.exchanges) for case in passed)
        if retried > max(2, len(passed) * _NOTABLE_RETRIES):
            notes.append(
                f"{retried} of {len(passed)} passes needed a second try. "
                "Either the model is weak, or the server spoils an image now and then."
            )
        evidence = [case.cache for case in cases if case.cache]
        if evidence and not any(cache.active for cache in evidence):
            notes.append(
                "The prefix cache was not shown to be active, so the cache cases may "
                "not have met it."
            )
        return [note for note in notes if note]
