from vlm_conform.results.model import CaseResult


def diagnose_the_rest(cases: list[CaseResult]) -> None: ...
