"""The lab's cache folder, and the installers that fill it."""

import os
import platform
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

CACHE = Path(os.environ.get("VLM_CONFORM_LAB", Path.home() / ".cache" / "vlm-conform-lab"))


class LabError(Exception):
    """Something that the lab needs is missing or broken."""


class UnavailableError(LabError):
    """This machine cannot have the server: another architecture, or a refused download."""


def require_linux_x86() -> None:
    if (sys.platform, platform.machine()) != ("linux", "x86_64"):
        raise UnavailableError(
            f"the CPU builds need Linux on x86-64; this is {sys.platform} on {platform.machine()}"
        )


def run(*command: str | Path, error: type[LabError] = LabError) -> None:
    words = [str(word) for word in command]
    print("lab:", " ".join(words)[:200], file=sys.stderr, flush=True)
    try:
        done = subprocess.run(words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False)
    except OSError as cause:
        raise LabError(f"{words[0]} cannot be run ({cause.strerror}); install it first") from cause
    if done.returncode:
        tail = done.stdout.decode(errors="replace")[-3000:]
        raise error(f"{Path(words[0]).name} exited with {done.returncode}:\n{tail}")


def download(*command: str | Path) -> None:
    run(*command, error=UnavailableError)


def cached(name: str, build: Callable[[Path], None]) -> Path:
    """Build a folder once. The stamp comes last, so a broken build is never reused."""
    folder = CACHE / name
    stamp = folder / ".complete"
    if not stamp.exists():
        shutil.rmtree(folder, ignore_errors=True)
        folder.parent.mkdir(parents=True, exist_ok=True)
        build(folder)
        stamp.touch()
    return folder


def conda_create(folder: Path, *packages: str) -> None:
    require_linux_x86()
    tool = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
    if tool is None:
        raise LabError("micromamba, mamba or conda is missing; install one and put it on PATH")
    download(
        tool, "create", "-y", "-p", folder, "--override-channels", "-c", "conda-forge", *packages
    )


def pip_install(environment: Path, *arguments: str | Path) -> None:
    download(environment / "bin" / "python", "-m", "pip", "install", *arguments)
