"""The words and signs that the reports share. All of it is plain text, for the caller to escape."""

from collections.abc import Mapping

from vlm_conform.results.model import CaseResult, Results
from vlm_conform.text import counted
from vlm_conform.vocabulary import ExitCode, Kind, Verdict

NOT_RUN = "not run"
# Each outcome has its own shape, so that none depends on colour.
SIGNS: dict[str, str] = {
    Verdict.PASS: "✓",
    Verdict.FAIL: "✗",
    Verdict.UNSUPPORTED: "∅",
    Verdict.INCONCLUSIVE: "?",
    Verdict.BLOCKED: "■",
    NOT_RUN: "–",
}
MEANINGS: dict[str, str] = {
    Verdict.PASS: "Checked, and right.",
    Verdict.FAIL: "The server is at fault.",
    Verdict.UNSUPPORTED: "The server cleanly declined an optional feature, or lacks the route.",
    Verdict.INCONCLUSIVE: "The model may be the cause, so the case proves nothing.",
    Verdict.BLOCKED: "Not judged: what it needs failed, or the server was down.",
    NOT_RUN: "Outside this run's selection.",
}
KIND_TITLES = {
    Kind.CRASH: "The server crashes",
    Kind.STALL: "The server stalls",
    Kind.WRONG_IMAGE: "Answers describe another image",
    Kind.GARBAGE: "Answers hold garbage",
    Kind.LEAK: "Slots or KV cache are not released",
    Kind.HTTP_ERROR: "Requests end in an HTTP error",
    Kind.MISREAD: "Answers miss what was sent",
    Kind.PROTOCOL: "Replies break the protocol",
    Kind.ACCEPTED_BAD_INPUT: "Bad input is accepted",
    Kind.NONDETERMINISM: "The same request gets different answers",
}
STANDINGS = {
    "new": "new failure",
    "changed": "fails differently",
    "expired": "excuse expired",
    "lost": "no longer passes",
    "fixed": "fixed",
    "known": "known failure",
}
_GATE_STATES: dict[int, str] = {
    ExitCode.PASSED: "passed",
    ExitCode.FAILED: "failed",
    ExitCode.INTERRUPTED: "interrupted",
}


def gate_state(results: Results) -> str:
    return _GATE_STATES.get(results.gate.exit_code, "not judged")


def server_name(results: Results) -> str:
    name = results.server.name
    if name == "unknown":
        return "simulated server" if results.simulated else "unidentified server"
    return f"{name} (simulated)" if results.simulated else name


def selection(results: Results) -> str:
    """Which cases were asked for."""
    chosen = results.selection
    parts = [f"{chosen.suite} suite"]
    if chosen.keyword:
        parts.append(f"only -k '{chosen.keyword}'")
    if chosen.shard:
        parts.append(f"shard {chosen.shard[0]} of {chosen.shard[1]}")
    if chosen.destructive:
        parts.append("with destructive cases")
    elif chosen.left_out:
        parts.append(f"{counted(chosen.left_out, 'destructive case')} left out")
    if results.interrupted or results.stopped:
        parts.append("ended early")
    return ", ".join(parts)


def tally(counts: Mapping[str, int]) -> str:
    """Such as `12 pass, 1 fail`."""
    return ", ".join(f"{counts[outcome]} {outcome}" for outcome in SIGNS if counts.get(outcome))


def headline(case: CaseResult) -> str:
    """The one line that explains a verdict; empty for a plain pass."""
    if case.verdict is Verdict.FAIL and case.findings:
        return f"{case.findings[0].kind}: {case.findings[0].message}"
    return case.reason or case.baseline_note or STANDINGS.get(case.baseline or "", "")
