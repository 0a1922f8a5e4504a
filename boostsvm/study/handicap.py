"""What a study does to a split's training rows before anything learns from them."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from boostsvm.data.dataset import Dataset
from boostsvm.splitting.stratified import nested_sample
from boostsvm.study.resampling import Split

# The random stream of the flips. It lies far from those of folds and rounds, which count from 0.
_NOISE_STREAM = 2**32 - 1
# The random stream that orders the training rows for samples of them.
_SAMPLE_STREAM = 2**32 - 2


class Handicap(NamedTuple):
    """All learners with the same handicap get the same rows and labels. Test rows have none."""

    seed: int
    # The share of the training labels that are flipped, each to another class at random.
    noise: float = 0.0
    # The share of the training rows that are kept.
    train_size: float = 1.0

    @property
    def identity(self) -> list[object]:
        """Its part in the key of a stored result, which is empty if it changes nothing."""
        parts: list[object] = []
        if self.noise:
            parts += ["noise", self.noise, self.seed]
        if self.train_size < 1:
            parts += ["train size", self.train_size, self.seed]
        return parts

    def _flipped(self, training: Dataset, split: Split) -> Dataset:
        rng = np.random.default_rng([self.seed, *split, _NOISE_STREAM])
        rows = len(training)
        classes = len(training.schema.classes or ())
        # The draws are for all rows, so that a larger share adds to the flips of a smaller one.
        is_flipped = rng.permutation(rows) < round(self.noise * rows)
        steps_to_other_class = rng.integers(1, classes, rows)
        other_classes = (training.targets + steps_to_other_class) % classes
        return replace(training, targets=np.where(is_flipped, other_classes, training.targets))

    def applied(self, training: Dataset, split: Split) -> Dataset:
        # The flips come first, so that a row has the same label in samples of every size.
        noisy = self._flipped(training, split) if self.noise else training
        if self.train_size == 1:
            return noisy
        rng = np.random.default_rng([self.seed, *split, _SAMPLE_STREAM])
        grouping = training.grouping()
        groups = np.arange(len(training)) if grouping is None else grouping.codes
        return noisy[nested_sample(noisy.strata, groups, self.train_size, rng)]
