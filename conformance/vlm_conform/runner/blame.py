"""Gives a dead or wedged server to the case that did it. Runs with the server to itself."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from vlm_conform.catalog.model import Case
from vlm_conform.judge.assessment import Finding
from vlm_conform.judge.phrases import means
from vlm_conform.results.model import CaseResult
from vlm_conform.runner.attempt import Bench
from vlm_conform.runner.charges import charge, death_logged, keep_wrong_images, with_log
from vlm_conform.runner.echoes import without_echoes
from vlm_conform.runner.health import Checkup, check_health
from vlm_conform.runner.hearing import Hearing, hear, unheard
from vlm_conform.runner.line import Line
from vlm_conform.runner.state import RunState
from vlm_conform.runner.supervisor import request_restart
from vlm_conform.vocabulary import GRAVE_KINDS, Kind, Verdict

# A supervisor logs a death only when it next looks at its workers: twice a second, in uvicorn.
_LOG_LAG_SECONDS = 1.0


@dataclass
class Blame:
    state: RunState
    cases: dict[str, Case]
    cases_in_run: int
    line: Callable[[], Line]
    """The line to the server as it is now; a restart replaces it."""

    def settle(self, hearings: list[Hearing]) -> list[CaseResult]:
        """The final results of the cases that were in flight, and of an earlier one if it is
        to blame."""
        checkup = self._check(hearings[0])
        reached = [hearing for hearing in hearings if hearing.reached_server]
        turned_away = [hearing for hearing in hearings if not hearing.reached_server]
        involved = [
            hearing
            for hearing in reached
            if hearing.grave or checkup.harm or without_echoes(self.state, list(hearing.deaths))
        ] or reached[:1]
        results = [with_log(self.line(), hearing) for hearing in reached if hearing not in involved]
        if len(involved) == 1:
            results += self._lone_suspect(involved[0], checkup)
        elif involved:
            results += self._single_out(involved, checkup)
        else:
            results += self._after_last_answer(hearings[0], checkup)
        return results + [self._rehear(hearing) for hearing in turned_away]

    def _check(self, hearing: Hearing) -> Checkup:
        bench = Bench(self.line(), self.cases[hearing.result.id])
        bench.content_key += f"/{self._count(f'checkups/{hearing.result.id}')}"
        stalled = any(finding.kind is Kind.STALL for finding in hearing.result.findings)
        if stalled and not bench.line.has_spoken("chat"):
            # It has never answered, so another long wait would tell nothing.
            return Checkup(usable=False)
        checkup = check_health(bench)
        hearing.result.requests += len(bench.attempts)
        if checkup.turned_away and any(one.kind is Kind.LEAK for one in hearing.result.findings):
            checkup.usable = False
        return checkup

    def _count(self, name: str) -> int:
        count = (self.state.get(name, int) or 0) + 1
        self.state.put(name, count)
        return count

    def _recover(self, checkup: Checkup, when: str) -> None:
        if checkup.usable:
            return
        launched = self.line().settings.launch
        problem = request_restart(self.state) if launched else ""
        if problem is not None:
            self.state.halt(
                f"the server stopped working {when}" + (f", and {problem}" if problem else "")
            )

    def _lone_suspect(self, hearing: Hearing, checkup: Checkup) -> list[CaseResult]:
        """A server may answer the request that ruins it, and die or log the death on the next."""
        case, previous = self.cases[hearing.result.id], self._previous([hearing])
        in_doubt = self._is_in_doubt(hearing, checkup, previous)
        charged = charge(self.line(), hearing, checkup)
        self._recover(checkup, f"after {case.id}")
        if not in_doubt:
            return [charged]
        if self.state.halted():
            if previous:
                charged.notes.append(
                    f"The case before it, {previous.id}, is a suspect too. "
                    "The server did not come back, so they could not be told apart."
                )
            return [charged]
        alone, harmed = self._alone(case)
        keep_wrong_images(charged, alone)
        if harmed:
            alone.notes.append("It did so again when it was run alone.")
            return [alone]
        if culprit := self._convicted(previous):
            alone.notes.append(f"The server failed during this case, and {culprit.id} was why.")
            return [culprit, alone]
        if not (hearing.grave or checkup.harm) and self._follows_a_crash():
            # The log was still telling of that one.
            return [alone]
        charged.flaky = True
        charged.notes.append("It did not do so again when it was run alone.")
        return [charged]

    def _is_in_doubt(self, hearing: Hearing, checkup: Checkup, previous: Case | None) -> bool:
        """A second death may cost a restart of minutes, so it is risked only for a real doubt."""
        if any(finding.kind is Kind.CRASH for finding in hearing.result.findings):
            return False
        if checkup.harm is None:
            return checkup.usable and death_logged(self.line(), hearing)
        log = self.line().log.since(hearing.log_position)
        logged = death_logged(self.line(), hearing) or any(
            means(line, "kv-cache-full") for line in log
        )
        destructive = self.cases[hearing.result.id].spec.destructive
        return previous is not None and not (logged or destructive)

    def _previous(self, involved: list[Hearing]) -> Case | None:
        """The case before, unless a health check has cleared it."""
        name = self.state.get("unchecked", str)
        others = name and all(hearing.result.id != name for hearing in involved)
        return self.cases[name] if name and others else None

    def _convicted(self, previous: Case | None) -> CaseResult | None:
        if previous is None or self.state.halted():
            return None
        result, harmed = self._alone(previous, suspected=True)
        result.notes.append("The server first failed after this case, and did so again on a rerun.")
        return result if harmed else None

    def _last_heard(self) -> tuple[CaseResult | None, int]:
        """The last result that reached the server, and where its part of the log begins."""
        name, position = self.state.get("last-heard", tuple[str, int]) or ("", 0)
        return self.state.get(f"result/{name}", CaseResult), position

    def _follows_a_crash(self) -> bool:
        last, _ = self._last_heard()
        return last is not None and any(finding.kind is Kind.CRASH for finding in last.findings)

    def _single_out(self, involved: list[Hearing], checkup: Checkup) -> list[CaseResult]:
        names = ", ".join(hearing.result.id for hearing in involved)
        suspects = f"In flight when the server failed: {names}."
        first = charge(self.line(), involved[0], checkup, suspects)
        self._recover(checkup, f"with these in flight: {names}")
        if self.state.halted():
            first.notes.append("The server did not come back, so any one of them may be the cause.")
            others = [self.cases[hearing.result.id] for hearing in involved[1:]]
            return [first, *(unheard(case, Verdict.BLOCKED, suspects, first.id) for case in others)]
        alone = [self._rehear(hearing) for hearing in involved]
        for hearing, result in zip(involved, alone, strict=True):
            keep_wrong_images(hearing.result, result)
            result.notes.append(f"{suspects} Each was then run alone.")
        if not any(finding.kind in GRAVE_KINDS for result in alone for finding in result.findings):
            if culprit := self._convicted(self._previous(involved)):
                return [culprit, *alone]
            first.flaky = True
            first.notes.append("None of them did it alone, so it takes them together, or chance.")
            alone[0] = first
        return alone

    def _after_last_answer(self, hearing: Hearing, checkup: Checkup) -> list[CaseResult]:
        """The server was gone before this case reached it, so the one before is the suspect."""
        last, position = self._last_heard()
        results = []
        if last:
            checkup.harm = checkup.harm or Finding(
                Kind.CRASH, "the server stopped taking connections, and came back"
            )
            earlier = Hearing(
                result=last,
                log_position=position,
                grave=True,
                reached_server=True,
                needs_checkup=True,
            )
            results.append(
                charge(
                    self.line(),
                    earlier,
                    checkup,
                    "The server failed just after this case's last answer.",
                )
            )
        self._recover(checkup, f"after {last.id}" if last else f"before {hearing.result.id}")
        return results

    def _rehear(self, earlier: Hearing) -> CaseResult:
        return self._alone(self.cases[earlier.result.id])[0]

    def _alone(self, case: Case, *, suspected: bool = False) -> tuple[CaseResult, bool]:
        """The case's result when it is run again with a health check, and whether it did harm."""
        if reason := self.state.halted():
            return unheard(case, Verdict.BLOCKED, reason), False
        self._let_the_log_catch_up()
        again = self._count(f"hearings/{case.id}")
        hearing = hear(self.line(), case, self.cases_in_run, again=again, suspected=suspected)
        checkup = self._check(hearing)
        self._let_the_log_catch_up()
        result = charge(self.line(), hearing, checkup) if hearing.reached_server else hearing.result
        self._recover(checkup, f"after {case.id}")
        grave = any(finding.kind in GRAVE_KINDS for finding in result.findings)
        return result, hearing.reached_server and (grave or checkup.harm is not None)

    def _let_the_log_catch_up(self) -> None:
        if self.line().connection.log:
            time.sleep(_LOG_LAG_SECONDS)
