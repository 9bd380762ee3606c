"""Renders a template into one offline file of bounded size, in which all data is inert."""

import base64
import hashlib
import re
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from urllib.parse import quote

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template
from markupsafe import Markup

from vlm_conform.reports import labels
from vlm_conform.reports.html.detail import Detail
from vlm_conform.reports.html.evidence import evidence_of
from vlm_conform.text import counted, printable, shorten

_TEMPLATES = Path(__file__).parent / "templates"
# Under 5 MB for a standard run of 250 cases; a larger run may grow in proportion.
_MAX_BYTES = 4_900_000
_CASES_IN_MAX_BYTES = 250
_WEB_ADDRESS = re.compile(r"https?://[^\s\\]+", re.IGNORECASE)


def render(name: str, details: Sequence[Detail], case_count: int, **values: object) -> str:
    """The page `name`, with the richest of `details` that fits."""
    style = _asset("base.css") + _asset("evidence.css") + _asset(f"{name}.css")
    script = _asset("filters.js") + _asset("copy.js") + _asset(f"{name}.js")
    # Should escaping ever fail, the browser still runs and fetches nothing but these two.
    policy = (
        f"default-src 'none'; img-src data:; style-src {_digest(style)}; "
        f"script-src {_digest(script)}; base-uri 'none'; form-action 'none'"
    )
    limit = _MAX_BYTES * max(1, case_count / _CASES_IN_MAX_BYTES)
    for detail in details:
        page = bytearray()
        for piece in template(name).generate(
            values,
            detail=detail,
            trimmed=detail is not details[0],
            policy=policy,
            style=Markup(style),
            script=Markup(script),
        ):
            page += printable(piece).encode()
            if len(page) > limit and detail is not details[-1]:
                break
        else:
            break
    return page.decode()


def template(name: str) -> Template:
    return _environment().get_template(f"{name}.html")


def _asset(name: str) -> str:
    return (_TEMPLATES / name).read_text(encoding="utf-8")


def _digest(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        # The templates have no constants to fold, and compile in half the time without trying.
        optimized=False,
    )
    environment.globals.update(labels=labels, evidence_of=evidence_of)
    environment.filters.update(
        counted=counted, shorten=shorten, duration=_duration, moment=_moment, fragment=_fragment
    )
    environment.tests["web_address"] = _WEB_ADDRESS.fullmatch
    return environment


def _duration(seconds: float) -> str:
    if seconds >= 120:
        return f"{seconds // 60:.0f} min {seconds % 60 // 1:.0f} s"
    return f"{seconds:.1f}\u00a0s" if seconds >= 1 else f"{seconds * 1000:.0f}\u00a0ms"


def _moment(stamp: str) -> str:
    try:
        moment = datetime.fromisoformat(stamp)
        return f"{moment.astimezone(UTC) if moment.tzinfo else moment:%Y-%m-%d %H:%M} UTC"
    except (ValueError, OverflowError):
        return stamp


def _fragment(case_id: str) -> str:
    # As the page spells the id, or the link would miss it.
    return quote(printable(case_id), safe="/[],")
