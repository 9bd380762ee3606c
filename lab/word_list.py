"""Prints the garbage detectors' `english.txt`, given SCOWL's list as Debian's wamerican has it.

python lab/word_list.py /usr/share/dict/american-english
"""

import sys
import textwrap
from pathlib import Path

from vlm_conform.judge.garbage.spelling import SHORTEST_WORD, stems


def main(source: Path) -> None:
    words = {word.lower() for word in source.read_text(encoding="utf-8").split()}
    kept: set[str] = set()
    for word in sorted(words, key=lambda word: (len(word), word)):
        is_plain = word.isascii() and word.isalpha() and len(word) >= SHORTEST_WORD
        if is_plain and kept.isdisjoint(stems(word)):
            kept.add(word)
    print(textwrap.fill(" ".join(sorted(kept)), 100))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
