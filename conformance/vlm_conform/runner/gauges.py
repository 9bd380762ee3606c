"""What a server's own counters add to a case: proof of cache hits, and of leaked slots."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from vlm_conform.judge.assessment import Finding
from vlm_conform.results.model import CacheEvidence
from vlm_conform.runner.attempt import Bench
from vlm_conform.runner.conclusion import Conclusion
from vlm_conform.runner.pacing import FLOOR_SECONDS
from vlm_conform.servers.load import Load
from vlm_conform.vocabulary import Kind, Verdict

_POLL_SECONDS = 0.25
_KV_NOISE = 0.01
# A server that finishes abandoned answers, instead of cancelling them, gets this much longer.
_WHILE_ADVANCING = 10


@dataclass(frozen=True)
class Reruns:
    """Two ways to send a case's streams again."""

    abandoning: Callable[[], object]
    finishing: Callable[[], object]


def cache_evidence(bench: Bench, before: Load | None) -> CacheEvidence:
    cached = max((call.exchange.reply.usage.cached or 0 for call in bench.calls("case")), default=0)
    if cached > 0:
        return CacheEvidence(True, f"A reply counts {cached} cached prompt tokens.")
    after = bench.line.gauge.read() if before else None
    hits = (after.cache_hits or 0) - (before.cache_hits or 0) if before and after else 0
    if hits > 0:
        return CacheEvidence(True, f"The server's count of prefix cache hits rose by {hits:g}.")
    return CacheEvidence(False, "The prefix cache was not shown to be active.")


def release_seconds(bench: Bench) -> float:
    line = bench.line
    return line.settings.stall_timeout or FLOOR_SECONDS + 8 * (line.abilities.request_seconds or 0)


def check_release(
    bench: Bench, before: Load | None, conclusion: Conclusion, reruns: Reruns | None = None
) -> None:
    """After streams were abandoned, slots and KV usage must come back."""
    if before is None or before.running:
        why = "shows no load figures" if before is None else "was already busy with other work"
        conclusion.notes.append(
            f"The server {why}, so only its later answers were checked, not its slots."
        )
        return
    began = time.monotonic()
    after = _at_rest(bench, before)
    waited = time.monotonic() - began
    if not _holds_work(after, before):
        return
    if not (after.running or after.waiting or (reruns and _grows_again(bench, after, reruns))):
        conclusion.notes.append(
            "KV usage stayed up with no request running. The gauge may count the prefix cache, "
            "and no leak was shown."
        )
        return
    message = f"{waited:.0f} s after the client hung up, the server still holds its work"
    conclusion.findings.append(
        Finding(Kind.LEAK, message, (f"Before: {before}.", f"After: {after}."))
    )
    conclusion.verdict, conclusion.reason = Verdict.FAIL, ""


def _at_rest(bench: Bench, before: Load) -> Load:
    """The load once it is back to `before`, or else when patience runs out."""
    patience = release_seconds(bench)
    began = last_advance = time.monotonic()
    latest = None
    while (now := time.monotonic()) < min(
        last_advance + patience, began + patience * _WHILE_ADVANCING
    ):
        if load := bench.line.gauge.read():
            if not _holds_work(load, before):
                return load
            if latest and load.advanced_since(latest):
                last_advance = now
            latest = load
        time.sleep(_POLL_SECONDS)
    return latest or before


def _holds_work(load: Load, before: Load) -> bool:
    return load is not before and bool(
        load.running or load.waiting or _growth(before, load) > _KV_NOISE
    )


def _growth(before: Load, after: Load) -> float:
    return max(0, (after.kv_usage or 0) - (before.kv_usage or 0))


def _grows_again(bench: Bench, start: Load, reruns: Reruns) -> bool:
    """A prefix cache grows with finished streams too. They go first, so that a cache that fills
    up meanwhile cannot look like a leak."""
    reruns.finishing()
    finished = _at_rest(bench, start)
    reruns.abandoning()
    abandoned = _at_rest(bench, finished)
    return _growth(finished, abandoned) > 2 * _growth(start, finished) + _KV_NOISE
