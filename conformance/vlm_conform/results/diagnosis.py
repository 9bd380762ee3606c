"""Names the likely cause of a failure, from the signatures that it matches."""

from collections.abc import Iterator
from dataclasses import dataclass

from vlm_conform.results.clues import Clues, clues_of
from vlm_conform.results.model import CaseResult, Diagnosis
from vlm_conform.results.signatures import Signature, known
from vlm_conform.vocabulary import GRAVE_KINDS


@dataclass(frozen=True)
class Suspect:
    signature: Signature
    guess: bool
    """Only an experiment can make this worth saying."""

    def diagnosis(self, experiment: str | None = None, *, confirmed: bool = False) -> Diagnosis:
        signature = self.signature
        return Diagnosis(
            signature=signature.id,
            cause=signature.cause,
            remedy=signature.remedy,
            source=signature.source,
            confirmed=confirmed,
            experiment=experiment,
        )


def suspects(clues: Clues) -> Iterator[Suspect]:
    """The signatures that match, the most telling first."""
    for signature in known().signatures:
        if signs := [sign for sign in signature.when if sign.fits(clues)]:
            yield Suspect(signature, all(sign.guess for sign in signs))


def diagnose_the_rest(cases: list[CaseResult]) -> None:
    """A crash, a wedged server and the log come to light only after a case's own requests."""
    ranks = {signature.id: rank for rank, signature in enumerate(known().signatures)}
    for case in cases:
        earlier = case.diagnosis
        has_news = case.log or any(finding.kind in GRAVE_KINDS for finding in case.findings)
        if not has_news or (earlier and earlier.confirmed):
            continue
        # An experiment may have refuted a signature, and the record does not say which.
        tested = any(exchange.role == "experiment" for exchange in case.exchanges)
        for suspect in suspects(clues_of(case, case.exchanges)):
            if earlier and ranks[suspect.signature.id] >= ranks[earlier.signature]:
                break
            if not (suspect.guess or (tested and suspect.signature.experiment)):
                case.diagnosis = suspect.diagnosis()
                break
