"""What a cell of text means: a number, a missing value, or one of a column's categories."""

import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress, count
from typing import NamedTuple

import numpy as np

from boostsvm.errors import quoted
from boostsvm.support import limits
from boostsvm.support.arrays import Floats, Ints

# Stands for a cell that is known to be missing. No file's text holds this character.
MISSING = "\0"
_MARKERS = {MISSING, "", "?", "na", "n/a", "nan", "-nan", "null", "<null>", "#n/a", "<na>"}
# Markers that are also names: sodium, North America, a null result.
_ALSO_WORDS = {"na", "null"}
_AS_PROGRAMS_WRITE = {"NA", "NULL", "null"}
_PLAIN_WHOLE = re.compile(r"[-+]?(0|[1-9]\d*)(\.0*)?([eE]\+?\d+)?")
# Case is the meaning in symbols and genotypes, such as Co and AABB, and inside a word, as in mPa.
_SYMBOL = re.compile(r".{0,2}|((.)\2+)+", re.IGNORECASE)
_INNER_CAPITAL = re.compile(r"[a-z][A-Z]")
TOO_LARGE = f"is infinite or beyond ±{limits.MAGNITUDE:g}; correct it or remove the row"

# Gives spellings of one value the same key.
Folding = Callable[[str], Hashable]


def is_missing(token: str) -> bool:
    return token.lower() in _MARKERS


def number(token: str) -> float | None:
    """The token's value, if it spells a number."""
    try:
        value = float(token)
    except ValueError:
        return None
    return None if "_" in token or math.isnan(value) else value


def too_large(values: Floats) -> Ints:
    return np.flatnonzero(abs(values) > limits.MAGNITUDE)


@dataclass(frozen=True, eq=False)
class Tokens:
    """A column as its distinct spellings, and each row's position among them."""

    words: list[str]
    codes: Ints
    # Whether each word is a value just as it is spelled, as in ARFF and in arrays.
    exact: bool = False
    # The file's own spellings, where `words` has numbers in Python's.
    written: list[str] | None = None

    @classmethod
    def of(cls, cells: Sequence[str], exact: bool = False) -> "Tokens":
        places: dict[str, int] = defaultdict(count().__next__)
        codes = np.fromiter(map(places.__getitem__, cells), np.int64, len(cells))
        words = list(places if exact else map(str.strip, places))
        has_quotes = not exact and re.search("['“‘]", "".join(words))
        return cls(list(map(_bare, words)) if has_quotes else words, codes, exact)

    def as_written(self) -> "Tokens":
        return self if self.written is None else replace(self, words=self.written, written=None)

    def first_row(self, word: int) -> int:
        return int(np.argmax(self.codes == word))

    @cached_property
    def markers(self) -> set[str]:
        """The words that stand for a missing value."""
        is_marker = map(_MARKERS.__contains__, map(str.lower, self.words))
        return {MISSING} if self.exact else set(compress(self.words, is_marker))


def _bare(cell: str) -> str:
    is_quoted = len(cell) > 1 and cell[0] + cell[-1] in ("''", "“”", "‘’")
    return cell[1:-1].strip() if is_quoted else cell


def by_value(word: str) -> Hashable:
    value = number(word)
    if value is None:
        return word
    # Whole numbers too long for a float are told apart by their digits.
    return word.lstrip("+0") if abs(value) >= 2**53 else value


def _by_whole_value(word: str) -> Hashable:
    return by_value(word) if _PLAIN_WHOLE.fullmatch(word) else word


def _by_value_with_comma(word: str) -> Hashable:
    return by_value(word.replace(",", "."))


def _tidied(word: str) -> str:
    # C4.5's files, such as adult.test, end each row with a full stop.
    return unicodedata.normalize("NFKC", word).removesuffix(".")


def _caseless(word: str) -> str:
    return _tidied(word).casefold()


def _order(word: str) -> tuple[int, float, str, str]:
    """Numbers by size, then words by the alphabet."""
    value = number(word)
    if value is None:
        return 1, 0.0, _caseless(word), word
    return 0, value, word.lstrip("+0"), word


def _are_numbers(words: Iterable[str]) -> bool:
    return all(number(word) is not None for word in words)


def _alike(words: Sequence[str], folding: Folding) -> list[str]:
    """The words that share their key with another."""
    keys = list(map(folding, words))
    counts = Counter(keys)
    return [word for word, key in zip(words, keys, strict=True) if counts[key] > 1]


