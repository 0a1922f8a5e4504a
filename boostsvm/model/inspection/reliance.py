"""How much a model relies on each column: what the estimators give as `feature_importances_`."""

import numpy as np

from boostsvm.data.dataset import Dataset
from boostsvm.metrics import chosen_metric
from boostsvm.model.inspection.importance import importance, sampled
from boostsvm.model.inspection.shuffling import model_responder
from boostsvm.model.trained import TrainedModel
from boostsvm.support.arrays import Floats
from boostsvm.support.workers import Workers

# This many training rows are kept, to measure on.
_KEPT_ROWS = 100
# A shift varies little between shuffles, and needs no SD here.
_SHUFFLES = 2


class Reliance:
    """It is measured when it is first asked for.

    A loss of accuracy would be 0 for most columns, so this is the shift of the model's output.
    """

    def __init__(self, model: TrainedModel, training: Dataset) -> None:
        self._model = model
        self._rows = sampled(training, _KEPT_ROWS, np.random.default_rng(model.settings.seed))
        self._shares: Floats | None = None

    def shares(self, workers: Workers) -> Floats:
        """By column. They add up to 1, unless no column shifts the output."""
        if self._shares is None:
            metric = chosen_metric(None, self._rows.is_regression)
            respond = model_responder(self._model, workers)
            seed = self._model.settings.seed
            shifts = importance(respond, self._rows, metric, seed, workers, _SHUFFLES).shifts
            self._shares = shifts / (shifts.sum() or 1.0)
        return self._shares.copy()
