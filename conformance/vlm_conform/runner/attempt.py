"""One try through a case's steps, on content of its own."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace as replace_struct

from vlm_conform.catalog.model import OPENAI_DIALECTS, Case, Script, Step
from vlm_conform.dialects.neutral import NotExpressibleError, Request, Turn
from vlm_conform.judge.answers import assess
from vlm_conform.judge.assessment import Assessment, Brief, Finding
from vlm_conform.media.clips import NoVideoEncoderError
from vlm_conform.media.studio import Retouch, Studio
from vlm_conform.results.model import Role
from vlm_conform.runner.absences import allowing_for_absences
from vlm_conform.runner.compose import Composer, stop_word
from vlm_conform.runner.line import Line, Parcel
from vlm_conform.transport.exchange import Exchange
from vlm_conform.vocabulary import Kind, Level


@dataclass
class Call:
    """One request, its reply and the judge's view of it."""

    number: int
    round: int
    step: Step
    request: Request
    brief: Brief
    exchange: Exchange
    assessment: Assessment


@dataclass
class Attempt:
    role: Role
    number: int
    calls: list[Call] = field(default_factory=list)
    declined: str | None = None
    unjudged: str | None = None
    doubt: str | None = None

    @property
    def findings(self) -> list[Finding]:
        return [finding for call in self.calls for finding in call.assessment.findings]

    @property
    def grave(self) -> bool:
        return any(call.assessment.grave for call in self.calls)

    @property
    def broke_off(self) -> bool:
        return bool(self.findings or self.declined or self.unjudged)

    @property
    def clean(self) -> bool:
        return not (self.broke_off or self.doubt) and all(
            call.assessment.clean for call in self.calls
        )


@dataclass(frozen=True)
class Plan:
    """What to send. Controls and experiments change one field of a case's own plan."""

    script: Script
    dialect: str = "chat"
    role: Role = "case"
    optional: bool = False
    retouch: Retouch | None = None
    tweak: Callable[[Request], Request] | None = None
    leeway: float = 1


class Bench:
    """Makes the attempts of one case, and keeps them."""

    def __init__(self, line: Line, case: Case) -> None:
        self.line = line
        self.case = case
        self.plan = Plan(case.script, case.dialect, optional=case.spec.level is Level.OPTIONAL)
        self.attempts: list[Attempt] = []
        self.content_key = f"{line.settings.seed}/{case.id}"

    def made(self, *roles: Role) -> list[Attempt]:
        return [attempt for attempt in self.attempts if attempt.role in roles]

    def calls(self, *roles: Role) -> Iterator[Call]:
        return (call for attempt in self.made(*roles) for call in attempt.calls)

    def new_attempt(self, role: Role) -> Attempt:
        attempt = Attempt(role, len(self.made(role)) + 1)
        self.attempts.append(attempt)
        return attempt

    def attempt(self, plan: Plan | None = None) -> Attempt:
        """Stops after the first round that brings hard evidence or a refusal."""
        plan, line = plan or self.plan, self.line
        attempt = self.new_attempt(plan.role)
        key = f"{self.content_key}/{plan.role}/{attempt.number}"
        studio = Studio(
            plan.script.images, key, Path(self.case.file).parent, line.abilities.auto, plan.retouch
        )
        composer = Composer(
            studio,
            line.connection.profile,
            line.shelf,
            line.settings.extra_body,
            line.abilities,
        )
        for steps in plan.script.rounds:
            try:
                parcels = [
                    self._parcel(plan, composer, attempt, step, offset)
                    for offset, step in enumerate(steps)
                ]
            except NotExpressibleError as cause:
                attempt.declined = str(cause)
            except NoVideoEncoderError as cause:
                attempt.unjudged = str(cause)
            else:
                self.run_round(attempt, steps, parcels, plan.leeway)
            if attempt.broke_off:
                break
        return attempt

    def _parcel(
        self, plan: Plan, composer: Composer, attempt: Attempt, step: Step, offset: int
    ) -> Parcel:
        history: tuple[Turn, ...] = ()
        if step.follows:
            last = attempt.calls[-1]
            history = (*last.request.turns, Turn("assistant", (last.exchange.reply.text.strip(),)))
        stop = (
            stop_word(attempt.calls[step.stop_at - 1].exchange.reply.text) if step.stop_at else None
        )
        if step.stop_at and stop is None:
            attempt.doubt = "the answer is too short to take a stop string from"
        request = composer.request(step, history, stop)
        brief = composer.brief(step, request, plan.dialect, optional=plan.optional)
        if plan.tweak:
            request = plan.tweak(request)
            brief = replace_struct(brief, prompt=request.text, options=dict(request.options))
        which = (
            ""
            if (plan.role, attempt.number) == ("case", 1)
            else f", {plan.role} try {attempt.number}"
        )
        origin = f"{self.case.id}, request {len(attempt.calls) + offset + 1}{which}"
        body = self.line.encode(request, plan.dialect)
        official = step.client == "openai" and plan.dialect in OPENAI_DIALECTS
        return Parcel(request, brief, body, origin, official, step.abandon_after)

    def run_round(
        self, attempt: Attempt, steps: tuple[Step, ...], parcels: list[Parcel], leeway: float = 1
    ) -> None:
        """Sends the parcels together, and adds them to the attempt with their assessments."""
        index = attempt.calls[-1].round + 1 if attempt.calls else 0
        earlier = [call.exchange.reply for call in attempt.calls]
        for step, parcel, (exchange, gauges) in zip(
            steps, parcels, self._send(parcels, leeway), strict=True
        ):
            assessment = assess(parcel.brief, exchange, self.line.state.whose, earlier)
            assessment.findings = [
                replace_struct(finding, evidence=tuple(gauges))
                if finding.kind is Kind.STALL
                else finding
                for finding in assessment.findings
            ]
            assessment = allowing_for_absences(self.line, parcel, exchange, assessment)
            number = len(attempt.calls) + 1
            attempt.calls.append(
                Call(number, index, step, parcel.request, parcel.brief, exchange, assessment)
            )
            attempt.declined = attempt.declined or assessment.declined
            attempt.unjudged = attempt.unjudged or assessment.unjudged
            attempt.doubt = attempt.doubt or assessment.doubt

    def _send(self, parcels: list[Parcel], leeway: float) -> list[tuple[Exchange, list[str]]]:
        if len(parcels) == 1:
            return [self.line.send(parcels[0], leeway=leeway)]
        start = threading.Barrier(len(parcels))
        outcomes = [Future[tuple[Exchange, list[str]]]() for _ in parcels]

        def send(position: int) -> None:
            company = [parcel.request for other, parcel in enumerate(parcels) if other != position]
            start.wait()
            try:
                outcomes[position].set_result(
                    self.line.send(parcels[position], company, leeway=leeway)
                )
            except Exception as error:
                # Left to the thread, it would be printed with any key that its message quotes.
                outcomes[position].set_exception(error)

        # Daemon threads, unlike a pool's, do not hold up Ctrl-C.
        for position in range(len(parcels)):
            threading.Thread(target=send, args=(position,), daemon=True).start()
        wait(outcomes)
        return [outcome.result() for outcome in outcomes]
