"""Starts a server from the user's command, and leaves none of its processes behind."""

import os
import secrets
import socket
import subprocess
from contextlib import suppress
from pathlib import Path

import psutil

_TERM_SECONDS = 8
_STOP_COMMAND_SECONDS = 60
# Inherited by all that the command starts, even by what leaves its process group and its parent.
_TAG = "VLM_CONFORM_LAUNCHED"


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


class Launcher:
    def __init__(self, command: str, stop_command: str | None, log: Path) -> None:
        self._command = command
        self._stop_command = stop_command
        self._log = log
        self._environment = dict(os.environ)
        self._tag = secrets.token_hex(8)
        self._process: subprocess.Popen[bytes] | None = None
        self.port = 0

    def start(self) -> None:
        self.port = free_port()
        self._process = self._shell(self._command)

    def failure(self) -> str | None:
        """How the command ended, if it has. One that detaches, like `docker run -d`, has not
        failed."""
        code = self._process.poll() if self._process else None
        if code is None or (code == 0 and (self._stop_command or self._processes())):
            return None
        return f"was killed by signal {-code}" if code < 0 else f"exited with code {code}"

    def stop(self) -> None:
        if self._process is None:
            return
        if self._stop_command:
            with suppress(subprocess.TimeoutExpired):
                self._shell(self._stop_command).wait(_STOP_COMMAND_SECONDS)
        for process in (processes := self._processes()):
            with suppress(psutil.Error):
                process.terminate()
                process.resume()
        psutil.wait_procs(processes, _TERM_SECONDS)
        for process in (survivors := {*processes, *self._processes()}):
            with suppress(psutil.Error):
                process.kill()
        psutil.wait_procs(survivors, 2)
        self._process.wait()
        self._process = None

    def _shell(self, command: str) -> subprocess.Popen[bytes]:
        with self._log.open("ab") as log:
            return subprocess.Popen(
                command.replace("{port}", str(self.port)),
                shell=True,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=subprocess.STDOUT,
                env={"PYTHONUNBUFFERED": "1", **self._environment, _TAG: self._tag},
                start_new_session=True,
            )

    def _processes(self) -> list[psutil.Process]:
        session = self._process.pid if self._process else None
        ours = set()
        for process in psutil.process_iter():
            with suppress(psutil.Error, OSError):
                if os.getsid(process.pid) == session or process.environ().get(_TAG) == self._tag:
                    ours |= {process, *process.children(recursive=True)}
        return [process for process in ours if _is_alive(process)]


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False
