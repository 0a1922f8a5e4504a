"""The decision values of a stand-in: a model that has not seen some rows, and judges them.

Its values need not be like the final model's. Where every α is at its bound, one row more of a
class moves ρ by far more than the values vary. So they are brought to the final model's mean and
spread, pair by pair, as measured on reference rows that both have seen. That uses no held-out row.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from boostsvm.methods.setup import TrainingSetup
from boostsvm.predictors.calibrated import faded_weights
from boostsvm.predictors.vote import Vote
from boostsvm.splitting.stratified import stratified_sample
from boostsvm.support.arrays import Flags, Floats, Ints
from boostsvm.svm.batch import Keep, class_pairs, own_pairs

# There are this many reference rows, or that many for each class if that is more.
_REFERENCE_ROWS = 400
_REFERENCE_ROWS_PER_CLASS = 20


def _mean_by_pair(values: Floats, pairs: Ints, pair_count: int) -> Floats:
    """`pairs` gives the pair of each place along the last axis. A pair without values gets 0."""
    totals = np.zeros((pair_count, *values.shape[:-1]))
    np.add.at(totals, pairs, np.moveaxis(values, -1, 0))
    return np.moveaxis(totals, 0, -1) / np.bincount(pairs, minlength=pair_count).clip(1)


class StandIns:
    """Decision values are by fading, rival class and row, for the pair of the row's own class and
    the rival. They are positive for the pair's first class."""

    def __init__(self, final: Vote, setup: TrainingSetup, fadings: Sequence[float]) -> None:
        self.final = final
        self._setup = setup
        self.fadings = fadings
        problem = setup.problem
        self._pair_count = len(class_pairs(problem.classes)[0])
        count = max(_REFERENCE_ROWS, _REFERENCE_ROWS_PER_CLASS * problem.classes)
        # The folds are dealt from stream 0. A sample from the same shuffle could fall in one fold.
        (rng,) = setup.rng(0).spawn(1)
        self._reference = stratified_sample(problem.strata, min(len(problem), count), rng)
        self._final_on_reference = np.concatenate(list(self._by_member(final, self._reference)), -1)

    def _pairs(self, rows: Ints) -> Ints:
        problem = self._setup.problem
        return own_pairs(problem.targets[rows], problem.classes)[1]

    def _by_member(self, vote: Vote, rows: Ints) -> Iterator[Floats]:
        """By member, rival class and row, for one block of rows after another."""
        setup = self._setup
        pairs = self._pairs(rows)
        start = 0
        for outputs in vote.member_outputs(
            setup.problem.points[rows], Keep.DECISIONS, setup.workers
        ):
            assert outputs.decisions is not None
            end = start + outputs.decisions.shape[-1]
            own = np.take_along_axis(outputs.decisions, pairs[:, None, start:end], axis=0)
            yield own.swapaxes(0, 1)
            start = end

    def _weights(self, vote: Vote) -> Floats:
        """By fading and member."""
        return np.array([faded_weights(vote, fading) for fading in self.fadings])

    def _moments(self, vote: Vote, by_member: Floats, rows: Ints) -> tuple[Floats, Floats]:
        """On those rows: each member's mean by pair, and the vote's spread by fading and pair."""
        pairs = self._pairs(rows).ravel()
        values = by_member.reshape(len(by_member), -1)
        means = _mean_by_pair(values, pairs, self._pair_count)
        centred = self._weights(vote) @ (values - means[:, pairs])
        return means, np.sqrt(_mean_by_pair(centred**2, pairs, self._pair_count))

    def final_moments(self) -> tuple[Floats, Floats]:
        """The mean and the spread of the final model's decision values, by fading and pair."""
        means, spreads = self._moments(self.final, self._final_on_reference, self._reference)
        return self._weights(self.final) @ means, spreads

    def decisions(self, stand_in: Vote, seen: Ints, rows: Ints, may_judge: Flags) -> Floats:
        """For the held-out `rows`, from a stand-in that was trained on the `seen` ones.

        `may_judge` tells, by member and held-out row, whether that member has not seen the row.
        """
        is_shared = np.isin(self._reference, seen)
        shared = self._reference[is_shared]
        on_shared = self._final_on_reference[..., is_shared]
        final_means, final_spreads = self._moments(self.final, on_shared, shared)
        # Beside one huge group, a fold may have trained on none of the reference rows.
        if stand_in is not self.final and len(shared):
            on_shared = np.concatenate(list(self._by_member(stand_in, shared)), axis=-1)
        means, spreads = self._moments(stand_in, on_shared, shared)
        factors = np.divide(final_spreads, spreads, out=np.ones_like(spreads), where=spreads > 0)

        weights = self._weights(stand_in)
        pairs = self._pairs(rows)
        blocks = []
        start = 0
        for by_member in self._by_member(stand_in, rows):
            block = slice(start, start + by_member.shape[-1])
            centred = (by_member - means[:, pairs[:, block]]) * may_judge[:, None, block]
            judges = weights @ may_judge[:, block]
            blocks.append(np.tensordot(weights, centred, 1) / judges[:, None])
            start = block.stop
        centre = self._weights(self.final) @ final_means
        return centre[:, pairs] + factors[:, pairs] * np.concatenate(blocks, axis=-1)
