"""Gives a dead or wedged server to the case that did it. Runs with the server to itself."""

from collections.abc import Callable
from dataclasses import dataclass

from vlm_conform.catalog.model import Case
from vlm_conform.judge.assessment import Finding
from vlm_conform.judge.phrases import means
from vlm_conform.results.model import CaseResult
from vlm_conform.runner.attempt import Bench
from vlm_conform.runner.conclusion import distinct
from vlm_conform.runner.health import Checkup, check_health
from vlm_conform.runner.hearing import Hearing, hear, unheard
from vlm_conform.runner.line import Line
from vlm_conform.runner.state import RunState
from vlm_conform.runner.supervisor import request_restart
from vlm_conform.vocabulary import GRAVE_KINDS, Kind, Verdict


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
        involved = [hearing for hearing in reached if hearing.grave or checkup.harm] or reached[:1]
        results = [self._with_log(hearing) for hearing in reached if hearing not in involved]
        if len(involved) == 1:
            results.append(self._charged(involved[0], checkup))
            self._recover(checkup, f"after {involved[0].result.id}")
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
        return checkup

    def _count(self, name: str) -> int:
        count = (self.state.get(name, int) or 0) + 1
        self.state.put(name, count)
        return count

    def _with_log(self, hearing: Hearing) -> CaseResult:
        result = hearing.result
        if result.findings:
            result.log = self.line().log.since(hearing.log_position)
            result.findings = [
                _with_log_evidence(finding, result.log) for finding in result.findings
            ]
        return result

    def _charged(self, hearing: Hearing, checkup: Checkup, note: str = "") -> CaseResult:
        result = hearing.result
        harm = checkup.harm
        crash_logged = any(
            means(line, "crash") for line in self.line().log.since(hearing.log_position)
        )
        if (
            harm is None
            and crash_logged
            and not any(finding.kind in GRAVE_KINDS for finding in result.findings)
        ):
            harm = Finding(Kind.CRASH, "a worker of the server died, and was restarted")
        if harm is None and hearing.grave and result.verdict is Verdict.BLOCKED:
            harm = Finding(
                Kind.CRASH, "the server stopped taking connections, and came back", (result.reason,)
            )
        if harm:
            ended = self.state.get("server-ended", str)
            evidence = (*harm.evidence, *([f"The launched command {ended}."] if ended else []))
            result.findings.insert(0, Finding(harm.kind, harm.message, evidence))
        result.findings = distinct([*result.findings, *checkup.strangers])
        if result.findings and (harm or checkup.strangers):
            result.verdict, result.reason = Verdict.FAIL, ""
        result.notes += [note] if note else []
        return self._with_log(hearing)

    def _recover(self, checkup: Checkup, when: str) -> None:
        if checkup.usable:
            return
        launched = self.line().settings.launch
        problem = request_restart(self.state) if launched else ""
        if problem is not None:
            self.state.halt(
                f"the server stopped working {when}" + (f", and {problem}" if problem else "")
            )

    def _single_out(self, involved: list[Hearing], checkup: Checkup) -> list[CaseResult]:
        names = ", ".join(hearing.result.id for hearing in involved)
        suspects = f"In flight when the server failed: {names}."
        first = self._charged(involved[0], checkup, suspects)
        self._recover(checkup, f"with these in flight: {names}")
        if self.state.halted():
            first.notes.append("The server did not come back, so any one of them may be the cause.")
            others = [self.cases[hearing.result.id] for hearing in involved[1:]]
            return [first, *(unheard(case, Verdict.BLOCKED, suspects, first.id) for case in others)]
        alone = [self._rehear(hearing) for hearing in involved]
        for result in alone:
            result.notes.append(f"{suspects} Each was then run alone.")
        if not any(finding.kind in GRAVE_KINDS for result in alone for finding in result.findings):
            first.flaky = True
            first.notes.append("None of them did it alone, so it takes them together, or chance.")
            alone[0] = first
        return alone

    def _after_last_answer(self, hearing: Hearing, checkup: Checkup) -> list[CaseResult]:
        """The server was gone before this case reached it, so the one before is the suspect."""
        name, position = self.state.get("last-heard", tuple[str, int]) or ("", 0)
        last = self.state.get(f"result/{name}", CaseResult)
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
                self._charged(
                    earlier, checkup, "The server failed just after this case's last answer."
                )
            )
        self._recover(checkup, f"after {name}" if last else f"before {hearing.result.id}")
        return results

    def _rehear(self, earlier: Hearing) -> CaseResult:
        case = self.cases[earlier.result.id]
        if reason := self.state.halted():
            return unheard(case, Verdict.BLOCKED, reason)
        hearing = hear(
            self.line(), case, self.cases_in_run, again=self._count(f"hearings/{case.id}")
        )
        checkup = self._check(hearing)
        result = self._charged(hearing, checkup) if hearing.reached_server else hearing.result
        self._recover(checkup, f"after {case.id}")
        return result


def _with_log_evidence(finding: Finding, log: list[str]) -> Finding:
    if finding.kind not in GRAVE_KINDS:
        return finding
    full = (
        [line for line in log if means(line, "kv-cache-full")] if finding.kind is Kind.STALL else []
    )
    evidence = [
        *finding.evidence,
        *(f"Log: {line}" for line in full or log if full or means(line, "crash")),
    ][:6]
    stuck = full or any(line.startswith("KV cache full") for line in finding.evidence)
    suffix = " (KV cache full, nothing advancing)"
    return Finding(
        finding.kind,
        finding.message.removesuffix(suffix) + (suffix if stuck else ""),
        tuple(evidence),
    )
