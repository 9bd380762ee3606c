"""Soup that shows in the words: text with no loop in it, and no grammar either."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from vlm_conform.judge.garbage.finding import Garbage, quote
from vlm_conform.judge.garbage.flaws import count_clashes
from vlm_conform.judge.garbage.layout import windows
from vlm_conform.judge.garbage.lexicon import entries
from vlm_conform.judge.garbage.salad import Passage, name_salad
from vlm_conform.judge.garbage.symbols import name_symbol_soup, stray_marks

# About 40 words: enough to judge, and little enough to find a late collapse.
_WINDOW = 260
_SHORTEST = 30
_FEWEST_WORDS, _FEWEST_FILLERS, _FEWEST_PIECES = 8, 6, 3

# The share of function words ("filler"). Prose lies between the first two.
_PROSE_FILLER, _DENSE_FILLER, _ONLY_FILLER = 0.26, 0.72, 0.92
_MOSTLY_FILLER, _ONLY_FILLER_WORDS = 0.65, 22
# Notes, marks and variables are single letters, of which some are function words.
_LETTERS_A_WORD = 1.5
# Function words that cannot stand side by side. A slip of the pen makes one.
_CLASHES, _CLASH_SHARE = 3, 0.11
# No word but an article makes up this much of a sentence.
_STUCK_WORD_SHARE = 0.2

_FRAGMENTS, _FRAGMENT_SHARE, _FRAGMENT_PAUSES = 3, 0.2, 0.45
# Marks attached to nothing. Tokenized or typeset text has one sort throughout.
_DEBRIS_MARKS, _DEBRIS_SORTS, _DEBRIS_FILLER, _DEBRIS_DISTINCT = 5, 2, 0.55, 0.5
_UNPRONOUNCEABLE_SHARE = 0.4
# A list names each thing once. Chance repeats.
_DISTINCT_SHARE = 0.75

# Addresses, inline code, formulas, tags and identifiers obey no grammar.
_VERBATIM = re.compile(
    r"\[?!?\[[^\[\]]*\]\(\S+|https?://\S+|`[^`\n]+`|\$[^$\n]+\$|\\\(.+?\\\)|</?[a-zA-Z|][^<>\n]*>"
    r"|\[[^\[\]]+\]\[[\w-]+\]|\[[@#][\w-]+\]|\[-[^\[\]]+\]"
    r"|(?<!\S)(?:(?=\S*\d)(?:(?!\S*[g-z][a-z]{6})|(?=(?:[^A-Z\s]*[A-Z]){8}))[\w+/=-]{20,}(?:\.[\w-]{20,})*"
    r"|\S{0,40};base64,\S*|[#@]\w+|[\w.~:-]*(?:[/\\@][\w.-]+)+/?|\w+(?:[_.-]\w+)*_\w+)[.,;:]?(?!\S)"
)
_TOKEN = re.compile(r"[^\W\d_]+(?:['’-][^\W\d_]+)*|\d+|[^\w\s]|\n")
_PAUSE = re.compile(r"[,.;:|/•·#\n][\s,.;:|/•·#]*|\d+")
_UNPRONOUNCEABLE = re.compile(r"\b(?:[b-df-hj-np-tv-xz]{3,}|[a-z]*[b-df-hj-np-tv-xz]{5}[a-z]*)\b")
_SPACELESS_TEXT = re.compile("[\u3040-\u30ff\u3400-\u9fff，。、 ]{18,}")
_SPACELESS_PAUSE = re.compile("[，。、 ]")
# Well-formed prose has none of these.
_SUSPECT = re.compile(
    r"[A-Z!-/:-@\ufffd](?:(?<=[a-z]{3}[A-Z])|(?<= [,.;])|(?<=[!-/:-@]{6})|(?<=\ufffd)"
    r"|(?<= (?:the|and)[.,])|(?<= of[.,])|(?<=[a-z]-)\s|(?<=[a-z]\.)[a-z]{2})"
)
_MIDWAY = re.compile(r"\s*(?:[!,.;:?)]+|\d*)[a-z]{2}|\s*[,;.?!]")
_DEBRIS = re.compile(
    r"(?<= )[\"'](?= )|\((?=,)|(?<=\(),|(?<=[a-z])-(?=[\s:,])|(?<=-)[:,]|^[:,]"
    r"|(?<=[-,] )-(?= )|'s(?<=(?: by|hey|and)'s)|\((?= [^()]*$)",
    re.MULTILINE,
)
# A word that needs another after it, and is followed by a stop or a comma.
_DANGLING = re.compile(r"\b(?:[Tt]he|an?|of|and|to|in|with|for)([.,])(?= )")


def find_word_soup(text: str, prose: Iterable[tuple[int, int]], prompt: str) -> Iterator[Garbage]:
    for start, end in prose:
        if end - start < _SHORTEST and end < len(text):
            continue
        spans = list(windows(start, end, _WINDOW))
        if end - start > _WINDOW // 2:
            spans.append((_last_sentence(text, end), end))
        for span in spans:
            left, right = _whole_words(text, span, start, end)
            passage = text[left:right]
            if _is_plain_prose(passage) or passage.strip() in prompt:
                continue
            if name := _name_soup(passage, opens_answer=left == 0):
                yield Garbage("soup", f"{name}: {quote(passage)}", left, right)


def _whole_words(text: str, span: tuple[int, int], start: int, end: int) -> tuple[int, int]:
    """Half an address looks like soup, so a window grows to the nearest spaces."""
    left, right = span
    space_before = text.rfind(" ", max(start, left - _WINDOW // 2), left + 1)
    space_after = text.find(" ", right, min(end, right + _WINDOW // 2))
    return (
        space_before if space_before >= 0 else max(start, left - _WINDOW // 2),
        space_after if space_after >= 0 else min(end, right + _WINDOW // 2),
    )


def _last_sentence(text: str, end: int) -> int:
    """A collapse just before the token cap is too short to outweigh a whole window."""
    start = end - _WINDOW // 2
    return max(start, text.find(". ", start, end - 2 * _SHORTEST) + 2)


def _is_plain_prose(passage: str) -> bool:
    """The commonest case by far, told at a tenth of the cost of the full examination."""
    words = passage.lower().split()
    filler = sum(map(entries("function_words").__contains__, words))
    return (
        _PROSE_FILLER * len(words) < filler < _DENSE_FILLER * len(words)
        and ("." in passage or ", " in passage or not _MIDWAY.match(passage))
        and not count_clashes(words)
        and len(entries("english", "fragments").intersection(words)) < _FRAGMENTS
        and not _SUSPECT.search(passage)
    )


def _name_soup(text: str, *, opens_answer: bool) -> str | None:
    if not text.isascii() and _is_particle_soup(text):
        return "a soup of filler words"
    if len(text.encode("ascii", "ignore")) < _FEWEST_WORDS:
        return None
    return name_symbol_soup(text) or _name_word_soup(text, opens_answer=opens_answer)


def _name_word_soup(text: str, *, opens_answer: bool) -> str | None:
    text = _VERBATIM.sub("•", text)
    tokens = _TOKEN.findall(text)
    words = [token for token in tokens if token[0].isalpha()]
    if len(words) < _FEWEST_PIECES:
        return None
    filler = sum(map(entries("function_words").__contains__, map(str.lower, words)))
    pauses = len(_PAUSE.findall(text))
    passage = Passage(text, words, filler / len(words), pauses / len(words), count_clashes(tokens))
    if len(words) >= _FEWEST_FILLERS and _is_filler_soup(passage):
        return "a soup of filler words"
    if _is_debris(passage):
        return "a soup of a few words and punctuation"
    if _is_fragment_soup(passage):
        return "a soup of word fragments"
    opens_midway = opens_answer and bool(_MIDWAY.match(text))
    return name_salad(passage, is_suspect=bool(_SUSPECT.search(text)), opens_midway=opens_midway)


def _is_particle_soup(text: str) -> bool:
    particles = entries("particles")
    for stretch in _SPACELESS_TEXT.findall(text):
        letters = _SPACELESS_PAUSE.sub("", stretch)
        filler = sum(map(particles.__contains__, letters))
        if filler >= max(2 * _FEWEST_FILLERS, _DENSE_FILLER * len(letters)) and (
            len(set(letters)) < _DISTINCT_SHARE * len(letters)
        ):
            return True
    return False


def _is_filler_soup(passage: Passage) -> bool:
    words, clashes = passage.words, passage.clashes
    if clashes >= max(_CLASHES + 1, _CLASH_SHARE * len(words)):
        return True
    if clashes > 1 and len(words) >= 2 * _FEWEST_WORDS:
        word, count = Counter(words).most_common(1)[0]
        if word not in ("the", "a") and count >= _STUCK_WORD_SHARE * len(words):
            return True
    if passage.filler >= _MOSTLY_FILLER and sum(map(len, words)) > _LETTERS_A_WORD * len(words):
        dangling = _DANGLING.findall(passage.text)
        # A list of words has commas throughout.
        is_list = "." not in dangling and passage.text.count(", ") > len(words) / 2 and not clashes
        needed = _CLASHES - 1 if passage.filler >= _ONLY_FILLER else _CLASHES + 1
        if not is_list and len(dangling) + clashes >= max(needed, _CLASH_SHARE * len(words)):
            return True
    if passage.filler < _DENSE_FILLER:
        return False
    if clashes + len(stray_marks(passage.text)) >= _CLASHES:
        return True
    # A list of such words names each once.
    return (
        passage.filler >= _ONLY_FILLER
        and len(words) >= _ONLY_FILLER_WORDS
        and _FEWEST_FILLERS <= len(set(words)) < _DISTINCT_SHARE * len(words)
        and sum(map(len, words)) > _LETTERS_A_WORD * len(words)
        and (clashes > 0 or "," not in passage.text)
    )


def _is_debris(passage: Passage) -> bool:
    """Loose marks of several sorts, around the same few words or around filler alone."""
    words = [word.lower() for word in passage.words]
    if len(words) < _FEWEST_FILLERS - 1 or sum(map(len, words)) < 2 * len(words):
        return False
    if passage.filler < _DEBRIS_FILLER and len(set(words)) > _DEBRIS_DISTINCT * len(words):
        return False
    debris = _DEBRIS.findall(passage.text)
    return len(debris) >= max(_DEBRIS_MARKS, len(words) / 4) and len(set(debris)) >= _DEBRIS_SORTS


def _is_fragment_soup(passage: Passage) -> bool:
    words = passage.words
    if passage.pauses > _FRAGMENT_PAUSES or " -" in passage.text:
        return False
    fragments = list(filter(entries("english", "fragments").__contains__, words))
    if len(set(fragments)) >= _FRAGMENTS and len(fragments) >= _FRAGMENT_SHARE * len(words):
        return True
    return (
        passage.filler < _PROSE_FILLER
        and len(set(passage.text)) > len("abcdef0123456789 \n")
        and len(_UNPRONOUNCEABLE.findall(passage.text))
        >= max(_FEWEST_FILLERS, _UNPRONOUNCEABLE_SHARE * len(words))
    )
