"""Reads one line of upright black digits or capitals, by matching Pillow's built-in font."""

import re
import statistics
import string
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from PIL import Image, ImageChops, ImageDraw, ImageFilter, ImageFont, ImageOps

# The model's limit: lower letters than this, at the encoder's size, are not read.
MIN_LETTER_HEIGHT = 7
_MIN_LETTERS = 4
# Thin strokes turn grey when a picture shrinks, so faint ink still counts when finding letters.
_FAINT_INK = 64
_LINE_HEIGHT = 40
_CELL = (14, 18)
# Mean difference from the template, of 255. Upright text stays well below; other shapes do not.
_WORST_LETTER = 52
_THIN = 0.35
_LINES_TRIED = 4
# Only noise has more stretches of ink than this.
_MAX_RUNS = 60_000
_RUN = re.compile(b"[^\0]+")


class Box(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int

    @property
    def height(self) -> int:
        return self.bottom - self.top

    def joined(self, other: "Box") -> "Box":
        return Box(*map(min, self[:2], other[:2]), *map(max, self[2:], other[2:]))


def read(picture: Image.Image) -> str | None:
    """The tallest legible line of an RGB picture."""
    red, green, blue = picture.split()
    ink = ImageOps.invert(ImageChops.lighter(ImageChops.lighter(red, green), blue))
    lines = sorted(_lines(_blots(_above(ink, _FAINT_INK))), key=lambda line: -line.height)
    return next(filter(None, (_spell(ink, line) for line in lines[:_LINES_TRIED])), None)


def _above(ink: Image.Image, level: int) -> Image.Image:
    return ink.point([0] * level + [255] * (256 - level))


def _blots(mask: Image.Image) -> list[Box]:
    """Connected stretches of ink, found row by row with a union-find."""
    pixels, width = mask.tobytes(), mask.width
    parents: list[int] = []
    boxes: list[list[int]] = []

    def root(label: int) -> int:
        while parents[label] != label:
            parents[label] = label = parents[parents[label]]
        return label

    above: list[tuple[int, int, int]] = []
    runs = 0
    _, first_row, _, end_row = mask.getbbox() or (0, 0, 0, 0)
    for y in range(first_row, end_row):
        row, first = [], 0
        for run in _RUN.finditer(pixels[y * width : (y + 1) * width]):
            start, end = run.span()
            while first < len(above) and above[first][1] < start:
                first += 1
            label, next_above = -1, first
            while next_above < len(above) and above[next_above][0] <= end:
                other = root(above[next_above][2])
                next_above += 1
                if label < 0:
                    label = other
                elif other != label:
                    parents[other] = label
                    boxes[label] = list(Box(*boxes[label]).joined(Box(*boxes[other])))
            if label < 0:
                label = len(parents)
                parents.append(label)
                boxes.append([start, y, end, y + 1])
            box = boxes[label]
            box[0], box[2], box[3] = min(box[0], start), max(box[2], end), y + 1
            row.append((start, end, label))
        above = row
        if (runs := runs + len(row)) > _MAX_RUNS:
            return []
    return [Box(*box) for label, box in enumerate(boxes) if parents[label] == label]


def _lines(blots: list[Box]) -> Iterator[Box]:
    """Rows of neighbouring blots that stand equally high."""
    rows: list[list[Box]] = []
    for blot in sorted(blot for blot in blots if blot.height >= MIN_LETTER_HEIGHT):
        row = next((row for row in reversed(rows) if _follows(row[-1], blot)), None)
        if row:
            row.append(blot)
        else:
            rows.append([blot])
    for row in rows:
        if len(row) >= _MIN_LETTERS:
            top, bottom = min(blot.top for blot in row), max(blot.bottom for blot in row)
            yield Box(row[0].left, top, row[-1].right, bottom)


def _follows(last: Box, blot: Box) -> bool:
    slack = max(1.0, last.height / 4)
    if abs(last.top - blot.top) > slack or abs(last.bottom - blot.bottom) > slack:
        return False
    reach = max(last.height * 0.6, last.right - last.left, blot.right - blot.left)
    return -slack <= blot.left - last.right <= reach


def _spell(ink: Image.Image, line: Box) -> str | None:
    strip = ink.crop((line.left - 1, line.top - 1, line.right + 1, line.bottom + 1))
    # Wide enough to part the letters even if the picture was squeezed.
    width = min(1200, max(400, strip.width * _LINE_HEIGHT // strip.height))
    strip = ImageOps.autocontrast(strip.resize((width, _LINE_HEIGHT), Image.Resampling.BICUBIC))
    columns = bytes(_above(strip, 80).getprojection()[0])
    spans = [run.span() for run in _RUN.finditer(columns)]
    if len(spans) < _MIN_LETTERS:
        return None
    cells = [_cell(strip.crop((left, 0, right, _LINE_HEIGHT))) for left, right in spans]
    usual_width = statistics.median(right - left for left, right in spans)
    # A line is all digits or all letters, which settles 0 against O.
    digits = [_nearest(cell, string.digits) for cell in cells]
    # A capital I is too thin to keep a shape, and is known by that alone.
    capitals = [
        (_WORST_LETTER // 2, "I")
        if right - left < usual_width * _THIN
        else _nearest(cell, string.ascii_uppercase)
        for cell, (left, right) in zip(cells, spans, strict=True)
    ]
    best = min(digits, capitals, key=lambda reading: sum(error for error, _ in reading))
    return "".join(letter for _, letter in best) if max(best)[0] <= _WORST_LETTER else None


def _cell(letter: Image.Image) -> bytes:
    """Fitting each letter to one cell undoes any scaling or stretching."""
    letter = letter.crop(_above(letter, 80).getbbox())
    letter = letter.resize((_CELL[0] - 2, _CELL[1] - 2), Image.Resampling.BOX)
    letter = ImageOps.expand(letter, 1)
    return ImageOps.autocontrast(letter.filter(ImageFilter.GaussianBlur(0.6))).tobytes()


def _nearest(cell: bytes, alphabet: str) -> tuple[int, str]:
    templates = _templates(alphabet)
    differences = ImageChops.difference(
        templates, Image.frombytes("L", templates.size, cell * len(alphabet))
    )
    errors = differences.resize((1, len(alphabet)), Image.Resampling.BOX).tobytes()
    return min(zip(errors, alphabet, strict=True))


@cache
def _templates(alphabet: str) -> Image.Image:
    """One row of pixels for each letter."""
    font, cells = ImageFont.load_default(56), b""
    for letter in alphabet:
        canvas = Image.new("L", (80, 80))
        ImageDraw.Draw(canvas).text((8, 4), letter, 255, font)
        cells += _cell(canvas)
    return Image.frombytes("L", (_CELL[0] * _CELL[1], len(alphabet)), cells)
