"""Results built by hand, with one case for each thing that a report can show."""

import base64
import io
from typing import Any

from PIL import Image, ImageDraw, ImageFont

from vlm_conform.judge.assessment import Finding, Span
from vlm_conform.results.gate import decide
from vlm_conform.results.model import (
    FORMAT,
    Answer,
    CacheEvidence,
    CaseResult,
    Diagnosis,
    ExchangeRecord,
    ImageRecord,
    Rate,
    Reproduction,
    Results,
    Selection,
    Server,
)
from vlm_conform.vocabulary import Kind, Level, Suite, Verdict

HOSTILE = (
    "<h3>big</h3><script>window.pwned=1</script></textarea></pre></template></style>"
    "\"'><img src=x onerror=window.pwned=1> ]]> &amp; {{ 7*7 }} `` \\| | [a](javascript:b) @team"
    "\n::error::forged\n##[error]forged %0A\r\x00\x1b[2J\u202e\uffff"
)
CURL = "curl 'http://localhost:8000/v1/chat/completions' \\\n  -d @artifacts/a&b/1.json"
BUG_REPORT = "\n## Garbage <b>in</b> the answer\n\n```\n!!!!\n```\n"


def data_url(picture: Image.Image) -> str:
    buffer = io.BytesIO()
    picture.save(buffer, "jpeg", quality=60)
    return "data:image/jpeg;base64," + base64.b64encode(buffer.getvalue()).decode()


def image(word: str = "TIGER", **fields: Any) -> ImageRecord:
    if "thumbnail" not in fields:
        card = Image.new("RGB", (160, 160), "white")
        ImageDraw.Draw(card).text((80, 80), word, "black", ImageFont.load_default(36), "mm")
        fields["thumbnail"] = data_url(card)
    usual = {"name": "a", "sha256": word, "mime": "image/png", "mode": "RGB", "shows": word}
    return ImageRecord(width=384, height=384, bytes=4096, **usual | fields)


def exchange(text: str = "TIGER", marks: tuple[Span, ...] = (), **fields: Any) -> ExchangeRecord:
    usual = {
        "role": "case",
        "attempt": 1,
        "request": 1,
        "ok": True,
        "path": "/v1/chat/completions",
        "prompt": "user: [image] What word is written in the image?",
        "expected": "an answer that holds TIGER",
        "status": 200,
        "answers": [Answer(text=text, finish="stop", marks=list(marks))],
        "started": 0.0,
        "seconds": 0.4,
    }
    return ExchangeRecord(**usual | fields)


def case(case_id: str, verdict: Verdict = Verdict.PASS, **fields: Any) -> CaseResult:
    usual = {"level": Level.REQUIRED, "findings": [], "title": "The image is read", "seconds": 0.4}
    return CaseResult(id=case_id, verdict=verdict, **usual | fields)


def failure(case_id: str, kind: Kind = Kind.MISREAD, **fields: Any) -> CaseResult:
    return case(case_id, Verdict.FAIL, findings=[Finding(kind, "it went wrong")], **fields)


def run(*cases: CaseResult, family: str = "acme", version: str = "1.0", **fields: Any) -> Results:
    usual = {
        "tool_version": "0.1.0",
        "started": "2026-01-02T03:04:05+00:00",
        "server": Server(
            endpoint="http://localhost:8000", family=family, version=version, model="tiny-vlm"
        ),
        "selection": Selection(suite=Suite.STANDARD),
    }
    results = Results(format=FORMAT, seconds=12.5, seed=7, cases=list(cases), **usual | fields)
    decide(results, strict=False, expect_cache=False)
    return results


