"""Which cases a run holds, and in what order."""

import graphlib
import hashlib
from collections.abc import Sequence
from pathlib import Path

import msgspec
from msgspec.structs import replace

from vlm_conform.catalog.loader import load_cases
from vlm_conform.catalog.model import CALIBRATION, Case
from vlm_conform.catalog.user_images import image_cases
from vlm_conform.errors import InputError
from vlm_conform.files.disk import bundled
from vlm_conform.text import suggestion
from vlm_conform.vocabulary import Suite

# `--cases builtin` names the shipped catalogue, so that it can run beside a user's own.
BUILTIN = "builtin"
MAX_CHAIN_OF_NEEDS = 100
_PREREQUISITE_FOLDERS = ("calibration", "dialect")


class Catalogue(msgspec.Struct, frozen=True):
    cases: dict[str, Case]
    """Every case that may run, in running order."""
    offered: tuple[str, ...]
    """Those that the user asked for; the rest run only as another's prerequisite."""

    def suite(self, suite: Suite) -> list[Case]:
        return [
            case
            for case in map(self.cases.__getitem__, self.offered)
            if suite.holds(case.spec.suite)
        ]

    def digest(self) -> str:
        """Changes when what is sent or checked changes, and not with the wording or the folder."""
        cases = [self.cases[name] for name in sorted(self.offered)]
        essence = [(case.id, case.spec.level, case.script) for case in cases]
        return hashlib.sha256(msgspec.json.encode(essence)).hexdigest()[:12]


def load_catalogue(sources: Sequence[str] = (), images: str | None = None) -> Catalogue:
    own = load_cases([Path(source) for source in sources if source != BUILTIN])
    own += image_cases(Path(images)) if images else []
    whole = not sources or BUILTIN in sources
    own_ids = {case.id for case in own}
    root = bundled("cases")
    beyond_own = any(need not in own_ids for case in own for need in case.spec.needs)
    folders = [root] if whole or beyond_own else [root / name for name in _PREREQUISITE_FOLDERS]
    builtin = load_cases(folders, always_calibrated=True)
    if not whole:
        builtin = [case for case in builtin if case.id not in own_ids]
    cases = _ordered(_by_id([*builtin, *own]))
    return Catalogue(cases, tuple(name for name in cases if whole or name in own_ids))


def shard_of(cases: Sequence[str], index: int, count: int) -> list[str]:
    """Dealing in turn gives each shard its part of every slow family."""
    return list(cases[index - 1 :: count])


def _by_id(cases: list[Case]) -> dict[str, Case]:
    named: dict[str, Case] = {}
    for case in cases:
        for name in (case.id, *case.aliases):
            first = named.setdefault(name, case)
            if first is not case:
                problem = f"the id '{name}' is already used at {first.file}:{first.line}"
                raise InputError(problem, place=f"{case.file}:{case.line}")
    renamed = {name: case.id for name, case in named.items() if name != case.id}
    return {
        case.id: replace(case, needs=tuple(renamed.get(need, need) for need in case.needs))
        for case in cases
    }


def _check_needs(cases: dict[str, Case]) -> None:
    for case in cases.values():
        for need in case.needs:
            place = f"{case.file}:{case.line}"
            if need not in cases:
                raise InputError(
                    f"'needs' names no case: '{need}'", place=place, hint=suggestion(need, cases)
                )
            if _phase(cases[need]) > _phase(case):
                hint = "Mark this case 'exclusive', 'risky' or 'destructive', as that one is."
                raise InputError(
                    f"'needs' names '{need}', which runs later", place=place, hint=hint
                )
    try:
        sorter = graphlib.TopologicalSorter({name: case.needs for name, case in cases.items()})
        prerequisites_first = list(sorter.static_order())
    except graphlib.CycleError as cause:
        circle = cause.args[1]
        first = cases[circle[0]]
        problem = f"'needs' goes in a circle: {' -> '.join(circle)}"
        raise InputError(problem, place=f"{first.file}:{first.line}") from None
    depths: dict[str, int] = {}
    for case in map(cases.__getitem__, prerequisites_first):
        depths[case.id] = 1 + max((depths[need] for need in case.needs), default=0)
        if depths[case.id] > MAX_CHAIN_OF_NEEDS:
            problem = f"'needs' makes a chain longer than the limit of {MAX_CHAIN_OF_NEEDS} cases"
            raise InputError(problem, place=f"{case.file}:{case.line}")


def _ordered(cases: dict[str, Case]) -> dict[str, Case]:
    """Calibration, then cases that share the server, those that need it alone, and harmful ones."""
    _check_needs(cases)
    ordered: dict[str, Case] = {}

    def add(case: Case) -> None:
        if case.id not in ordered:
            for need in case.needs:
                add(cases[need])
            ordered[case.id] = case

    for case in sorted(cases.values(), key=_phase):
        add(case)
    return ordered


def _phase(case: Case) -> int:
    if case.id == CALIBRATION:
        return 0
    return 4 if case.spec.destructive else 3 if case.spec.risky else 2 if case.runs_alone else 1
