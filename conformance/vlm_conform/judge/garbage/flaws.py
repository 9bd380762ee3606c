"""Marks that tokens leave when they are drawn with no regard for their neighbours.

Healthy text has any one of them now and then. Soup has several sorts at once.
"""

import re
from collections.abc import Sequence
from functools import cache
from itertools import pairwise

from vlm_conform.judge.garbage.lexicon import entries

_FLAWS = {
    "words glued together": r"\b[a-z]{3,}[A-Z]|[a-z]{2}[A-Z]{2,}[a-z]|\b[A-Z]{3,}[a-z]{3}",
    "camel case": r"\b[A-Z][a-z]{2,}[A-Z][a-z]",
    "digits in a word": r"[a-z]\d+[a-z]{2}|\b[a-z]{3,}\d\b|\b\d+(?!st|nd|rd|th)[a-z]{3}",
    "marks in a word": r"[a-z][!”)\]?<>,;$]+[a-z]|[a-z]\.[a-z]{2,3}\b(?<!com|org|net)",
    "marks among capitals": r"[A-Z]{2}[.+:%<][A-Z\d]|[a-z?][.+:#][A-Z\d]|\d[<~][A-Z\d<]",
    "a heap of marks": r"[:+>?#<~;!_][-:+>?#<~;/*]{2}(?<!://|>>>|<<<|:--)|\)\):",
    "a dangling dash": r"[a-z.]-+(?=\s|$)(?! (?:and|or|to|und|oder|och|og|ja|en)\b)| –[a-z]",
    "a row of dashes": r"[–-] [–-](?![\d\w-])|– \w+ – \w+ –",
    "a stuck key": r"([^\W_])\1{4}|([^\s.\w]\d)\2{3}",
    "stray punctuation": r"\s[,.;)\]](?=\s|[a-z])|[,;][,.;']|\.,|[(\[][,.:;]|\]\((?!http)",
    "stray openers": r" -[a-z]{2}|[a-z] [<>\\(\[] ?[A-Za-z](?![^()\[\]]*[)\]>])| '[sd]\b",
    "a lone letter": r"[a-z] [b-df-hj-np-tB-HJ-Z](?=[ -]+[a-zA-Z])",
    "stray spaces": r"\w\w(?:  +|\xa0 ?|\n )[a-z]",
    "a broken character": "[\ufffd\x00-\x08]",
    "an overlong word": r"[a-z]{17,}",
    "a stutter": r"([a-z]{2,5})\1\1",
    "a doubled word": r"\b([^\W\d]{2,}) \1\b",
    "no capital after a stop": r"[a-z]{3}\. [a-z]{2}",
    "a capital in mid-sentence": r"[a-z] (?:But|And|A|At|The|Of|Or|Just|For|FOR) [a-z]",
    "a conjunction with a suffix": r" (?:and|but)(?:[eiu][a-z]|ing|ly|ch[ai]|a[ck])[a-z]*",
    "a word that keeps coming": r"\b([a-zA-Z]{4,})\b[^.\n,:]{1,40}\b\1\b[^.\n,:]{1,40}\b\1\b",
    "a bare suffix": r"[ –-](?:ned|ted|ing|th|ly|ed|arily|tion|es|ies|ous|ity)\b",
    "a sentence with no pause": r"[a-z]{2} [^,.;:\n]{150,}",
}
# Any whole clause, or any line of a list or a form.
_GRAMMAR = re.compile(
    r"(?i)\b(?:the|is|are|was|has|have) \w+ \w|[^\W\d]{3}[,:] [^\W\d]|\n\s*(?:[-*•]|\d+\.) \w\w"
)
_MOST_OF_A_SORT = 3
# Whoever writes one of these writes many: brand names, compounds, wrapped lines.
_HABITS = ("camel case", "stray spaces", "no capital after a stop", "a stuck key", "a doubled word")


@cache
def _patterns() -> dict[str, re.Pattern[str]]:
    return {sort: re.compile(pattern) for sort, pattern in _FLAWS.items()}


def weigh_flaws(passage: str, clashes: int) -> list[int]:
    """How often each sort of flaw occurs, up to the most that it may count for."""
    counts = {sort: len(pattern.findall(passage)) for sort, pattern in _patterns().items()}
    odd = sum(abs(passage.count(pair[0]) - passage.count(pair[1])) for pair in ("()", "[]", "“”"))
    # A window's edge may cut one bracket off.
    counts |= {"unpaired brackets": odd - 1, "clashes": clashes}
    if sum(count > 0 for count in counts.values()) > 1 and not _GRAMMAR.search(passage):
        counts["no sentence"] = 1
    return [
        min(count, 1 if sort in _HABITS else _MOST_OF_A_SORT)
        for sort, count in counts.items()
        if count > 0
    ]


def count_clashes(tokens: Sequence[str]) -> int:
    """English function words that cannot stand side by side: "the of", "in and and"."""
    return sum(map(_clashing_pairs().__contains__, pairwise(tokens)))


@cache
def _clashing_pairs() -> frozenset[tuple[str, str]]:
    links, determiners = entries("english", "links"), entries("english", "determiners")
    after_link = entries("english", "never_after_link")
    after_determiner = links | determiners | after_link | {"it", "that"}
    pairs = {(first, second) for first in determiners for second in after_determiner}
    pairs |= {(link, word) for link in links for word in (*after_link, link)}
    pairs |= {("of", word) for word in entries("english", "never_after_of")}
    idioms = entries("english", "idioms")
    return frozenset(pair for pair in pairs if "-".join(pair) not in idioms)
