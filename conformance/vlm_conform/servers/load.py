"""What `/metrics` and `/slots` say of a server's load."""

import math
import re
from dataclasses import dataclass
from itertools import islice

from vlm_conform.transport.body import parse_json
from vlm_conform.transport.client import Client

_SECONDS = 1.5
_MAX_SAMPLES = 10_000
FULL_KV_CACHE = 0.9
# Names without the server's prefix (`vllm:`, `sglang:`, `llamacpp:`, `mistralrs_`, `tgi_`).
_METRICS = {
    "kv_usage": (
        "kv_cache_usage_perc",
        "gpu_cache_usage_perc",
        "token_usage",
        "kv_cache_usage_ratio",
    ),
    "blocks_used": ("kv_cache_blocks_used",),
    "blocks": ("kv_cache_blocks_total",),
    "running": (
        "num_requests_running",
        "num_running_reqs",
        "requests_processing",
        "sequences_running",
        "batch_current_size",
    ),
    "waiting": (
        "num_requests_waiting",
        "num_queue_reqs",
        "requests_deferred",
        "sequences_waiting",
        "queue_size",
    ),
    "work_done": ("generation_tokens_total", "prompt_tokens_total", "tokens_predicted_total"),
    "cache_hits": ("prefix_cache_hits_total", "cached_tokens_total", "prompt_tokens_cached_total"),
}
_ROLE_OF = {name: role for role, names in _METRICS.items() for name in names}
# A page holds thousands of samples, and only these few are worth the parser's time.
_SAMPLE = re.compile(rf"^[a-z]+[:_]({'|'.join(_ROLE_OF)})[{{ ].{{1,4096}}$", re.MULTILINE)


@dataclass(frozen=True)
class Load:
    kv_usage: float | None = None
    running: float | None = None
    waiting: float | None = None
    work_done: float | None = None
    cache_hits: float | None = None

    def advanced_since(self, earlier: "Load") -> bool:
        return (
            None not in (self.work_done, earlier.work_done) and self.work_done != earlier.work_done
        )

    def __str__(self) -> str:
        facts = [f"KV cache {self.kv_usage:.0%} used"] if self.kv_usage is not None else []
        facts += [f"{self.running:g} running"] if self.running is not None else []
        facts += [f"{self.waiting:g} waiting"] if self.waiting is not None else []
        return ", ".join(facts)


class Gauge:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._absent: set[str] = set()

    def read(self) -> Load | None:
        """None if the server has neither route, or does not answer."""
        values = self._metrics()
        if slots := self._slots():
            # llama.cpp's counters move only when a request ends; its slots move with each token.
            values["running"] = slots["running"]
            values["work_done"] = values.get("work_done", 0) + slots["work_done"]
        used, blocks = values.pop("blocks_used", 0), values.pop("blocks", 0)
        if blocks:
            values["kv_usage"] = used / blocks
        return Load(**values) if values else None

    def _page(self, route: str) -> bytes:
        if route in self._absent:
            return b""
        exchange = self._client.fetch(route, seconds=_SECONDS)
        if exchange.status in (401, 403, 404, 405, 501):
            self._absent.add(route)
        return exchange.raw if exchange.answered else b""

    def _metrics(self) -> dict[str, float]:
        from prometheus_client.parser import text_string_to_metric_families

        values: dict[str, float] = {}
        samples = _SAMPLE.finditer(self._page("/metrics").decode(errors="replace"))
        for sample in islice(samples, _MAX_SAMPLES):
            role = _ROLE_OF[sample[1]]
            try:
                (family,) = text_string_to_metric_families(sample[0])
                value = float(family.samples[0].value)
            except (ValueError, IndexError, OverflowError):
                continue
            if math.isfinite(value):
                known = values.get(role, 0)
                values[role] = max(known, value) if role == "kv_usage" else known + value
        return values

    def _slots(self) -> dict[str, float]:
        try:
            slots = parse_json(self._page("/slots"))
        except ValueError:
            return {}
        known = [
            slot
            for slot in (slots if isinstance(slots, list) else ())
            if isinstance(slot, dict) and isinstance(slot.get("is_processing"), bool)
        ]
        if not known:
            return {}
        busy = [slot for slot in known if slot["is_processing"]]
        return {"running": len(busy), "work_done": sum(map(_decoded, busy))}


def _decoded(slot: dict[str, object]) -> int:
    match slot.get("next_token"):
        case {"n_decoded": int(count)} | [{"n_decoded": int(count)}, *_]:
            return count % 2**32
    return 0
