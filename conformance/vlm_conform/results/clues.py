"""What a failed case offers to a diagnosis."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from vlm_conform.judge.assessment import Finding
from vlm_conform.results.model import CaseResult, ExchangeRecord, ImageRecord

# Encoders cut a picture into patches of up to this many pixels a side.
_PATCH_SIDE = 32


@dataclass(frozen=True)
class Clues:
    case_id: str
    findings: list[Finding]
    errors: list[str]
    """Error bodies, log lines and the evidence of findings."""
    answers: list[str]
    prompts: list[str]
    garbage: set[str]
    sent: set[str]
    """What was special about the requests that went wrong."""


def clues_of(
    result: CaseResult, exchanges: list[ExchangeRecord], also_sent: Iterable[str] = ()
) -> Clues:
    """`also_sent` holds the traits of a request that its record does not keep."""
    tried = [exchange for exchange in exchanges if exchange.role in ("case", "control")]
    # A server can die just after a good answer.
    suspects = [exchange for exchange in tried if not exchange.ok] or tried
    own = [exchange for exchange in suspects if exchange.role == "case"]
    answers = [answer for exchange in suspects for answer in exchange.answers]
    return Clues(
        case_id=result.id,
        findings=result.findings,
        errors=[
            *(exchange.error for exchange in suspects if exchange.error),
            *(line for finding in result.findings for line in finding.evidence),
            *result.log,
        ],
        answers=[answer.text for answer in answers],
        prompts=[exchange.prompt for exchange in own],
        garbage={mark.label for answer in answers for mark in answer.marks},
        sent={*also_sent, *(trait for exchange in own for trait in _traits(exchange))},
    )


def _traits(exchange: ExchangeRecord) -> Iterator[str]:
    yield f"route:{exchange.path}"
    if exchange.together:
        yield "together"
    if len(exchange.images) > 1:
        yield "several-images"
    for image in exchange.images:
        yield from _image_traits(image)


def _image_traits(image: ImageRecord) -> Iterator[str]:
    kind, _, stored_as = image.mime.partition("/")
    yield from (kind, f"format:{stored_as}", f"mode:{image.mode}")
    if image.declared_mime is not None:
        declared, _, parameters = image.declared_mime.partition(";")
        if parameters:
            yield "mime-parameters"
        if declared.lower() != image.mime:
            yield "mislabelled"
    if image.by_url:
        yield "url"
    if 0 < min(image.width, image.height) < _PATCH_SIDE:
        yield "tiny"
