from vlm_conform.results.model import CaseResult, Diagnosis
from vlm_conform.runner.attempt import Bench


def investigate(bench: Bench, result: CaseResult) -> Diagnosis | None:
    return None
