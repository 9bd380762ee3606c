"""Soup that shows in the words: text with no loop in it, and no grammar either."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from vlm_conform.judge.garbage.clashes import count_clashes
from vlm_conform.judge.garbage.finding import Garbage, quote
from vlm_conform.judge.garbage.layout import is_finished, windows
from vlm_conform.judge.garbage.lexicon import entries
from vlm_conform.judge.garbage.score import soup_score

# About 40 words: enough to judge, and little enough to find a late collapse.
WINDOW = 260
SHORTEST, _SHORTEST_ENDING = 30, 45
_FEWEST_ASCII, _FEWEST_PARTICLES = 8, 12
# Soup seldom ends by itself, so an ending that the token cap has cut needs the lowest score.
_SCORE_IF_CUT, _SCORE_IF_FINISHED, _SCORE_IF_LIKE_PROSE = 0.0, 0.8, 1.5
# A collapse lasts to the end. A long answer has many windows, each a chance to err.
_SCORE_ELSEWHERE, _LONG_ANSWER = 2.8, 3 * WINDOW

# The share of function words in prose lies between these.
_PROSE_FILLER, _DENSE_FILLER = 0.26, 0.72
# A window of prose has more different words than this, as a share of all.
_PROSE_DISTINCT = 0.6
# Prose has a full stop or a comma this often, but for a short stretch, and words no longer.
_WORDS_A_PAUSE, _UNBROKEN_WORDS, _LONGEST_WORDS = 30, 12, 9
_ONLY_FILLER, _ONLY_FILLER_WORDS, _FEWEST_FILLERS = 0.92, 22, 6
_FRAGMENTS, _FRAGMENT_SHARE = 3, 0.2
_CLAUSES, _CHARACTERS_A_CLAUSE = 3, 40
# A list names each thing once. Chance repeats.
_DISTINCT_SHARE = 0.75
# Encoded data has this share of different pairs of characters, unless it is long.
_VARIED_DATA, _SHORTEST_DATA, _LONG_DATA = 0.7, 24, 64

# Addresses, inline code and encoded data obey no grammar.
_VERBATIM = re.compile(r"https?://\S+|base64,\S+|(?<!\S)`[^`\n]+`")
_ENCODED = re.compile(
    rf"(?<![\w+/=-])(?=[^\s\d]*\d)(?!\S*[g-z][a-z]{{6}})[A-Za-z\d+/=_-]{{{_SHORTEST_DATA},}}"
)
# Hexadecimal, or whole bytes of bits.
_MACHINE_NUMBER = re.compile(r"(?i)(?=.*[a-fx])(?:0x)?[\da-f-]+|(?:[01]{8})+")
# The cap may leave the "a" of "animated".
_CUT_LETTERS = 3
_CUT_WORD = re.compile(rf" [a-z]{{1,{_CUT_LETTERS}}}\Z")
# A card's number in a sentence of another script gives the score nothing to go by.
_NOT_LATIN = re.compile(r"[^ -~]+|(?<=[^ -~])\d+")
_SPACELESS_TEXT = re.compile("[\u3040-\u30ff\u3400-\u9fff，。、 ]{18,}")
_SPACELESS_CLAUSE = re.compile(r"\w{4}[，。、]")
_SPACELESS_PAUSE = re.compile("[，。、 ]")
# Well-formed prose has none of these.
_LONG_NUMBER = re.compile(r"[0-9][0-9.]{15}")
_SUSPECT = re.compile(
    r"[A-Z!-/:-@\ufffd](?:(?<=[a-z]{3}[A-Z])|(?<= [,.;])|(?<=[!-/:-@]{6})|(?<=\ufffd)"
    r"|(?<= (?:the|and)[.,])|(?<= of[.,])|(?<= a[.,])|(?<=[a-z]-)\s"
    r"|(?<=[a-z]\.) ?[a-z]{2}|(?<= [\"'(]) |(?<= \()[\s)])"
)


def find_word_soup(
    text: str, spans: Iterable[tuple[int, int]], prompt: str, *, cautious: bool = False
) -> Iterator[Garbage]:
    body_end = len(text.rstrip())
    cautious = cautious or body_end > _LONG_ANSWER
    for left, right in passage_spans(text, spans):
        passage = text[left:right]
        limit = _score_needed(passage, is_last=right >= body_end, cautious=cautious)
        if limit is None or passage.strip() in prompt:
            continue
        if name := _name_soup(passage, limit):
            yield Garbage("soup", f"{name}: {quote(passage)}", left, right)


def _score_needed(passage: str, *, is_last: bool, cautious: bool) -> float | None:
    """None if the passage is not worth scoring."""
    is_cut, is_like_prose = is_last and not is_finished(passage), _is_plain_prose(passage)
    if is_like_prose and (cautious or not is_cut):
        return None
    if cautious or not is_last:
        return _SCORE_ELSEWHERE
    if is_like_prose:
        return _SCORE_IF_LIKE_PROSE
    return _SCORE_IF_CUT if is_cut else _SCORE_IF_FINISHED


def passage_spans(text: str, spans: Iterable[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    for start, end in spans:
        if end - start < SHORTEST:
            continue
        for span in [*windows(start, end, WINDOW), *_ending(text, start, end)]:
            yield _whole_words(text, span, start, end)


def to_be_scored(passage: str) -> str | None:
    """The passage with a bullet for whatever obeys no grammar; None if too little is left."""
    if "`" in passage or "://" in passage or "base64," in passage:
        passage = _VERBATIM.sub("•", passage)
    if max(map(len, passage.split()), default=0) >= _SHORTEST_DATA:
        passage = _ENCODED.sub(_hide_data, passage)
    if cut := _CUT_WORD.search(passage, max(0, len(passage) - _CUT_LETTERS - 1)):
        passage = passage[: cut.start()]
    is_plain = passage.isascii() and passage.isprintable()
    is_latin = is_plain or len(_NOT_LATIN.sub("", passage)) >= _FEWEST_ASCII
    return passage if is_latin and len(passage.strip()) >= SHORTEST else None


def _hide_data(found: re.Match[str]) -> str:
    """A key or a hash is varied throughout. A stuck model returns to the same few characters."""
    data = found[0]
    is_varied = len(set(pairwise(data))) > _VARIED_DATA * len(data)
    return "•" if is_varied or len(data) > _LONG_DATA or _MACHINE_NUMBER.fullmatch(data) else data


def _whole_words(text: str, span: tuple[int, int], start: int, end: int) -> tuple[int, int]:
    """Half an address looks like soup, so a window grows to the nearest spaces."""
    left, right = span
    space_before = text.rfind(" ", max(start, left - WINDOW // 2), left + 1)
    space_after = text.find(" ", right, min(end, right + WINDOW // 2))
    return (
        space_before if space_before >= 0 else max(start, left - WINDOW // 2),
        space_after if space_after >= 0 else min(end, right + WINDOW // 2),
    )


def _ending(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """A collapse just before the token cap is too short to outweigh a whole window."""
    earliest = max(start + SHORTEST, end - WINDOW // 2)
    if (stop := text.find(". ", earliest, max(0, end - _SHORTEST_ENDING))) >= 0:
        yield stop + 2, end
    elif end - start > WINDOW * 2 // 3:
        yield earliest, end


def _is_plain_prose(passage: str) -> bool:
    """The commonest case by far, told at a tenth of the cost of the full examination."""
    words = passage.lower().split()
    filler = sum(map(entries("function_words").__contains__, words))
    pauses = passage.count(".") + passage.count(", ")
    return (
        _PROSE_FILLER * len(words) < filler < _DENSE_FILLER * len(words)
        and len(words) <= _UNBROKEN_WORDS + pauses * _WORDS_A_PAUSE
        and len(set(words)) > _PROSE_DISTINCT * len(words)
        and len(passage) < _LONGEST_WORDS * len(words)
        and not _LONG_NUMBER.search(passage)
        and not count_clashes(words)
        and len(entries("english", "fragments").intersection(words)) < _FRAGMENTS
        and not _SUSPECT.search(passage)
    )


def _name_soup(passage: str, limit: float) -> str | None:
    if _is_filler_soup(passage) or (not passage.isascii() and _is_particle_soup(passage)):
        return "a soup of filler words"
    if _is_fragment_soup(passage):
        return "a soup of word fragments"
    # Chinese and Japanese sentences take English terms in with no space, as soup does.
    clauses = 0 if passage.isascii() else len(_SPACELESS_CLAUSE.findall(passage))
    if clauses >= _clauses_of_prose(passage):
        return None
    scored = to_be_scored(passage)
    if scored and soup_score(scored, limit) > limit:
        return "a soup of words and fragments"
    return None


def _clauses_of_prose(passage: str) -> int:
    return min(_CLAUSES, max(1, len(passage) // _CHARACTERS_A_CLAUSE))


def _is_filler_soup(passage: str) -> bool:
    """In any language whose function words we know. A list of such words names each once."""
    words = [word for word in passage.split() if len(word) > 1]
    filler = sum(map(entries("function_words").__contains__, words))
    repeats_itself = _FEWEST_FILLERS <= len(set(words)) < _DISTINCT_SHARE * len(words)
    return repeats_itself and filler >= max(_ONLY_FILLER_WORDS, _ONLY_FILLER * len(words))


def _is_fragment_soup(passage: str) -> bool:
    """A lesson on suffixes sets them off with hyphens or commas, and so does not count."""
    words = passage.split()
    fragments = list(filter(entries("english", "fragments").__contains__, words))
    return len(set(fragments)) >= _FRAGMENTS and len(fragments) >= _FRAGMENT_SHARE * len(words)


def _is_particle_soup(text: str) -> bool:
    particles = entries("particles")
    for stretch in _SPACELESS_TEXT.findall(text):
        letters = _SPACELESS_PAUSE.sub("", stretch)
        filler = sum(map(particles.__contains__, letters))
        if filler >= max(_FEWEST_PARTICLES, _DENSE_FILLER * len(letters)) and (
            len(set(letters)) < _DISTINCT_SHARE * len(letters)
        ):
            return True
    return False
