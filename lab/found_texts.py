"""Healthy text of many sorts, mostly found on this machine, for the soup score to learn from."""

import gettext
import gzip
import importlib.metadata
import json
import random
import re
import string
import sysconfig
from collections.abc import Iterator, Sequence
from pathlib import Path

from vlm_conform.judge.garbage import english
from vlm_conform.judge.garbage.lexicon import entries

LOCALES, DOCUMENTS = Path("/usr/share/locale"), Path("/usr/share/doc")
PACKAGES = Path(sysconfig.get_path("purelib"))
FILES = (
    (DOCUMENTS, "*/[RNFTc]*"),
    (Path("/usr/include"), "*.h"),
    *((PACKAGES, f"**/*.{kind}") for kind in ("py", "json", "rst", "md", "csv", "html", "css")),
)
MESSAGES_A_LANGUAGE, CATALOGS_A_LANGUAGE = 60, 5
FILES_A_SORT, PIECES_A_SORT = 300, 1200
LENGTHS = range(40, 400)
_MISREADINGS = {"m": "rn", "h": "b", "l": "1", "e": "c", "o": "0", "i": "l", "S": "5", ", ": " , "}

_SIGNS: tuple[Sequence[str], ...] = (
    *("ACGT", "ACGU", "acgt", "01", "XO", "#.", "ABCD", "ACDEFGHIKLMNPQRSTVWY", "0123456789abcdef"),
    *(string.ascii_uppercase, string.digits, string.digits + "ABCDEF", "rnbqkpPRNBQK........"),
    *map(str.split, (". - .- -. ... --- .-. -.. .... ..- --. -.-. /", "C G Am F Dm Em G7 Bb")),
    *map(str.split, ("yes no", "True False", "on off", "up down left right", "H T", "W L D")),
    *map(str.split, ("red green blue yellow", "pass fail n/a", ":) :( :D ;) :P <3 ^_^ :/ xD")),
)
_CAPTIONS = ("", "", "", "Sequence: ", "It reads ", "The grid is:\n", "From left to right: ")
_NUMBER_FORMATS = ("{}", "{}.5", "{}.00", "{},50", "${}.99", "{}%", "{} kg", "{:06}", "{},000")
_CELL_WORDS = ("Yes,No", "N/A,OK", "Pass,Fail", "oui,non", "Closed,Open", "No change,Up", "-,x")
_ROW_LABELS = ("", "", "", "{1}: ", "{1} ", "{0}. ", "00:{0}0 ", "Q{0} ", "{1} {0}: ")
_PADDINGS = ("", "", "", " ", "\xa0", ".", "…", "_")


def translations(draw: random.Random) -> Iterator[str]:
    for language in sorted(LOCALES.glob("[a-z]*")):
        paths = sorted(language.glob("LC_MESSAGES/*.mo"))
        messages: list[str] = []
        for path in draw.sample(paths, min(len(paths), CATALOGS_A_LANGUAGE)):
            with path.open("rb") as file:
                try:
                    messages += vars(gettext.GNUTranslations(file))["_catalog"].values()
                except (OSError, ValueError, LookupError):
                    continue
        # Format strings and the catalog's header are not language.
        messages = [
            message
            for message in messages
            if len(message) in LENGTHS and not any(m in message for m in ("%", "\x1b", "MIME"))
        ]
        yield from draw.sample(messages, min(len(messages), MESSAGES_A_LANGUAGE))


def _read(path: Path) -> str:
    try:
        data = path.read_bytes()
        return (gzip.decompress(data) if path.suffix == ".gz" else data).decode()
    except (OSError, ValueError):
        return ""


def pieces_of_files(draw: random.Random) -> Iterator[str]:
    for folder, pattern in FILES:
        paths = sorted(folder.glob(pattern))
        texts = map(_read, draw.sample(paths, min(len(paths), FILES_A_SORT)))
        long_texts = [text for text in texts if len(text) > LENGTHS.stop and "\0" not in text]
        for text in draw.choices(long_texts, k=min(PIECES_A_SORT, 20 * len(long_texts))):
            start = text.rfind("\n", 0, draw.randrange(len(text) - LENGTHS.stop)) + 1
            yield text[start : start + draw.choice(LENGTHS)]


def paragraphs(draw: random.Random) -> list[str]:
    texts = [package.read_text("METADATA") or "" for package in importlib.metadata.distributions()]
    texts += map(_read, sorted(DOCUMENTS.glob("*/README*")))
    found = {" ".join(part.split()) for text in texts for part in text.split("\n\n")[1:]}
    long_enough = sorted(text for text in found if len(text) in LENGTHS)
    return draw.sample(long_enough, min(len(long_enough), 3 * PIECES_A_SORT))


def _serial(draw: random.Random) -> str:
    alphabet = draw.choice((string.digits, string.ascii_uppercase + string.digits * 2))
    groups = ("".join(draw.choices(alphabet, k=draw.randint(2, 7))) for _ in range(3))
    return draw.choice("--./:").join(list(groups)[: draw.randint(1, 3)])


