"""The cache experiment, on servers that make it hard."""

import pytest

from vlm_conform.simulator import DEFECTS
from vlm_conform.simulator.engine import Engine
from vlm_conform.simulator.job import HttpError


class RefusesUnknownFields(Engine):
    def prefill(self, prompt):
        if "cache_prompt" in self.job.options:
            raise HttpError(400, "Extra inputs are not permitted: cache_prompt")
        return super().prefill(prompt)


class CutsLongPrompts(Engine):
    """The same words as the cache fault, from a context that is too short."""

    def prefill(self, prompt):
        if len(self.job.text) > 1000:
            raise HttpError(
                400, "Attempted to assign 1 x 2509 = 2509 image tokens to 0 placeholders"
            )
        return super().prefill(prompt)


@pytest.fixture(autouse=True)
def _more_defects(monkeypatch):
    monkeypatch.setitem(DEFECTS, "refuses-unknown-fields", RefusesUnknownFields)
    monkeypatch.setitem(DEFECTS, "cuts-long-prompts", CutsLongPrompts)


def diagnosis_of(results, case_id):
    return next(case.diagnosis for case in results.cases if case.id == case_id)


def test_new_text_stands_in_for_fields_that_the_server_refuses(simulator, conform):
    server = simulator("stale-cache", "refuses-unknown-fields")

    diagnosis = diagnosis_of(conform(server.url, keyword="calibration"), "calibration/plain-card")

    assert (diagnosis.signature, diagnosis.confirmed) == ("stale-cache", True)
    assert "cache_salt" not in diagnosis.experiment


def test_a_short_context_is_told_from_a_cache_fault(simulator, conform):
    results = conform(simulator("cuts-long-prompts").url, keyword="cache/long-prefix")

    diagnosis = diagnosis_of(results, "cache/long-prefix")

    assert (diagnosis.signature, diagnosis.confirmed) == ("context-too-short", True)
