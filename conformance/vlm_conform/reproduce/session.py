"""A connection to one server, for commands that run no catalogue."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from vlm_conform.catalog.images import ImageSpec
from vlm_conform.catalog.model import CaseFile, Step
from vlm_conform.catalog.script import case_of
from vlm_conform.judge.assessment import Finding
from vlm_conform.media.shelf import MediaServer
from vlm_conform.runner.attempt import Bench
from vlm_conform.runner.facts import Connection
from vlm_conform.runner.health import check_health
from vlm_conform.runner.line import Line, connect
from vlm_conform.runner.state import RunState
from vlm_conform.runner.supervisor import Supervisor, request_restart
from vlm_conform.settings import Settings
from vlm_conform.signals import ignore_termination, interrupt_on_termination

PLAIN_CARD = case_of(
    CaseFile(id="health/plain-card", images={"a": ImageSpec(card="auto")}, steps=(Step(read="a"),))
)


class Session:
    def __init__(self, settings: Settings, state: RunState) -> None:
        self._settings = settings
        self._state = state
        self.line = self._connect()
        self.lost: str | None = None
        """Why nothing more can be sent, once that is so."""

    def check_up(self, bench: Bench) -> Finding | None:
        """What is wrong with the server, if anything. A launched one is then restarted."""
        checkup = check_health(bench)
        if checkup.usable:
            return checkup.harm
        if not self._settings.launch:
            self.lost = "the server stopped working; with --launch it would be restarted"
        elif problem := request_restart(self._state):
            self.lost = f"the server stopped working, and {problem}"
        else:
            abilities = self.line.abilities
            self.line.client.close()
            self.line = self._connect()
            self.line.abilities = abilities
        return checkup.harm

    def _connect(self) -> Line:
        connection = self._state.get("connection", Connection)
        assert connection is not None
        return Line(self._settings, self._state, connection)


@contextmanager
def open_session(settings: Settings, *, serve_media: bool) -> Iterator[Session]:
    connect(settings).close()
    with ExitStack() as cleanup:
        cleanup.callback(interrupt_on_termination())
        state = RunState(Path(tempfile.mkdtemp(prefix="vlm-conform-")))
        cleanup.callback(shutil.rmtree, state.folder, ignore_errors=True)
        media_url = ""
        if serve_media:
            server = MediaServer(state.folder / "media", settings.media_bind, settings.media_url)
            cleanup.callback(server.close)
            media_url = server.url
        supervisor = Supervisor(settings, state, media_url)
        cleanup.callback(supervisor.close)
        cleanup.callback(ignore_termination)
        supervisor.open()
        session = Session(settings, state)
        cleanup.callback(lambda: session.line.client.close())
        yield session
