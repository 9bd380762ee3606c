"""Every developer task. `nox -l` lists them; plain `nox` runs lint, types and tests."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

import nox

nox.options.sessions = ["lint", "types", "tests"]

LAB_UNAVAILABLE = 77
LAB_MODEL = "SmolVLM-256M-Instruct"


def _python(session: nox.Session, *arguments: str) -> None:
    """Tasks use the environment that runs nox: `pip install -e '.[dev]'` has made it ready."""
    session.run(sys.executable, *arguments)


@nox.session(python=False)
def lint(session: nox.Session) -> None:
    """Check style, formatting and the direction of imports."""
    _python(session, "-m", "ruff", "check", ".")
    _python(session, "-m", "ruff", "format", "--check", ".")
    session.run(str(Path(sys.executable).with_name("lint-imports")))


@nox.session(python=False)
def types(session: nox.Session) -> None:
    """Run strict mypy on the source."""
    _python(session, "-m", "mypy")


@nox.session(python=False)
def tests(session: nox.Session) -> None:
    """Run the tests. Arguments after `--` go to pytest."""
    _python(session, "-m", "pytest", *(session.posargs or ["-n", "3"]))


@nox.session(python=False)
def live(session: nox.Session) -> None:
    """Install, start and test a real server: nox -s live [-- SERVER [vlm-conform options]]."""
    server, *options = session.posargs or ["vllm"]
    lab = [sys.executable, "-m", "lab"]
    model = ["--model", os.environ.get("VLM_CONFORM_LAB_MODEL") or LAB_MODEL]
    installed = subprocess.run([*lab, "install", server, *model], check=False).returncode
    if installed == LAB_UNAVAILABLE:
        session.skip(
            f"\n{'!' * 78}\nNO REAL SERVER WAS TESTED: this machine cannot have "
            f"{server}.\n{'!' * 78}"
        )
    if installed:
        session.error(f"{server} could not be installed; the cause is above")
    _python(
        session,
        *("-m", "vlm_conform", "--endpoint", "http://127.0.0.1:{port}"),
        *("--launch", shlex.join([*lab, "serve", server, *model]) + " --port {port}"),
        # Transformers does not list the model that it was started with.
        *(model if server.startswith("transformers") else []),
        *("--suite", "smoke", "--report-dir", f"reports/{server}", *options),
    )


@nox.session(python=False)
def publish(session: nox.Session) -> None:
    """Redraw the matrix of real servers: nox -s publish [-- NAME=RESULTS ...]."""
    _python(session, "-m", "lab.publish", *session.posargs)


@nox.session(python=False)
def bench(session: nox.Session) -> None:
    """Measure speed and memory against their targets: nox -s bench [-- ROW ...]."""
    _python(session, "benchmarks/speed.py", *session.posargs)


@nox.session(python=False)
def generate(session: nox.Session) -> None:
    """Rewrite the JSON Schemas and the catalogue's page, after a change to cases or their types."""
    _python(session, "schemas/generate.py")