def _slips(alike: list[str], words: list[str], as_spelled: bool) -> Folding:
    """The folding that joins only what is plainly one value."""
    if _are_numbers(words):
        # 1 and 1.0 are one number, but a file that has 1.1 and 1.10, or 7 and 007, has codes.
        return by_value if all(map(_PLAIN_WHOLE.fullmatch, alike)) else str
    if as_spelled:
        return str
    case_matters = all(map(_SYMBOL.fullmatch, words)) or any(map(_INNER_CAPITAL.search, alike))
    return _tidied if case_matters else _caseless


def _present_words(tokens: Tokens, is_label: bool) -> list[str]:
    words = list(dict.fromkeys(tokens.words))
    markers = tokens.markers
    names = {word for word in markers if word.lower() in _ALSO_WORDS}
    # A feature's missing cells are a category too, so a lone marker loses nothing by being one.
    is_lone_marker = not is_label and len(markers) == 1 and markers <= _AS_PROGRAMS_WRITE
    if names and not is_lone_marker and not _are_numbers(set(words) - markers):
        markers = markers - names
    return [word for word in words if word not in markers]


class Categories(NamedTuple):
    values: tuple[str, ...]
    # Each row's position in `values`, or -1 if it is missing.
    codes: Ints
    # What became of two spellings that look alike, if any do.
    remark: str | None


def categorise(tokens: Tokens, is_label: bool = False, as_spelled: bool = False) -> Categories:
    """Numbers are joined and sorted by their values, but keep the file's spelling."""
    if as_spelled or not _are_numbers(set(tokens.words) - tokens.markers):
        tokens = tokens.as_written()
    words = _present_words(tokens, is_label)
    widest: Folding = by_value if _are_numbers(words) else _caseless
    alike = [] if tokens.exact else _alike(words, widest)
    folding = _slips(alike, words, as_spelled) if alike else str
    spellings: dict[Hashable, str] = {}
    for word in words:
        spellings.setdefault(folding(word), word)
    values = tuple(sorted(spellings.values(), key=_order))
    by_key = {folding(value): place for place, value in enumerate(values)}
    places = {word: by_key[folding(word)] for word in words}
    codes = np.array([places.get(word, -1) for word in tokens.words], dtype=np.int64)
    remark = None
    if alike and not as_spelled:
        joined = _alike(alike, folding)
        first, *others = joined or alike
        second = next(word for word in others if widest(word) == widest(first))
        verdict = "one value" if joined else "different values"
        remark = f"{quoted(first)} and {quoted(second)} are read as {verdict}"
    written = dict(zip(tokens.words[::-1], tokens.as_written().words[::-1], strict=True))
    return Categories(tuple(map(written.__getitem__, values)), codes[tokens.codes], remark)


def class_code(label: str, classes: Iterable[object]) -> int | None:
    """The place of a label that the user names."""
    names = list(map(str, classes))
    code = names.index(label) if label in names else int(match(Tokens.of([label]), names)[0][0])
    return code if 0 <= code < len(names) else None


def match(tokens: Tokens, values: Sequence[str]) -> tuple[Ints, list[str]]:
    """Each row's position in `values`, and the unknown words, whose positions follow them."""
    foldings: list[Folding] = [] if tokens.exact else [_tidied, _caseless]
    if _are_numbers(values):
        foldings = [_by_whole_value if tokens.exact else by_value]
    elif not tokens.exact and _are_numbers(value.replace(",", ".") for value in values):
        foldings = [_by_value_with_comma]
    spelled = {value: place for place, value in enumerate(values)}
    # Another spelling counts only where it cannot stand for two of the values.
    folded = [
        (folding, {folding(value): place for value, place in spelled.items()})
        for folding in foldings
        if not _alike(values, folding)
    ]
    unknown: dict[str, int] = {}

    def place(word: str, written: str) -> int:
        if written in spelled or word in spelled or word in tokens.markers:
            return spelled.get(written, spelled.get(word, -1))
        for folding, places in folded:
            if folding(word) in places:
                return places[folding(word)]
        return unknown.setdefault(written, len(values) + len(unknown))

    places = np.array(list(map(place, tokens.words, tokens.as_written().words)), dtype=np.int64)
    return places[tokens.codes], list(unknown)
