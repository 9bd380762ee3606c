"""What gates in this run, given its settings."""

from vlm_conform.catalog.plan import Catalogue
from vlm_conform.results.gate import decide, fails_gate
from vlm_conform.results.model import CaseResult, Results
from vlm_conform.settings import Settings


class Policy:
    """Built before the first request, in every process."""

    def __init__(self, settings: Settings, catalogue: Catalogue) -> None:
        self._settings = settings

    def gates(self, result: CaseResult) -> bool:
        return fails_gate(result, strict=self._settings.strict)

    def would_be_lost(self, result: CaseResult) -> bool:
        return False

    def decide(self, results: Results) -> None:
        decide(results, strict=self._settings.strict, expect_cache=self._settings.expect_cache)

    def record(self, results: Results) -> None:
        """Runs once the reports are written."""
