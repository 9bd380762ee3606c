"""The routes that describe the server."""

from vlm_conform.simulator.job import Json
from vlm_conform.simulator.machine import Machine

_COUNTERS = ("prompt_tokens_total", "generation_tokens_total", "prefix_cache_hits_total")
# Where each family of servers tells its version, by the `owned_by` that it reports.
_VERSION_ROUTES = {"vllm": "/version", "sglang": "/server_info", "library": "/api/version"}


def page(machine: Machine, route: str) -> Json | str | None:
    setup = machine.options
    if route == "/health":
        return {"status": "ok"}
    if route == "/v1/models":
        facts: Json = {"object": "model", "owned_by": setup.owned_by, "created": 0}
        facts["max_model_len"] = setup.context_length
        return {"object": "list", "data": [{"id": name, **facts} for name in setup.models]}
    if route == "/props":
        props = {"media_marker": setup.media_marker, "modalities": {"vision": not setup.text_only}}
        # Clients know llama.cpp by these two, and the simulator poses as it only on request.
        telltales = {
            "build_info": setup.version,
            "default_generation_settings": {"n_ctx": setup.context_length},
        }
        return {**props, **telltales} if setup.owned_by == "llamacpp" else props
    if route == "/metrics" and setup.metrics:
        return _metrics(machine)
    if route == _VERSION_ROUTES.get(setup.owned_by) and setup.version:
        return {"version": setup.version}
    return None


def _metrics(machine: Machine) -> str:
    with machine.lock:
        values: dict[str, float] = {name: machine.counters[name] for name in _COUNTERS}
        values |= {
            "kv_cache_usage_perc": machine.kv_usage,
            "num_requests_running": len(machine.slots),
            "num_requests_waiting": 0,
        }
    return "".join(f"simulator:{name} {value}\n" for name, value in values.items())
