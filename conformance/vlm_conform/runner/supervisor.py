"""Connects a run to its server. With `--launch`, starts it, and restarts it when a worker asks."""

import threading
import time
from contextlib import closing
from pathlib import Path

from vlm_conform.errors import ConformError, UnjudgedError
from vlm_conform.runner.facts import Connection
from vlm_conform.runner.line import connect
from vlm_conform.runner.startup import startup_seconds
from vlm_conform.runner.state import RunState
from vlm_conform.servers.identify import (
    choose_model,
    identify,
    unreachable,
    wait_for_chat,
    wait_until_up,
)
from vlm_conform.servers.log import ServerLog
from vlm_conform.settings import Settings

MAX_RESTARTS = 25
_POLL_SECONDS = 0.05


def request_restart(state: RunState) -> str | None:
    """Called by a worker. None once the server is back; otherwise what went wrong."""
    state.remove("restarted")
    state.put("restart", True)
    while (problem := state.get("restarted", str)) is None:
        if state.halted() or not state.folder.exists():
            return "the run ended"
        time.sleep(_POLL_SECONDS)
    return problem or None


class Supervisor:
    def __init__(self, settings: Settings, state: RunState, media_url: str) -> None:
        self._settings = settings
        self._state = state
        self._media_url = media_url
        self._closing = threading.Event()
        self._watcher = threading.Thread(target=self._watch, daemon=True)
        self._launcher = None
        self._log = Path(settings.server_log) if settings.server_log else None
        self._output = state.folder / "server.log"
        if settings.launch:
            from vlm_conform.servers.launch import Launcher

            self._launcher = Launcher(settings.launch, settings.stop, self._output)
            self._log = self._log or self._output
        self.restarts = 0

    def open(self) -> None:
        self._bring_up()
        if self._launcher:
            self._watcher.start()

    def close(self) -> None:
        self._closing.set()
        if self._watcher.is_alive():
            self._watcher.join()
        if self._launcher:
            self._launcher.stop()

    def _bring_up(self) -> None:
        settings, launcher = self._settings, self._launcher
        if launcher:
            self._refuse_a_taken_port()
            launcher.start()
        port = launcher.port if launcher else 0
        client = connect(settings, port)
        output = ServerLog(self._output, client.redact)

        def check() -> None:
            if self._closing.is_set():
                raise UnjudgedError("the run ended")
            if launcher and (ended := launcher.failure()):
                tail = "\n".join(output.since(0)) or "(it printed nothing)"
                raise UnjudgedError(
                    f"the command {ended} before it answered",
                    place="--launch",
                    hint=f"Its log ends:\n{tail}",
                )

        wait = startup_seconds(settings)
        models = wait_until_up(client, wait, check)
        # A gateway may keep its list of models private; the first request will tell.
        private = settings.model and models.status not in (None, 401, 502, 503)
        if not private and (error := unreachable(client, models, wait)):
            error.hint = "Its log ends:\n" + "\n".join(output.since(0)) if launcher else error.hint
            raise error
        profile = identify(client, models, choose_model(client, models, settings.model))
        if self.restarts and (self._state.has("loads-late") or not models.answered):
            wait_for_chat(client, profile.model, wait, check)
        client.close()
        log = str(self._log) if self._log else None
        connection = Connection(
            profile=profile, port=port, generation=self.restarts, media_url=self._media_url, log=log
        )
        self._state.put("connection", connection)

    def _refuse_a_taken_port(self) -> None:
        """Otherwise the run would test whatever is there, and not what the command starts."""
        if "{port}" in self._settings.endpoint or self.restarts:
            return
        with closing(connect(self._settings)) as client:
            is_taken = client.fetch("/v1/models").status == 200
        if is_taken:
            hint = "Stop that server, or put {port} in both the command and the endpoint."
            raise UnjudgedError(
                "a server already answers at the endpoint", place="--launch", hint=hint
            )

    def _watch(self) -> None:
        assert self._launcher is not None
        reported = None
        while not self._closing.wait(_POLL_SECONDS):
            if (ended := self._launcher.failure()) != reported:
                self._state.put("server-ended", ended or "")
                reported = ended
            if self._state.get("restart", bool):
                self._state.remove("restart")
                problem = self._restart()
                self._state.put("server-ended", "")
                reported = None
                self._state.put("restarted", problem)

    def _restart(self) -> str:
        assert self._launcher is not None
        if self.restarts >= MAX_RESTARTS:
            return f"it has been restarted {MAX_RESTARTS} times already"
        self.restarts += 1
        self._launcher.stop()
        try:
            self._bring_up()
        except ConformError as error:
            return f"it could not be restarted: {error.problem}"
        return ""