def varied_run() -> Results:
    overflow = Diagnosis(
        signature="overflow",
        cause="The vision encoder overflows in half precision.",
        remedy="Serve the model in bfloat16.",
        source="https://example.org/reports/1",
        confirmed=True,
        experiment="A darker image was read.",
    )
    garbage = case(
        "format/webp[responses]",
        Verdict.FAIL,
        why="Browsers save pictures as WebP.",
        sources=["https://example.org/reports/2"],
        findings=[Finding(Kind.GARBAGE, "one character repeats", ("8 times '!'",))],
        rate=Rate(3, 3),
        control=Rate(0, 3),
        diagnosis=overflow,
        log=["WARNING NaN in the projector"],
        reproduction=Reproduction(folder="artifacts/webp", curl=CURL, bug_report=BUG_REPORT),
        exchanges=[
            exchange("😀 It is !!!!!!!! here", (Span(8, 16, "run"),), ok=False, images=[image()]),
            exchange(role="control", images=[image(thumbnail=None)]),
            exchange(role="experiment"),
            exchange(role="health"),
        ],
    )
    together = {"together": True, "stream": True}
    stall = failure(
        "load/four-at-once",
        Kind.STALL,
        exchanges=[
            exchange(seconds=2.0, token_times=[0.5, 1.0, 1.5, 2.0], **together),
            exchange(
                request=2, ok=False, ending="stalled", seconds=10.0, token_times=[1.0], **together
            ),
        ],
    )
    down = {"reason": "it depends on load/four-at-once", "blocked_by": "load/four-at-once"}
    return run(
        case("format/png", exchanges=[exchange(images=[image()])]),
        garbage,
        failure("geometry/wide", Kind.GARBAGE, diagnosis=overflow),
        failure("format/exif-180", level=Level.RECOMMENDED),
        stall,
        case("load/eight-at-once", Verdict.BLOCKED, **down),
        case("load/soak", Verdict.BLOCKED, **down),
        case("format/avif", Verdict.UNSUPPORTED, level=Level.OPTIONAL, reason="HTTP 415"),
        case("geometry/tall", Verdict.INCONCLUSIVE, reason="the model missed the twin too"),
        case(
            "cache/repeat",
            cache=CacheEvidence(True, "64 cached tokens"),
            measurements={"prompt tokens": 1234.0},
        ),
    )


def hostile_run() -> Results:
    """Every free text of the document holds `HOSTILE`."""
    text = HOSTILE
    pictures = [
        image(text, name=text, mime=text, declared_mime=text, mode=text, thumbnail=address)
        for address in ("https://example.invalid/x.png", 'data:image/png;base64,AA" onload="x')
    ]
    answer = Answer(
        text=text, reasoning=text, tool_calls=[text], finish=text, marks=[Span(2, 20, text)]
    )
    texts = dict.fromkeys(("path", "prompt", "expected", "ending", "error"), text)
    evidence = {
        **dict.fromkeys(("title", "why", "reason", "baseline_note", "blocked_by"), text),
        **{name: [text] for name in ("notes", "log", "aliases")},
        "sources": ["javascript:window.pwned=1", 'https://example.org/"><b>', text],
        "findings": [Finding(Kind.GARBAGE, text, (text,))],
        "baseline": "new",
        "diagnosis": Diagnosis(
            signature=text, cause=text, remedy=text, source="javascript:x", experiment=text
        ),
        "cache": CacheEvidence(False, text),
        "measurements": {text: 1.0},
        "reproduction": Reproduction(folder=text, curl=text, bug_report=text),
        "exchanges": [
            exchange(ok=False, together=True, images=pictures, answers=[answer], **texts)
        ],
    }
    results = run(
        case("text/hostile", Verdict.FAIL, **evidence),
        case(text, Verdict.FAIL, **evidence),
        case("text/passed", why=text, notes=[text], exchanges=[exchange(text, **texts)]),
        case("text/blocked", Verdict.BLOCKED, reason=text, blocked_by=text),
        server=Server(endpoint=text, family=text, version=text, model=text),
        selection=Selection(suite=Suite.SMOKE, keyword=text, catalogue=text),
        notes=[text],
        stopped=text,
        started=text,
        tool_version=text,
    )
    results.gate.summary = results.gate.baseline = text
    results.gate.reasons.append(text)
    return results
