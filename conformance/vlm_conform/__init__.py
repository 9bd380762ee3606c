"""A conformance and regression suite for vision-language-model servers."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from vlm_conform.judge.garbage import Garbage, find_garbage

__all__ = ["Garbage", "find_garbage"]
__version__ = "0.1.0"


def __getattr__(name: str) -> object:
    # pytest imports this package in every project that has it installed, so nothing loads early.
    if name in __all__:
        from vlm_conform.judge import garbage

        return getattr(garbage, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
