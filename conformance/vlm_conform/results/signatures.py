"""The known faults of `signatures.yaml`, and what each one looks like."""

import re
from functools import cache
from pathlib import Path
from typing import Literal

from msgspec import Struct

from vlm_conform.files.typed import convert
from vlm_conform.files.yaml_tree import read_documents
from vlm_conform.results.clues import Clues
from vlm_conform.vocabulary import Kind

ExperimentName = Literal[
    "bypass-cache",
    "type-placeholder",
    "remove-marker",
    "apply-template",
    "type-template",
    "correct-mime",
    "plain-png",
    "plain-picture",
    "plain-base64",
    "inline-images",
    "other-pixels",
    "frames-alone",
    "shorter-prompt",
    "one-at-a-time",
    "older-cap-field",
    "current-image-field",
]


class Sign(Struct, frozen=True, forbid_unknown_fields=True):
    """One way in which a fault shows. Every field that is given must hold."""

    kinds: tuple[Kind, ...] = ()
    case: tuple[str, ...] = ()
    message: tuple[str, ...] = ()
    error: tuple[str, ...] = ()
    answer: tuple[str, ...] = ()
    prompt: tuple[str, ...] = ()
    garbage: tuple[str, ...] = ()
    sent: tuple[str, ...] = ()
    guess: bool = False
    """Too common a sign to name the cause, unless the experiment confirms it."""

    def fits(self, clues: Clues) -> bool:
        findings = [f for f in clues.findings if not self.kinds or f.kind in self.kinds]
        return (
            bool(findings)
            and _found(self.case, [clues.case_id])
            and _found(self.message, [finding.message for finding in findings])
            and _found(self.error, clues.errors)
            and _found(self.answer, clues.answers)
            and _found(self.prompt, clues.prompts)
            and (not self.garbage or not clues.garbage.isdisjoint(self.garbage))
            and all(any(re.fullmatch(one, trait) for trait in clues.sent) for one in self.sent)
        )


class Signature(Struct, frozen=True, forbid_unknown_fields=True):
    id: str
    when: tuple[Sign, ...]
    cause: str
    remedy: str
    source: str
    experiment: ExperimentName | None = None


class Signatures(Struct, frozen=True, forbid_unknown_fields=True):
    placeholders: tuple[str, ...]
    marker: str
    signatures: tuple[Signature, ...]


@cache
def known() -> Signatures:
    path = Path(__file__).with_name("signatures.yaml")
    return convert(read_documents(path)[0], Signatures, path)


def _found(patterns: tuple[str, ...], texts: list[str]) -> bool:
    """`MARKER` stands for the data file's pattern of image markers."""
    return not patterns or any(
        re.search(known().marker if pattern == "MARKER" else pattern, text, re.I | re.M)
        for pattern in patterns
        for text in texts
    )
