"""The loop's steps as a model keeps them: its rounds, and each term's weight after each round."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from boostsvm.methods.boost_plus.stagewise import Step
from boostsvm.predictors.history import Round
from boostsvm.predictors.member import Member
from boostsvm.support.arrays import Floats

_SIZES = "class sizes"


def recorded(
    steps: Sequence[Step], labels: Sequence[str], members: Sequence[Member], regression: bool
) -> tuple[tuple[Round, ...], Floats]:
    """The rounds and the path. `labels` are those of all the candidates."""
    vectors: Counter[str] = Counter()
    for member in members:
        vectors[member.label] += len(member.svm.support)
    kinds = [*((label, 1) for label in labels), (_SIZES, 1), (_SIZES, -1)]
    terms, path = [*vectors, _SIZES], np.zeros((max(1, len(steps)), len(vectors) + 1))
    # A regression's one offset is its mean, which is always added.
    path[:, -1] = regression
    rounds = []
    for number, step in enumerate(steps):
        label, sign = kinds[step.candidate]
        beta = sign * step.beta
        rounds.append(Round(step.error, beta, vectors[label], step.ensemble_error, label))
        path[number:, terms.index(label)] += beta
        path[number, -1] += step.shift
    return tuple(rounds), path