def as_read_from_a_picture(text: str, draw: random.Random) -> str:
    """A text as keywords, as a label, flattened, shouted or slightly misread."""
    words = [word for word in re.findall(r"[^\s.,:;()]+", text) if word.isalpha()]
    keywords = list(dict.fromkeys(w for w in words if w.lower() not in entries("function_words")))
    style = draw.choice((str, str, str.lower, str.title, str.upper))
    match draw.choice(("keywords", "keywords", "label", "flat", "misread")):
        case "keywords":
            return style(draw.choice((" ", " ", " ", ", ", "\n", " | ", " - ")).join(keywords[:24]))
        case "label":
            return " ".join(_serial(draw) if draw.random() < 0.3 else style(w) for w in keywords)
        case "flat":
            return style(" ".join(text.split()))
    for right, wrong in draw.sample(sorted(_MISREADINGS.items()), 3):
        first, *rest = text.split(right)
        text = first + "".join((wrong if draw.random() < 0.3 else right) + part for part in rest)
    return text


def spliced(one: str, other: str, draw: random.Random) -> str:
    """The start of a text and the end of a like one, joined between two lines or words."""
    gap = "\n" if "\n" in one and "\n" in other else " "
    start, end = one.split(gap), other.split(gap)
    kept = draw.uniform(0.25, 0.75)
    return gap.join(
        start[: round(len(start) * kept)] + end[int(len(end) * draw.uniform(0.1, kept)) :]
    )


def run_together(prose: list[str], draw: random.Random) -> Iterator[str]:
    """Plain sentences as OCR gives them when it loses spaces."""
    for text in prose:
        words = text.split()[: draw.randint(10, 40)]
        if all(english.is_word(word.strip(".,").lower()) for word in words):
            for style in (str, draw.choice((str, str.lower, str.title, str.upper))):
                lost = draw.uniform(0.3, 1)
                yield style("".join(word + " " * (draw.random() > lost) for word in words))


def made_up_data(draw: random.Random) -> str:
    """Genes, bits, grids and tallies are as random as soup, but keep to one alphabet and layout."""
    signs = draw.choice(_SIGNS)
    width = draw.choice((1, 2, 3, 4, 8, 10, 12)) if isinstance(signs, str) else 1
    gap, columns = draw.choice((" ", " ", ", ", ",", "-", " | ", "\n")), draw.choice((4, 6, 8, 99))
    cells = [
        "".join(draw.choices(signs, k=width)) for _ in range(draw.randint(40, 120) // (width + 2))
    ]
    rows = (gap.join(cells[start : start + columns]) for start in range(0, len(cells), columns))
    return draw.choice(_CAPTIONS) + "\n".join(rows)


def made_up_column(prose: list[str], draw: random.Random) -> str:
    """Under its heading, a column or a price list may give one value several times running."""
    words = re.findall("[a-z]{3,}", draw.choice(prose)) or ["item"]
    number = draw.choice(_NUMBER_FORMATS)
    numbers = [number.format(draw.randrange(10 ** draw.randint(1, 3))) for _ in range(3)]
    values = draw.choice((numbers, numbers, draw.choice(_CELL_WORDS).split(",")))
    change = draw.choice((0, 0.2, 0.5))
    cells = [draw.choice(values) if draw.random() < change else values[0] for _ in range(8)]
    label, padding = draw.choice(_ROW_LABELS), draw.choice(_PADDINGS)
    width = draw.randint(12, 28) if label and padding else 0
    rows = [
        label.format(row, draw.choice(words).title()).ljust(width, padding or " ") + cell
        for row, cell in enumerate(cells[: draw.randint(4, 8)], 1)
    ]
    heading = " ".join(draw.choice(prose).split()[: draw.randint(2, 8)]).capitalize().strip(".,:")
    gap = "\n" if label else draw.choice(("\n", "\n", ", "))
    text = heading + (":\n" if gap == "\n" else ": ") + gap.join(rows)
    return text[: len(text) - draw.choice((0, 0, 1, 3, 6))] + draw.choice(("", "", "\n"))


def cut_json(prose: list[str], draw: random.Random) -> str:
    """Data that repeats one value, cut wherever a token cap or a stream may cut it."""
    words = re.findall("[a-z]{3,}", draw.choice(prose)) or ["item"]
    values: Sequence[object] = draw.choice(((True, False), (None, 0), (0, 1), (0.0, 0.5), words))
    usual, change = draw.choice(values), draw.choice((0, 0, 0.1, 0.4))
    items = [draw.choice(values) if draw.random() < change else usual for _ in range(30)]
    key = draw.choice(words)
    data = draw.choice((items, {key: items}, {key: items}, [{key: item} for item in items]))
    text = draw.choice((json.dumps, json.dumps, repr))(data)
    return text[: draw.randint(30, 130)]


def found_texts(prose: list[str], draw: random.Random) -> list[str]:
    foreign = list(translations(draw))
    pictured = [*prose, *draw.sample(foreign, len(foreign) // 8)]
    return [
        *prose,
        *foreign,
        *pieces_of_files(draw),
        *(cut_json(prose, draw) for _ in range(PIECES_A_SORT // 2)),
        *run_together(prose, draw),
        *(made_up_data(draw) for _ in range(PIECES_A_SORT)),
        *(made_up_column(prose, draw) for _ in range(2 * PIECES_A_SORT)),
        *(as_read_from_a_picture(text, draw) for text in pictured),
    ]
