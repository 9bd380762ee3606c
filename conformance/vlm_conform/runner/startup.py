"""Waits for a model that is still loading behind a server that already answers."""

from vlm_conform.errors import UnjudgedError
from vlm_conform.judge.phrases import means
from vlm_conform.runner.state import RunState
from vlm_conform.servers.identify import STARTING, wait_for_chat
from vlm_conform.settings import Settings
from vlm_conform.transport.client import Client
from vlm_conform.transport.exchange import Exchange

# A large model may have to be downloaded and compiled first. --wait overrides it.
LAUNCH_SECONDS = 900.0


def startup_seconds(settings: Settings) -> float:
    if settings.wait is not None:
        return settings.wait
    return LAUNCH_SECONDS if settings.launch else 0


def came_up_since(
    exchange: Exchange, client: Client, model: str, settings: Settings, state: RunState
) -> bool:
    """Whether a request, sent before chat had ever answered, was early and can now go again."""
    if exchange.status not in STARTING or means(exchange.reply.error, "crash"):
        if exchange.status is not None:
            state.put("chat-up", True)
        return False
    if state.has("never-up"):
        return False

    def check() -> None:
        if ended := state.get("server-ended", str):
            raise UnjudgedError(f"the command {ended} before it answered", place="--launch")
        if state.halted() or not state.folder.exists():
            raise UnjudgedError("the run ended")

    try:
        wait_for_chat(client, model, startup_seconds(settings), check)
    except UnjudgedError as error:
        state.put("never-up", str(error))
        return False
    state.put("loads-late", True)
    state.put("chat-up", True)
    return True
