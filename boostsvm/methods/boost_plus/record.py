"""A finished training as a model keeps it: the members, the rounds, and the columns they used."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from boostsvm.methods.boost_plus.candidates import Candidate
from boostsvm.methods.boost_plus.fitting import FoldFit
from boostsvm.methods.boost_plus.stagewise import Step
from boostsvm.methods.boost_plus.task import Task
from boostsvm.predictors.column_use import ColumnShare, ColumnUse
from boostsvm.predictors.history import History, Round
from boostsvm.predictors.weighted_sum import WeightedSum
from boostsvm.support.arrays import Floats

_CLASS_SIZES = "class sizes"
# A model remembers this many of the columns, and of the sets of columns, that it uses most.
_MOST_LISTED = 20


def _rounds_and_path(
    steps: Sequence[Step], labels: Sequence[str], vectors: Mapping[str, int], regression: bool
) -> tuple[tuple[Round, ...], Floats]:
    """The rounds as `inspect` shows them; and the path, which is each term's weight by round.

    `labels` are those of all the candidates. The terms are the chosen candidates, whose support
    vectors `vectors` counts by label, and then the offsets.
    """
    # After the candidates, a step can choose the classes' log sizes with either sign.
    signed_labels = [*((label, 1) for label in labels), (_CLASS_SIZES, 1), (_CLASS_SIZES, -1)]
    terms = [*vectors, _CLASS_SIZES]
    path = np.zeros((max(1, len(steps)), len(terms)))
    if regression:
        # Its one offset is its mean, which is always added.
        path[:, -1] = 1
    rounds = []
    for number, step in enumerate(steps):
        label, sign = signed_labels[step.candidate]
        beta = sign * step.beta
        rounds.append(Round(step.error, beta, vectors.get(label, 0), step.ensemble_error, label))
        path[number:, terms.index(label)] += beta
        path[number, -1] += step.shift
    return tuple(rounds), path


def _largest(amounts: Counter[tuple[int, ...]], titles: Sequence[str]) -> tuple[ColumnShare, ...]:
    total = amounts.total()
    # A Counter's unary plus keeps only the amounts above 0.
    return tuple(
        ColumnShare(tuple(titles[column] for column in columns), amount / total)
        for columns, amount in (+amounts).most_common(_MOST_LISTED)
    )


def _column_use(task: Task, fits: Sequence[FoldFit]) -> ColumnUse:
    if task.columns is None:
        return ColumnUse()
    gains: Counter[tuple[int, ...]] = Counter()
    weights: Counter[tuple[int, ...]] = Counter()
    for fit in fits:
        if fit.cells is not None:
            gains.update(+fit.cells.gains)
        if fit.column_shares is not None:
            shares = enumerate(fit.column_shares.tolist())
            weights.update({(column,): share for column, share in shares})
    return ColumnUse(_largest(gains, task.columns.titles), _largest(weights, task.columns.titles))


def weighted_sum(
    task: Task,
    candidates: Sequence[Candidate],
    fits: Mapping[Candidate, Sequence[FoldFit]],
    steps: Sequence[Step],
    stopped: str,
    held_out_rows: int,
) -> WeightedSum:
    """The steps chose among `candidates`. `fits` are those of the chosen, with the cells last."""
    vectors = {
        candidate.label(task.settings): sum(
            len(member.svm.support) for fit in own for member in fit.members
        )
        for candidate, own in fits.items()
    }
    labels = [candidate.label(task.settings) for candidate in candidates]
    rounds, path = _rounds_and_path(steps, labels, vectors, not task.problem.classes)
    measured_rows = held_out_rows if held_out_rows < len(task) else None
    history = History(stopped, rounds, measured_rows=measured_rows)
    every_fit = [fit for own in fits.values() for fit in own]
    members = tuple(member for fit in every_fit for member in fit.members)
    cells = tuple(fit.cells.model for fit in every_fit if fit.cells is not None)
    use = _column_use(task, every_fit)
    return WeightedSum(
        task.problem.points, members, history, path, task.offsets, cells, use
    ).settled()
