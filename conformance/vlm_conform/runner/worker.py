"""Gives the result of a case, in whichever process pytest hands it to.

A case first makes sure of the cases before it that it must wait for, and runs any that nobody has
claimed. So no order in which pytest-xdist deals the cases can deadlock, or break their isolation.
"""

from msgspec.structs import replace

from vlm_conform.catalog.catalogue import Catalogue
from vlm_conform.catalog.model import CALIBRATION, Case
from vlm_conform.errors import ConformError
from vlm_conform.results.model import CaseResult
from vlm_conform.runner.blame import Blame
from vlm_conform.runner.facts import Abilities, Connection
from vlm_conform.runner.hearing import Hearing, hear, unheard
from vlm_conform.runner.line import Line
from vlm_conform.runner.policy import Policy
from vlm_conform.runner.state import RunState
from vlm_conform.servers.identify import identify
from vlm_conform.settings import Settings
from vlm_conform.vocabulary import Verdict

# A quota that has run out does not come back within the run.
_REFUSED_IN_A_ROW = 5
_TRIES_BEFORE_A_LOSS = 3


class Worker:
    def __init__(
        self,
        settings: Settings,
        state: RunState,
        catalogue: Catalogue,
        selected: list[str],
        policy: Policy,
    ) -> None:
        self._settings = settings
        self._policy = policy
        self._state = state
        self._cases = catalogue.cases
        chosen = set(selected)
        self._order = [name for name in catalogue.cases if name in chosen]
        self._positions = {name: position for position, name in enumerate(self._order)}
        self._finished_up_to = 0
        self._line: Line | None = None
        self._calibrated = False
        self._refused = 0
        self._blame = Blame(state, self._cases, len(selected), self._current_line)

    def result_of(self, name: str) -> CaseResult:
        if result := self._saved(name):
            return result
        case = self._cases[name]
        if case.runs_alone:
            while self._finished_up_to < self._positions.get(name, 0):
                self.result_of(self._order[self._finished_up_to])
                self._finished_up_to += 1
        needed = [self.result_of(need) for need in case.needs]
        with self._state.lock(f"case/{name}"):
            if self._saved(name) is None:
                if excused := self._excused(case, needed):
                    self._save(excused)
                else:
                    self._run(case)
        result = self._saved(name)
        assert result is not None
        return result

    def _saved(self, name: str) -> CaseResult | None:
        return self._state.get(f"result/{name}", CaseResult)

    def _save(self, result: CaseResult) -> None:
        self._state.put(f"result/{result.id}", result)

    def _excused(self, case: Case, needed: list[CaseResult]) -> CaseResult | None:
        if reason := self._state.halted():
            return unheard(case, Verdict.BLOCKED, reason)
        for need in needed:
            if need.verdict is Verdict.PASS:
                continue
            if need.id == CALIBRATION and need.verdict is Verdict.FAIL:
                kinds = {finding.kind for finding in need.findings}
                if self._state.get("sighted", bool) or kinds <= set(case.spec.despite):
                    continue
            if need.verdict is Verdict.UNSUPPORTED:
                return unheard(case, Verdict.UNSUPPORTED, need.reason)
            cause = need.blocked_by or need.id
            reason = (
                need.reason if need.blocked_by else f"it depends on {cause}, which did not pass"
            )
            return unheard(case, Verdict.BLOCKED, reason, cause)
        family = self._current_line().connection.profile.family
        if case.spec.servers and family not in case.spec.servers:
            return unheard(
                case, Verdict.UNSUPPORTED, f"a feature of {' and '.join(case.spec.servers)} only"
            )
        return None

    def _run(self, case: Case) -> None:
        state = self._state
        with state.alone_with_the_server() if case.runs_alone else state.sharing_the_server():
            if reason := state.halted():
                return self._save(unheard(case, Verdict.BLOCKED, reason))
            try:
                hearing = self._hear(case)
            except ConformError as error:
                return self._save(unheard(case, Verdict.BLOCKED, str(error)))
            if case.id == CALIBRATION and hearing.result.verdict is Verdict.PASS:
                self._identify_again()
            if not hearing.needs_checkup:
                return self._accept(hearing)
            with state.lock("suspects"):
                state.put("suspects", [*(state.get("suspects", list[Hearing]) or []), hearing])
        # Once we are alone, all that was in flight has ended, and is among the suspects if it
        # went wrong. Whoever gets here first settles them all.
        with state.alone_with_the_server():
            if suspects := state.get("suspects", list[Hearing]):
                for result in self._blame.settle(suspects):
                    self._save(result)
                state.remove("suspects")
                state.remove("unchecked")
                self._note_last_heard(suspects[-1])
        return None

    def _hear(self, case: Case) -> Hearing:
        """A pass that the baseline remembers counts as lost only if it stays away."""
        hearing = hear(self._current_line(), case, len(self._order))
        for again in range(1, _TRIES_BEFORE_A_LOSS):
            if hearing.grave or hearing.deaths or not self._policy.would_be_lost(hearing.result):
                break
            hearing = hear(self._current_line(), case, len(self._order), again=-again)
        return hearing

    def _accept(self, hearing: Hearing) -> None:
        result = hearing.result
        self._save(result)
        if not hearing.reached_server:
            return
        self._note_last_heard(hearing)
        if result.id != CALIBRATION:
            # No health check follows this case, so a death during the next may be its doing.
            self._state.put("unchecked", result.id)
        self._refused = self._refused + 1 if result.verdict is Verdict.BLOCKED else 0
        if self._refused >= _REFUSED_IN_A_ROW:
            self._state.halt(result.reason)

    def _note_last_heard(self, hearing: Hearing) -> None:
        self._state.put("last-heard", (hearing.result.id, hearing.log_position))

    def _identify_again(self) -> None:
        """Ollama tells its context length only once the model is loaded."""
        line = self._current_line()
        profile = line.connection.profile
        if profile.version and not profile.context_length:
            profile = identify(line.client, line.client.fetch("/v1/models"), profile.model)
            self._state.put("connection", replace(line.connection, profile=profile))

    def _current_line(self) -> Line:
        connection = self._state.get("connection", Connection)
        assert connection is not None, "the run connects before any case starts"
        if self._line is None or self._line.connection != connection:
            self._line, self._calibrated = Line(self._settings, self._state, connection), False
        if not self._calibrated and (abilities := self._state.get("abilities", Abilities)):
            self._line.abilities, self._calibrated = abilities, True
        return self._line
