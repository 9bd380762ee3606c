"""An SVG badge. It holds counts and fixed words only, and is green only if every gate passed."""

from collections import Counter
from collections.abc import Sequence

from vlm_conform.reports.labels import gate_state
from vlm_conform.results.model import Results
from vlm_conform.vocabulary import Verdict

_LABEL = "vlm-conform"
_GREEN, _RED, _GREY, _DARK = "#1a7f3c", "#c4282b", "#6b7480", "#30363d"
# `textLength` fits the text to this estimate in whichever font the viewer has.
_CHARACTER_WIDTH = 6.0
_PADDING = 7


def badge_svg(runs: Sequence[Results]) -> str:
    states = Counter(map(gate_state, runs))
    if len(runs) == 1:
        run = runs[0]
        message = f"gate {gate_state(run)}, {run.count(Verdict.PASS)}/{len(run.cases)} pass"
    else:
        message = f"{states['passed']} of {len(runs)} runs pass"
    colour = _RED if states["failed"] else _GREEN if states["passed"] == len(runs) else _GREY
    if any(run.simulated for run in runs):
        message, colour = f"{message} (simulated)", _GREY
    left, right = _width(_LABEL), _width(message)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{left + right}" height="20" role="img" '
        f'aria-label="{_LABEL} {message}"><title>{_LABEL} {message}</title>'
        f'<rect width="{left + right}" height="20" rx="3" fill="{colour}"/>'
        f'<path d="M{left} 0H3a3 3 0 0 0-3 3v14a3 3 0 0 0 3 3H{left}z" fill="{_DARK}"/>'
        '<g fill="#fff" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11">'
        f"{_text(_LABEL, 0)}{_text(message, left)}</g></svg>\n"
    )


def _width(text: str) -> int:
    return round(len(text) * _CHARACTER_WIDTH) + 2 * _PADDING


def _text(text: str, start: int) -> str:
    length = _width(text) - 2 * _PADDING
    return f'<text x="{start + _PADDING}" y="14" textLength="{length}">{text}</text>'
