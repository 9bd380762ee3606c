"""How much of a case a page shows. The results file always keeps the whole."""

from dataclasses import dataclass, replace


@dataclass(frozen=True, kw_only=True)
class Detail:
    exchanges: int = 16
    passing_exchanges: int = 4
    thumbnails: int = 12
    passing_thumbnails: int = 2
    characters: int = 1500
    choices: int = 4
    lines: int = 60
    """Of the log, and of each list."""
    timelines: bool = True
    """Of concurrent requests; a stall keeps its timeline longer."""
    copied_characters: int = 50_000
    """The longest text behind a copy button."""
    bug_report: bool = True


# From richest to barest. The failing request and its control are the last to go.
FULL = Detail()
REDUCED = Detail(
    exchanges=4,
    passing_exchanges=1,
    thumbnails=3,
    passing_thumbnails=1,
    characters=700,
    choices=2,
    lines=12,
    copied_characters=8000,
)
BRIEF = replace(
    REDUCED,
    exchanges=2,
    thumbnails=1,
    passing_thumbnails=0,
    characters=300,
    choices=1,
    lines=4,
    timelines=False,
)
WORDS_ONLY = replace(BRIEF, thumbnails=0, copied_characters=4000)
BARE = replace(WORDS_ONLY, exchanges=1, characters=120, lines=1, copied_characters=1500)
