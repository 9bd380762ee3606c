"""Finds garbage in an answer, from its text alone. `docs/detectors.md` gives the rules."""

from vlm_conform.judge.garbage.finding import Garbage, Pattern

__all__ = ["Garbage", "Pattern", "find_garbage"]


def find_garbage(text: str, *, prompt: str = "", cautious: bool = False) -> list[Garbage]:
    """The garbage in `text`, in order; an empty list if it is healthy.

    What `prompt` itself quotes, such as a special token, may be repeated in the answer.
    `cautious` wants stronger signs of a soup of words, for a use in which a false alarm is dear.
    """
    # The detectors compile their patterns on import, which commands that judge nothing are spared.
    from vlm_conform.judge.garbage.detectors import detect

    return detect(text, prompt, cautious=cautious)
