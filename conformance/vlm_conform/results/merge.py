"""Joins the shards of a run into the results that one run would have had."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from vlm_conform.errors import InputError
from vlm_conform.results.model import CaseResult, Gate, Results, Selection
from vlm_conform.results.storage import RESULTS_FILE, load_results, results_file
from vlm_conform.text import excerpt, shorten
from vlm_conform.vocabulary import Verdict

# Of a prerequisite that ran in several shards, the outcome that proves the most is kept.
_PRECEDENCE = (
    Verdict.FAIL,
    Verdict.PASS,
    Verdict.UNSUPPORTED,
    Verdict.INCONCLUSIVE,
    Verdict.BLOCKED,
)
_MUST_AGREE: dict[str, Callable[[Results], object]] = {
    "number of shards": lambda results: results.selection.shard and results.selection.shard[1],
    "catalogue": lambda results: results.selection.catalogue,
    "--suite": lambda results: results.selection.suite,
    "-k": lambda results: results.selection.keyword,
    "--destructive": lambda results: results.selection.destructive,
    "model": lambda results: results.server.model,
}
_LISTED_SHARDS = 20


@dataclass(frozen=True)
class Shard:
    file: Path
    index: int
    count: int
    results: Results


def load_shards(paths: Sequence[Path], size_of: Callable[[Selection], int | None]) -> list[Shard]:
    """Every shard of one run, in order. `size_of` counts the cases of a selection, if it can."""
    # A shard that was dealt no case leaves a folder without results.
    bare = [path for path in paths if path.is_dir() and not (path / RESULTS_FILE).exists()]
    shards = [_load(path) for path in paths if path not in bare] or [_load(bare[0])]
    first, seen = shards[0], dict[int, Shard]()
    for shard in shards:
        _check_agreement(shard, first)
        if (earlier := seen.setdefault(shard.index, shard)) is not shard:
            raise InputError(
                f"shard {shard.index}/{shard.count} is given twice (first as {earlier.file})",
                place=str(shard.file),
            )
    if len(seen) < first.count:
        # Cases are dealt in turn, so the shards past the last case are the empty ones.
        last = min(first.count, size_of(first.results.selection) or first.count)
        indices = range(1, min(last, len(seen) + _LISTED_SHARDS) + 1)
        if missing := [f"{index}/{first.count}" for index in indices if index not in seen]:
            hint = f"No {RESULTS_FILE} is in {shorten(', '.join(map(str, bare)), 400)}."
            problem = "shard {} is missing" if len(missing) == 1 else "shards {} are missing"
            raise InputError(problem.format(", ".join(missing)), hint=hint if bare else "")
    return [seen[index] for index in sorted(seen)]


def merge(shards: Sequence[Shard], order: Sequence[str]) -> tuple[Results, dict[str, Shard]]:
    """The whole, with its gate still to decide, and the shard from which each case comes."""
    runs, first = [shard.results for shard in shards], shards[0].results
    copies: defaultdict[str, list[tuple[CaseResult, Shard]]] = defaultdict(list)
    for shard in shards:
        for case in shard.results.cases:
            copies[case.id].append((case, shard))
    positions = {name: position for position, name in enumerate(order)}
    cases, origins = [], {}
    for name in sorted(copies, key=lambda name: positions.get(name, len(positions))):
        case, origins[name] = _joined(copies[name], first.seed)
        cases.append(case)
    stops = (f"in shard {s.index}, {s.results.stopped}" for s in shards if s.results.stopped)
    whole = replace(
        first,
        started=min(run.started for run in runs),
        seconds=max(run.seconds for run in runs),
        simulated=any(run.simulated for run in runs),
        interrupted=any(run.interrupted for run in runs),
        stopped=next(stops, None),
        selection=replace(first.selection, shard=None),
        requests=sum(run.requests for run in runs),
        notes=list(_notes(shards)),
        gate=Gate(
            strict=any(run.gate.strict for run in runs),
            expect_cache=any(run.gate.expect_cache for run in runs),
        ),
        cases=cases,
    )
    return whole, origins


def _load(path: Path) -> Shard:
    file = results_file(path)
    results = load_results(file)
    shard = results.selection.shard
    if shard is None or not 1 <= shard[0] <= shard[1]:
        raise InputError("is not the result of a run with --shard", place=str(file))
    return Shard(file, *shard, results)


def _check_agreement(shard: Shard, first: Shard) -> None:
    for name, value_of in _MUST_AGREE.items():
        own, other = value_of(shard.results), value_of(first.results)
        if own != other:
            raise InputError(
                f"its {name} differs: '{excerpt(str(own))}' here, and "
                f"'{excerpt(str(other))}' in {first.file}",
                place=str(shard.file),
                hint="All shards must run the same release, options and model.",
            )


def _joined(copies: list[tuple[CaseResult, Shard]], seed: int) -> tuple[CaseResult, Shard]:
    case, shard = min(copies, key=lambda copy: _PRECEDENCE.index(copy[0].verdict))
    case = replace(case, findings=list(case.findings), notes=list(case.notes))
    for other, other_shard in copies:
        if other.verdict is not case.verdict:
            case.notes.append(f"In shard {other_shard.index}, its verdict was {other.verdict}.")
            case.flaky |= other.verdict is Verdict.PASS
        else:
            kinds = {finding.kind for finding in case.findings}
            case.findings += [finding for finding in other.findings if finding.kind not in kinds]
    if case.findings and shard.results.seed != seed:
        case.notes.append(f"Its shard ran with the seed {shard.results.seed}.")
    return case, shard


def _notes(shards: Sequence[Shard]) -> Iterator[str]:
    runs = [shard.results for shard in shards]
    yield f"Merged from the {shards[0].count} shards of a run."
    differences = {
        "seeds": [str(run.seed) for run in runs],
        "servers": [excerpt(run.server.name) for run in runs],
    }
    for name, values in differences.items():
        if len(set(values)) > 1:
            yield f"The shards had different {name}: {', '.join(values)}."
    for shard in shards:
        yield from (f"Shard {shard.index}: {note}" for note in shard.results.notes)
