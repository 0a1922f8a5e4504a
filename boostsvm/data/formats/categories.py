"""From a column's words to its categories, and from new words to the categories of training.

People spell one value in several ways. A folding gives such spellings the same key.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from boostsvm.data.formats.tokens import FIRST_INEXACT_INTEGER, Tokens, number
from boostsvm.errors import quoted
from boostsvm.support.arrays import Ints

Folding: TypeAlias = Callable[[str], Hashable]
# Markers of a missing value that are also names: sodium, North America, a null result.
_MARKERS_THAT_ARE_NAMES = {"na", "null"}
# How R and databases spell them when they do mean a missing value.
_MARKERS_OF_PROGRAMS = {"NA", "NULL", "null"}
# A whole number without leading zeros, such as 7, 7.0 or 7e2.
_PLAIN_WHOLE = re.compile(r"[-+]?(0|[1-9]\d*)(\.0*)?([eE]\+?\d+)?")
# Case matters in chemical symbols and genotypes, such as Co and AaBB.
_SYMBOL = re.compile(r".{0,2}|((.)\2+)+", re.IGNORECASE)
# Case matters too if a capital stands inside a word, as in mPa.
_INNER_CAPITAL = re.compile(r"[a-z][A-Z]")


def by_value(word: str) -> Hashable:
    """The folding of numbers by their value. Other words stay as they are."""
    value = number(word)
    if value is None:
        return word
    # Whole numbers too long for a float are told apart by their digits.
    return word.lstrip("+0") if abs(value) >= FIRST_INEXACT_INTEGER else value


def _by_whole_value(word: str) -> Hashable:
    return by_value(word) if _PLAIN_WHOLE.fullmatch(word) else word


def _by_value_with_comma(word: str) -> Hashable:
    return by_value(word.replace(",", "."))


def _tidied(word: str) -> str:
    # C4.5's files, such as adult.test, end each row with a full stop.
    return unicodedata.normalize("NFKC", word).removesuffix(".")


def _caseless(word: str) -> str:
    return _tidied(word).casefold()


def _sort_key(word: str) -> tuple[int, float, str, str]:
    """Numbers by size, then words by the alphabet."""
    value = number(word)
    if value is None:
        return 1, 0.0, _caseless(word), word
    return 0, value, word.lstrip("+0"), word


def _are_numbers(words: Iterable[str]) -> bool:
    return all(number(word) is not None for word in words)


def _lookalikes(words: Sequence[str], folding: Folding) -> list[str]:
    """The words that share their key with another."""
    keys = list(map(folding, words))
    counts = Counter(keys)
    return [word for word, key in zip(words, keys, strict=True) if counts[key] > 1]


def _safe_folding(lookalikes: list[str], words: list[str], as_spelled: bool) -> Folding:
    """The folding that joins only what is plainly one value. `str` joins nothing."""
    if not lookalikes:
        return str
    if _are_numbers(words):
        # 1 and 1.0 are one number, but a file that has 1.1 and 1.10, or 7 and 007, has codes.
        return by_value if all(map(_PLAIN_WHOLE.fullmatch, lookalikes)) else str
    if as_spelled:
        return str
    case_matters = all(map(_SYMBOL.fullmatch, words)) or any(map(_INNER_CAPITAL.search, lookalikes))
    return _tidied if case_matters else _caseless


def _present_words(tokens: Tokens, is_label: bool) -> list[str]:
    """The distinct words that are not missing. Among other text, "Na" or "null" is a value too."""
    words = list(dict.fromkeys(tokens.words))
    markers = tokens.markers
    names = {word for word in markers if word.lower() in _MARKERS_THAT_ARE_NAMES}
    # A feature's missing cells are a category too, so a lone marker loses nothing by being missing.
    is_lone_marker = not is_label and len(markers) == 1 and markers <= _MARKERS_OF_PROGRAMS
    if names and not is_lone_marker and not _are_numbers(set(words) - markers):
        markers = markers - names
    return [word for word in words if word not in markers]


def _lookalike_remark(lookalikes: list[str], used: Folding, widest: Folding) -> str:
    """Say whether two lookalikes are one value or two. A pair that was joined is named first."""
    joined = _lookalikes(lookalikes, used)
    first, *others = joined or lookalikes
    second = next(word for word in others if widest(word) == widest(first))
    verdict = "one value" if joined else "different values"
    return f"{quoted(first)} and {quoted(second)} are read as {verdict}"


class Categories(NamedTuple):
    values: tuple[str, ...]
    # Each row's position in `values`, or -1 if it is missing.
    codes: Ints
    # What became of two spellings that look alike, if any do.
    remark: str | None


def categorise(tokens: Tokens, is_label: bool = False, as_spelled: bool = False) -> Categories:
    """The column's sorted categories, each in the file's first spelling of it.

    `as_spelled` says that the user asked for categories, so that no two words are joined.
    """
    if as_spelled or not _are_numbers(set(tokens.words) - tokens.markers):
        tokens = tokens.as_written()
    words = _present_words(tokens, is_label)
    widest: Folding = by_value if _are_numbers(words) else _caseless
    lookalikes = [] if tokens.exact else _lookalikes(words, widest)
    folding = _safe_folding(lookalikes, words, as_spelled)

    first_word_by_key: dict[Hashable, str] = {}
    for word in words:
        first_word_by_key.setdefault(folding(word), word)
    values = sorted(first_word_by_key.values(), key=_sort_key)
    code_by_key = {folding(value): code for code, value in enumerate(values)}
    code_by_word = {word: code_by_key[folding(word)] for word in words}
    codes = np.array([code_by_word.get(word, -1) for word in tokens.words], dtype=np.int64)

    # The lists are reversed so that a word's first spelling is the one that stays in the dict.
    spelling_of = dict(zip(tokens.words[::-1], tokens.as_written().words[::-1], strict=True))
    remark = None
    if lookalikes and not as_spelled:
        remark = _lookalike_remark(lookalikes, folding, widest)
    return Categories(tuple(spelling_of[value] for value in values), codes[tokens.codes], remark)


def _foldings_for_matching(values: Sequence[str], exact: bool) -> list[Folding]:
    """The ways in which a new word may differ from a known value, the strictest first."""
    if _are_numbers(values):
        return [_by_whole_value if exact else by_value]
    if exact:
        return []
    if _are_numbers(value.replace(",", ".") for value in values):
        return [_by_value_with_comma]
    return [_tidied, _caseless]


def match(tokens: Tokens, values: Sequence[str]) -> tuple[Ints, list[str]]:
    """Each row's position in `values`, and the unknown words, whose positions follow them.

    A missing cell has the position -1.
    """
    code_by_value = {value: code for code, value in enumerate(values)}
    # Another spelling counts only where it cannot stand for two of the values.
    codes_by_folding = {
        folding: {folding(value): code for value, code in code_by_value.items()}
        for folding in _foldings_for_matching(values, tokens.exact)
        if not _lookalikes(values, folding)
    }
    unknown: dict[str, int] = {}

    def code_of(word: str, written: str) -> int:
        for spelling in (written, word):
            if spelling in code_by_value:
                return code_by_value[spelling]
        if word in tokens.markers:
            return -1
        for folding, code_by_key in codes_by_folding.items():
            if folding(word) in code_by_key:
                return code_by_key[folding(word)]
        return unknown.setdefault(written, len(values) + len(unknown))

    codes = np.array(list(map(code_of, tokens.words, tokens.as_written().words)), dtype=np.int64)
    return codes[tokens.codes], list(unknown)


def class_code(label: str, classes: Iterable[object]) -> int | None:
    """The position among the classes of a label that the user names."""
    names = list(map(str, classes))
    if label in names:
        return names.index(label)
    codes, _ = match(Tokens.of([label]), names)
    return int(codes[0]) if 0 <= codes[0] < len(names) else None
