"""What a vectoriser's preprocessing does to each character, as the tables of text.cc."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

BLOCK = 128
CAPITAL_SIGMA = "\N{GREEK CAPITAL LETTER SIGMA}"
FINAL_SIGMA = "\N{GREEK SMALL LETTER FINAL SIGMA}"
SMALL_SIGMA = "\N{GREEK SMALL LETTER SIGMA}"

_CODE_POINTS = 0x110000
# Planes 0 to 3 and the start of 14. Beyond them, no character has a case or is part of a word.
_ASSIGNED = (range(0x34000), range(0xE0000, 0xE0200))
_BOUNDARY, _OTHER_IN_WORD, _OTHER_OUTSIDE = range(3)


def compact(numbers: Any) -> NDArray[Any]:
    """In the narrowest of the integer types that every runtime has."""
    array = np.asarray(numbers, np.int64)
    narrow = np.int8 if np.abs(array).max(initial=0) < 128 else np.int32
    return array.astype(narrow)


def _casing(character: str) -> int:
    """Python has no test for these two properties, but its rule for the final sigma uses both."""
    if (character + CAPITAL_SIGMA).lower().endswith(FINAL_SIGMA):
        return 1
    return -1 if f"A{character}{CAPITAL_SIGMA}".lower().endswith(FINAL_SIGMA) else 0


class Alphabet:
    """Gives each of `characters` a symbol. `word_character` is a regular expression."""

    def __init__(self, characters: Iterable[str], word_character: str) -> None:
        self._in_word = re.compile(word_character).fullmatch
        self.symbols = {c: i for i, c in enumerate(sorted({" ", *characters}), _OTHER_OUTSIDE + 1)}

    def _symbol(self, character: str) -> int:
        other = _OTHER_IN_WORD if self._in_word(character) else _OTHER_OUTSIDE
        return self.symbols.get(character, other)

    def tables(self, preprocess: Callable[[str], str], lowercase: bool) -> dict[str, Any]:
        greek = lowercase and (SMALL_SIGMA in self.symbols or FINAL_SIGMA in self.symbols)

        def class_of(character: str) -> tuple[int, ...]:
            casing = _casing(character) if greek else 0
            return (casing, *map(self._symbol, preprocess(character)))

        # The first three are set apart, so that no other character shares them.
        fixed = [(0, _BOUNDARY), class_of(CAPITAL_SIGMA), class_of(FINAL_SIGMA)]
        found: dict[tuple[int, ...], int] = {}

        def number_of(character: str) -> int:
            return found.setdefault(class_of(character), len(fixed) + len(found))

        classes = np.full(_CODE_POINTS + BLOCK, number_of(chr(_CODE_POINTS - 1)), np.int32)
        for codes in (*_ASSIGNED, list(map(ord, self.symbols))):
            classes[codes] = [number_of(chr(code)) for code in codes]
        classes[[-1, ord(CAPITAL_SIGMA)]] = 0, 1

        rows: dict[bytes, int] = {}
        blocks = [rows.setdefault(row.tobytes(), len(rows)) for row in classes.reshape(-1, BLOCK)]
        described = [*fixed, *found]
        width = max(map(len, described))
        tables = {
            "blocks": compact(blocks),
            "classes": compact(np.frombuffer(b"".join(rows), np.int32)),
            "expansions": compact([row[1:] + (-1,) * (width - len(row)) for row in described]),
            "in_word": np.array([0, 1, 0, *(bool(self._in_word(c)) for c in self.symbols)], bool),
            "space": self.symbols[" "],
        }
        if greek:
            tables |= {"casing": compact([row[0] for row in described]), "sigma": 1}
        return tables
