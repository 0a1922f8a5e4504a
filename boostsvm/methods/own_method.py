"""A user's method, as the rest of boostsvm sees it."""

from copy import deepcopy

import numpy as np

from boostsvm.errors import BoostSVMError, option
from boostsvm.methods.method import Method
from boostsvm.methods.setup import TrainingResult, TrainingSetup
from boostsvm.methods.voting import train_vote
from boostsvm.support.outside_code import fingerprint, showing_tracebacks, source_key


class OwnMethod(Method):
    """It reads only what docs/extending.md names from the user's object.

    So the object may call its other attributes what it likes, even `sample_size` or `options`.
    """

    def __init__(self, given: Method) -> None:
        self._given = given
        self.name = type(given).__name__
        self.title = str(given.title or self.name)
        if type(given).members is Method.members:
            raise BoostSVMError(f"{self.name} lacks members(self, training); see docs/extending.md")
        self.regresses = bool(given.regresses)
        self.draws = bool(given.draws)
        self.searches = bool(given.searches)
        if not self.draws:
            self.options = tuple(name for name in self.options if name != "sample_size")
        # `fingerprint` leaves out installed packages, but the method's own may be upgraded.
        self._keys = (source_key(type(given).__module__), fingerprint(given))

    def identity(self) -> list[object] | None:
        return None if None in self._keys else [self.name, *self._keys]

    def train(self, setup: TrainingSetup) -> TrainingResult:
        with showing_tracebacks(self.name):
            # Folds run side by side, so each gets a copy in which it may keep its own state.
            result = train_vote(deepcopy(self._given).members, setup)
        if not result.has_drawn:
            self._check_nothing_was_ignored(setup, result.has_read_weights)
        return result

    def _check_nothing_was_ignored(self, setup: TrainingSetup, has_read_weights: bool) -> None:
        """`draw` is what honours the sample size, the balance and the rows' weights."""
        is_unbalanced = setup.settings.balance and not has_read_weights
        if self.draws and (is_unbalanced or setup.sample_size != len(setup.problem)):
            cause = f"{self.name} never calls training.draw(), but C was chosen for such samples"
            raise BoostSVMError(f"{cause}; set draws = False in its class")
        if np.ptp(setup.row_weights) > 0 and not has_read_weights:
            cause = f"the rows have weights, which {self.name} ignores"
            remedy = f"use training.draw() or training.weights, or give {option('weight', 'none')}"
            raise BoostSVMError(f"{cause}; {remedy}")
