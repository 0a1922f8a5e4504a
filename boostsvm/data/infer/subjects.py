"""Which rows an ID column holds together: those with one value, or with one stem.

A stem is the part that the names of a subject's records share, as rec_B01 in rec_B01_1 and
rec_B01_2. The rest of a name is its counter.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from operator import itemgetter

import numpy as np

from boostsvm.data.formats.cells import sampled
from boostsvm.data.groups import grouping_of
from boostsvm.data.infer.columns import RawColumn
from boostsvm.splitting.grouping import Grouping
from boostsvm.support.arrays import Ints

# Fewer groups than this are more likely categories than subjects.
FEWEST_SUBJECTS = 5
# With this share of distinct values, a column names records, and only its stems name subjects.
_UNIQUE_SHARE = 0.9
# A name is cut at its separators and after its numbers: sub, -01, _run, -2; or S01, b.
_PIECE = r"[\W_]*+[^\W\d_]*+\d*+"
# A stem has fewer pieces than this.
_MOST_PIECES = 16
# In names such as 3_jackson, the counter comes first and the stem after it.
_STEM_AFTER_COUNTER = re.compile(r"\d+[\W_]+(\D+\d?)")
# A pattern in the labels counts if random labels would show it less often than this.
_BY_CHANCE = 1e-4


def have_digits(words: list[str]) -> bool:
    return all(re.search(r"\d", word) for word in sampled(words))


def _value_count(codes: Ints) -> int:
    return int(np.count_nonzero(np.bincount(codes)))


def come_in_runs(codes: Ints) -> bool:
    """Whether the rows of each value stand together, as a subject's records do."""
    changes = np.count_nonzero(np.diff(codes))
    return bool(changes < _value_count(codes))


def decides_label(codes: Ints, labels: Ints) -> bool:
    """Whether the rows of each value have one label, and chance would hardly have it so."""
    label_of = np.full(codes.max() + 1, -1)
    label_of[codes] = labels
    if (label_of[codes] != labels).any():
        return False
    # Each further row of a value agrees by chance at most as often as the commonest label occurs.
    further_rows = len(codes) - np.count_nonzero(label_of >= 0)
    commonest_share = np.bincount(labels).max() / len(labels)
    return bool(further_rows * np.log(commonest_share) < np.log(_BY_CHANCE))


def is_label_again(codes: Ints, labels: Ints) -> bool:
    """Whether the values are the labels under other names."""
    return _value_count(codes) == _value_count(labels) and decides_label(codes, labels)


def _possible_stems(words: list[str]) -> Iterator[list[str]]:
    """Ways to shorten the words, the likeliest first. Each way has a stem for every word."""
    sample = sampled(words)
    if all(map(_STEM_AFTER_COUNTER.fullmatch, sample)):
        matches = map(_STEM_AFTER_COUNTER.fullmatch, words)
        yield [found[1] if found else word for found, word in zip(matches, words, strict=True)]
    most_stems = 1
    for pieces in range(1, _MOST_PIECES):
        match_start = re.compile(f"(?:{_PIECE}){{{pieces}}}").match
        sample_stems = set(map(itemgetter(0), filter(None, map(match_start, sample))))
        if sample_stems == set(sample):
            return
        # A longer stem is worth a try only if it tells more names apart.
        if len(sample_stems) > most_stems:
            most_stems = len(sample_stems)
            yield list(map(itemgetter(0), filter(None, map(match_start, words))))


def _by_stem(column: RawColumn, labels: Ints | None) -> Grouping | None:
    """The groups of the shortest stem that is not the class, and that behaves like a subject."""
    tokens = column.tokens.as_written()
    is_numbered = have_digits(column.words)
    # People who share a first name are not one subject.
    if not is_numbered and any(" " in word for word in sampled(column.words)):
        return None
    how = f"rows with the same stem of {column.title}"
    for stems in _possible_stems(tokens.words):
        grouping = grouping_of(replace(tokens, words=stems), how)
        if grouping is None:
            return None
        is_class = labels is not None and is_label_again(grouping.codes, labels)
        if grouping.count < FEWEST_SUBJECTS or is_class:
            continue
        counters = list(map(str.removeprefix, tokens.words, stems))
        # If many names have no counter, and most stems are unique, the others match by accident.
        many_lack_counter = counters.count("") > (1 - _UNIQUE_SHARE) * len(stems)
        most_stems_are_unique = 2 * grouping.codes.max() > len(stems)
        if many_lack_counter and most_stems_are_unique:
            return None
        # Each subject's records are counted from the start, so the same counters come again.
        counters_start_anew = 2 * len(set(counters)) <= len(stems)
        if counters_start_anew or (is_numbered and come_in_runs(grouping.codes)):
            return grouping
    return None


def subjects(column: RawColumn, labels: Ints | None) -> Grouping | None:
    """The rows that share the column's value, or its stem if nearly every row has its own."""
    names_records = not column.is_whole and column.distinct >= _UNIQUE_SHARE * len(column.values)
    by_stem = _by_stem(column, labels) if names_records else None
    return by_stem or grouping_of(column.tokens, f"rows with the same value of {column.title}")
