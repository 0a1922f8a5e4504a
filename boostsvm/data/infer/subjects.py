"""Which rows an ID column holds together: those with one value, or with one stem."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from operator import itemgetter

import numpy as np

from boostsvm.data.formats.cells import sampled
from boostsvm.data.groups import grouping_of
from boostsvm.data.infer.columns import RawColumn
from boostsvm.splitting.grouping import Grouping
from boostsvm.support.arrays import Ints

FEWEST_SUBJECTS = 5
# With this share of distinct values, a column names records, and only its stems name subjects.
_UNIQUE_SHARE = 0.9
# A name is cut at its separators and after its numbers: sub, -01, _run, -2; or S01, b.
_PIECE, _MOST_PIECES = r"[\W_]*+[^\W\d_]*+\d*+", 16
_AFTER_COUNTER = re.compile(r"\d+[\W_]+(\D+\d?)")
_BY_CHANCE = 1e-4


def have_digits(words: list[str]) -> bool:
    return all(re.search(r"\d", word) for word in sampled(words))


def come_in_runs(codes: Ints) -> bool:
    """Whether the rows of each value stand together, as a subject's records do."""
    return bool(np.count_nonzero(np.diff(codes)) < np.count_nonzero(np.bincount(codes)))


def decides(codes: Ints, labels: Ints) -> bool:
    """Whether the rows of each value have one label, and chance would hardly have it so."""
    label_of = np.full(codes.max() + 1, -1)
    label_of[codes] = labels
    if (label_of[codes] != labels).any():
        return False
    repeats = len(codes) - np.count_nonzero(label_of >= 0)
    return bool(repeats * np.log(np.bincount(labels).max() / len(labels)) < np.log(_BY_CHANCE))


def is_label_again(codes: Ints, labels: Ints) -> bool:
    counts = (np.count_nonzero(np.bincount(one)) for one in (codes, labels))
    return len(set(counts)) == 1 and decides(codes, labels)


def _stems(words: list[str]) -> Iterator[list[str]]:
    """Ways to shorten the words, the likeliest first."""
    sample = sampled(words)
    if all(map(_AFTER_COUNTER.fullmatch, sample)):
        yield [found[1] if (found := _AFTER_COUNTER.fullmatch(word)) else word for word in words]
    groups = 1
    for pieces in range(1, _MOST_PIECES):
        start = re.compile(f"(?:{_PIECE}){{{pieces}}}").match
        in_sample = set(map(itemgetter(0), filter(None, map(start, sample))))
        if in_sample == set(sample):
            return
        if len(in_sample) > groups:
            groups = len(in_sample)
            yield list(map(itemgetter(0), filter(None, map(start, words))))


def _by_stem(column: RawColumn, labels: Ints | None) -> Grouping | None:
    """The shortest stem that is not the class, if its counters start anew or its rows run."""
    tokens, is_counted = column.tokens.as_written(), have_digits(column.words)
    if not is_counted and any(" " in word for word in sampled(column.words)):
        return None
    for stems in _stems(tokens.words):
        how = f"rows with the same stem of {column.title}"
        if (found := grouping_of(replace(tokens, words=stems), how)) is None:
            return None
        is_class = labels is not None and is_label_again(found.codes, labels)
        if found.codes.max() + 1 < FEWEST_SUBJECTS or is_class:
            continue
        counters = Counter(map(str.removeprefix, tokens.words, stems))
        # Where many names are all stem, and few share one, the rest meet by accident.
        if counters[""] > (1 - _UNIQUE_SHARE) * len(stems) and 2 * found.codes.max() > len(stems):
            return None
        if 2 * len(counters) <= len(stems) or (is_counted and come_in_runs(found.codes)):
            return found
    return None


def subjects(column: RawColumn, labels: Ints | None) -> Grouping | None:
    """The rows that share the column's value, or its stem if nearly every row has its own."""
    is_unique = not column.is_whole and column.distinct >= _UNIQUE_SHARE * len(column.values)
    by_stem = _by_stem(column, labels) if is_unique else None
    return by_stem or grouping_of(column.tokens, f"rows with the same value of {column.title}")
