from pathlib import Path

from vlm_conform.results.model import Results
from vlm_conform.runner.attempt import Bench


def record_requests(bench: Bench) -> None: ...


def attach_reproductions(results: Results, folder: Path) -> None: ...
