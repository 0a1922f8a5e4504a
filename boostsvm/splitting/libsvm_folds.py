"""The folds of `svm-train -v`, which grid.py's rates depend on."""

from collections.abc import Iterator

import numpy as np

from boostsvm.support.arrays import Ints

_MODULUS = 2**31 - 1
# glibc throws away this many values after seeding.
_DISCARDED = 310


def glibc_rand(seed: int) -> Iterator[int]:
    """What rand() returns on Linux after srand(seed), for seeds from 1 to 2³¹ - 2."""
    state = [seed]
    for _ in range(30):
        state.append(state[-1] * 16807 % _MODULUS)
    # The generator is additive, with lags 31 and 3 over a ring of 31 words.
    front = 3
    discarded = 0
    while True:
        state[front] = (state[front] + state[front - 3]) & 0xFFFFFFFF
        if discarded == _DISCARDED:
            yield state[front] >> 1
        else:
            discarded += 1
        front = (front + 1) % 31


def libsvm_folds(strata: Ints, class_order: list[int], folds: int, seed: int) -> list[Ints]:
    """The rows of each fold, in LIBSVM's order. Seed 0 gives svm-train's very folds.

    `class_order` is LIBSVM's order of the classes, and is empty for a regression.
    """
    rand = glibc_rand(seed % (_MODULUS - 1) + 1)
    folds = min(folds, len(strata))
    rows_by_class = [list(range(len(strata)))]
    if class_order and folds < len(strata):
        rows_by_class = [np.flatnonzero(strata == code).tolist() for code in class_order]
    parts: list[list[int]] = [[] for _ in range(folds)]
    for rows in rows_by_class:
        count = len(rows)
        # Each swap depends on the ones before it, so this loop cannot be vectorised.
        for here, drawn in zip(range(count), rand, strict=False):
            there = here + drawn % (count - here)
            rows[here], rows[there] = rows[there], rows[here]
        for fold, part in enumerate(parts):
            part += rows[fold * count // folds : (fold + 1) * count // folds]
    filled = [np.array(part, dtype=np.int64) for part in parts if part]
    if len(filled) > 1:
        return filled
    # Classes of one row all land in the last fold, which leaves nothing to train on. Each row then
    # becomes a fold of its own.
    return list(filled[0][:, None])
