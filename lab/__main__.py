"""`python -m lab install|serve SERVER`. Unknown options go to the server."""

import argparse
import os
import socket
import sys

from lab.models import DEFAULT_MODEL
from lab.servers import SERVERS
from lab.toolbox import LabError, UnavailableError

EXIT_UNAVAILABLE = 77


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m lab", description=__doc__, allow_abbrev=False)
    parser.add_argument("action", choices=["install", "serve"])
    parser.add_argument("server", choices=list(SERVERS))
    parser.add_argument("--model", default=DEFAULT_MODEL, help="a model under HuggingFaceTB/")
    parser.add_argument("--port", type=int, default=8000)
    options, server_options = parser.parse_known_args()
    serving = options.action == "serve"
    try:
        start = SERVERS[options.server](options.model, options.port if serving else _free_port())
    except LabError as error:
        print(f"lab: cannot install {options.server}: {error}", file=sys.stderr)
        return EXIT_UNAVAILABLE if isinstance(error, UnavailableError) else 1
    if serving:
        if start.folder:
            os.chdir(start.folder)
        words = [*map(str, start.command), *server_options]
        os.execve(words[0], words, os.environ | start.environment)
    return 0


if __name__ == "__main__":
    sys.exit(main())
