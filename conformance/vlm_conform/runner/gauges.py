"""What a server's own counters add to a case: proof of cache hits, and of leaked slots."""

import time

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


def cache_evidence(bench: Bench, before: Load | None) -> CacheEvidence:
    cached = max((call.exchange.reply.usage.cached or 0 for call in bench.calls("case")), default=0)
    if cached > 0:
        return CacheEvidence(True, f"A reply counts {cached} cached prompt tokens.")
    after = bench.line.gauge.read() if before else None
    hits = (after.cache_hits or 0) - (before.cache_hits or 0) if before and after else 0
    if hits > 0:
        return CacheEvidence(True, f"The server's count of prefix cache hits rose by {hits:g}.")
    return CacheEvidence(False, "The prefix cache was not shown to be active.")


def check_release(bench: Bench, before: Load | None, conclusion: Conclusion) -> None:
    """After streams were abandoned, slots and KV usage must come back."""
    if before is None or before.running:
        why = "shows no load figures" if before is None else "was already busy with other work"
        conclusion.notes.append(
            f"The server {why}, so only its later answers were checked, not its slots."
        )
        return
    line = bench.line
    patience = line.settings.stall_timeout or FLOOR_SECONDS + 8 * (
        line.abilities.request_seconds or 0
    )
    began = last_advance = time.monotonic()
    latest = None
    while (now := time.monotonic()) < min(
        last_advance + patience, began + patience * _WHILE_ADVANCING
    ):
        if load := line.gauge.read():
            if (
                not (load.running or load.waiting)
                and (load.kv_usage or 0) <= (before.kv_usage or 0) + _KV_NOISE
            ):
                return
            if latest and load.advanced_since(latest):
                last_advance = now
            latest = load
        time.sleep(_POLL_SECONDS)
    if latest:
        message = f"{now - began:.0f} s after the client hung up, the server still holds its work"
        conclusion.findings.append(
            Finding(Kind.LEAK, message, (f"Before: {before}.", f"After: {latest}."))
        )
        conclusion.verdict, conclusion.reason = Verdict.FAIL, ""
