"""The page of one run."""

from collections import Counter, defaultdict

from vlm_conform.reports.causes import by_reason, failure_causes, needs_attention
from vlm_conform.reports.html.detail import BARE, BRIEF, FULL, REDUCED, WORDS_ONLY
from vlm_conform.reports.html.document import render
from vlm_conform.reports.labels import STANDINGS, gate_state, tally
from vlm_conform.results.model import CaseResult, Results
from vlm_conform.text import counted
from vlm_conform.vocabulary import Verdict


def run_page(results: Results) -> str:
    cases = results.cases
    families: defaultdict[str, Counter[str]] = defaultdict(Counter)
    others: defaultdict[str, list[CaseResult]] = defaultdict(list)
    for case in cases:
        families[case.family][case.verdict] += 1
        if not needs_attention(case):
            others[case.verdict].append(case)
    standings = {name: [case for case in cases if case.baseline == name] for name in STANDINGS}
    return render(
        "run",
        (FULL, REDUCED, BRIEF, WORDS_ONLY, BARE),
        len(cases),
        results=results,
        state=gate_state(results),
        advice=_advice(results),
        counts=Counter(case.verdict for case in cases),
        families=dict(sorted(families.items())),
        causes=failure_causes(cases),
        blocked=by_reason(others[Verdict.BLOCKED]),
        others=others,
        standings={name: found for name, found in standings.items() if found},
        ids={case.id for case in cases},
    )


def _advice(results: Results) -> str:
    """Whether this build can ship, and what that answer leaves out."""
    state = gate_state(results)
    if state not in ("passed", "failed"):
        return "This run does not show whether the build can ship."
    sentences = ["Not ready to ship." if state == "failed" else "Nothing found stops a release."]
    excused = sum(case.verdict is Verdict.FAIL and not case.gates for case in results.cases)
    if excused:
        noun = "failure" if state == "passed" else "more failure"
        sentences.append(f"{counted(excused, noun)} {'does' if excused == 1 else 'do'} not gate.")
    unjudged: dict[str, int] = {
        verdict: results.count(verdict) for verdict in (Verdict.INCONCLUSIVE, Verdict.BLOCKED)
    }
    if total := sum(unjudged.values()):
        sentences.append(f"{counted(total, 'case')} could not be judged ({tally(unjudged)}).")
    return " ".join(sentences)
