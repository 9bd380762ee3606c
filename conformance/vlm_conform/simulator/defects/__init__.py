"""Each defect is a subclass of the engine that gets one step wrong, and is named after that."""

import math
import re
from functools import cache

from vlm_conform.errors import InputError
from vlm_conform.simulator.defects import (
    caching,
    decoding,
    founding,
    generating,
    geometry,
    prompting,
    serving,
    transport,
    video,
)
from vlm_conform.simulator.engine import Engine
from vlm_conform.text import suggestion

_MODULES = (founding, caching, prompting, decoding, geometry, transport, generating, video, serving)
DEFECTS: dict[str, type[Engine]] = {
    re.sub(r"(?<!^)(?=[A-Z])", "-", name).lower(): defect
    for module in _MODULES
    for name, defect in vars(module).items()
    if isinstance(defect, type)
    and issubclass(defect, Engine)
    and defect.__module__ == module.__name__
    and not name.startswith("_")
}


def parse_defect(text: str) -> tuple[str, float]:
    """The name, and the chance that it strikes a request."""
    name, colon, given = text.partition(":")
    if name not in DEFECTS:
        raise InputError(f"no defect is named '{name}'", hint=suggestion(name, DEFECTS))
    try:
        chance = float(given) if colon else 1.0
    except ValueError:
        chance = math.nan
    if not 0 <= chance <= 1:
        raise InputError(f"the chance must be from 0 to 1, not '{given}'", place=name)
    return name, chance


@cache
def engine_with(names: tuple[str, ...]) -> type[Engine]:
    """Where two defects replace the same step, the one named first acts first."""
    defects = [DEFECTS[name] for name in names]
    # A class cannot come before its own subclass, which has the defect anyway.
    bases = [one for one in defects if not any(one in other.__mro__[1:] for other in defects)]
    return type("DefectiveEngine", (*bases, Engine), {})
