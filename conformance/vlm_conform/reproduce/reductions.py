"""The ways in which a case can be made smaller. Each yields candidates, the boldest first."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from msgspec.structs import replace

from vlm_conform.catalog.model import Content, Expect, Part, Script, Step

T = TypeVar("T")

_REFERENCES = ("more_tokens_than", "same_tokens_as", "same_answer_as")
_PLAIN_STEP = Step()


def fewer_steps(script: Script) -> Iterator[Script]:
    """Leaves out halves, then quarters, down to single requests."""
    count = len(script.steps)
    for kept in _with_gaps(range(count)):
        if kept:
            yield _keeping(script, kept)
    if len(script.rounds) < count:
        yield Script(script.images, tuple((step,) for step in script.steps))


def fewer_demands(script: Script) -> Iterator[Script]:
    if depends_on_its_content(script):
        yield _each_step(script, _undemanding)


def depends_on_its_content(script: Script) -> bool:
    """A request that must be refused, or counted, or matched, fails by right once it is changed."""
    return any(step != _undemanding(step) for step in script.steps)


def plainer_steps(script: Script, *, keep_wording: bool) -> Iterator[Script]:
    """With `keep_wording`, a question stays, since a model cannot be expected to do without."""
    for position, step in enumerate(script.steps):
        for plainer in _plainer(step, keep_wording):
            if plainer != step:
                yield _replacing(script, position, plainer)


def _with_gaps(items: Sequence[T]) -> Iterator[tuple[T, ...]]:
    width = max(1, len(items) // 2)
    while width:
        for start in range(0, len(items), width):
            yield (*items[:start], *items[start + width :])
        width //= 2


def _each_step(script: Script, change: Callable[[Step], Step]) -> Script:
    return Script(script.images, tuple(tuple(map(change, steps)) for steps in script.rounds))


def _replacing(script: Script, position: int, new: Step) -> Script:
    positions = iter(range(len(script.steps)))
    return _each_step(script, lambda step: new if next(positions) == position else step)


def _keeping(script: Script, kept: Sequence[int]) -> Script:
    numbers = {old + 1: new + 1 for new, old in enumerate(kept)}
    rounds, number = [], 0
    for steps in script.rounds:
        survivors = []
        for step in steps:
            number += 1
            if number in numbers:
                references = {key: numbers.get(getattr(step.expect, key)) for key in _REFERENCES}
                survivors.append(
                    replace(
                        step,
                        follows=step.follows and numbers[number] > 1,
                        stop_at=numbers.get(step.stop_at or 0),
                        expect=replace(step.expect, **references),
                    )
                )
        rounds += [tuple(survivors)] if survivors else []
    return Script(script.images, tuple(rounds))


def _undemanding(step: Step) -> Step:
    expect = step.expect
    return replace(
        step,
        expect=Expect(
            outcome="either" if expect.outcome == "refusal" else expect.outcome,
            reads=expect.reads,
            finish=expect.finish,
            shape=expect.shape,
            garbage=expect.garbage,
        ),
    )


def _plainer(step: Step, keep_wording: bool) -> Iterator[Step]:
    for name in ("follows", "system", "messages", "client", "stop_at", "abandon_after", "stream"):
        yield replace(step, **{name: getattr(_PLAIN_STEP, name)})
    yield replace(step, expect=replace(step.expect, finish=None, shape="usable"))
    for messages in _with_gaps(step.messages):
        yield replace(step, messages=messages)
    # Without its cap, an answer that must end by length would not.
    if step.expect.finish is None:
        for options in _with_gaps(list(step.options.items())):
            yield replace(step, options=dict(options))
    user = step.user or ()
    for parts in _with_gaps(user):
        asks = any(isinstance(part, Part) and part.ask for part in parts)
        wording = _texts(parts) == _texts(user) and _questions(parts) == _questions(user)
        if asks or wording or (_texts(parts) and not keep_wording):
            yield _with_user(step, parts)
    yield replace(step, user=step.user and tuple(map(_plain_part, user)))


def _texts(parts: Content) -> list[str]:
    return [part for part in parts if isinstance(part, str)]


def _questions(parts: Content) -> list[str]:
    return [part.ask for part in parts if isinstance(part, Part) and part.ask]


def _with_user(step: Step, parts: Content) -> Step:
    if not parts:
        return step
    plainer = replace(step, user=parts)
    gone = _shown(step) - _shown(plainer)
    reads = tuple(name for name in step.expect.reads if name not in gone)
    return replace(plainer, expect=replace(step.expect, reads=reads))


def _shown(step: Step) -> set[str | None]:
    return {part.image or part.video for part in step.parts()}


def _plain_part(part: str | Part) -> str | Part:
    if isinstance(part, str):
        return part
    filler = max(1, part.filler // 2) if isinstance(part.filler, int) else part.filler
    return replace(part, detail=None, uuid=None, filler=filler)
