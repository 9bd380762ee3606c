"""The names by which a baseline may refer to a case."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property

from vlm_conform.catalog.catalogue import load_catalogue
from vlm_conform.catalog.model import Case
from vlm_conform.catalog.user_images import FAMILY
from vlm_conform.results.model import CaseResult


class CaseNames(Mapping[str, str]):
    """Maps each id and alias to the current id, so that one baseline serves every selection."""

    def __init__(self, cases: Iterable[Case | CaseResult]) -> None:
        self._at_hand = _names(cases)
        self._has_pictures = any(name.startswith(f"{FAMILY}/") for name in self._at_hand)

    @cached_property
    def _all(self) -> dict[str, str]:
        """A run of the user's own cases has not loaded the shipped ones, which exist even so."""
        return _names(load_catalogue().cases.values()) | self._at_hand

    def __getitem__(self, name: str) -> str:
        # Without --images, there is no telling which pictures exist.
        if name.startswith(f"{FAMILY}/") and not self._has_pictures:
            return name
        return self._at_hand.get(name) or self._all[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._all)

    def __len__(self) -> int:
        return len(self._all)


def _names(cases: Iterable[Case | CaseResult]) -> dict[str, str]:
    return {name: case.id for case in cases for name in (*case.aliases, case.id)}
