"""Boost-plus: boosting over SVMs with different kernels, each judged out of fold.

Boost-SVM's members share one kernel, and so their mistakes; and they are judged on rows that they
have seen, so one that memorises looks perfect. docs/methods.md gives the whole recipe.
"""

from boostsvm.methods.boost_plus.run import Run, part_size
from boostsvm.methods.drawing import sample_size
from boostsvm.methods.method import Method
from boostsvm.methods.setup import TrainingResult, TrainingSetup
from boostsvm.options.settings import EnsembleOptions, Settings
from boostsvm.support.arrays import Ints


class BoostPlus(Method):
    name = "boost-plus"
    title = "Boost-plus"
    version = 2
    searches = False
    draws = False
    # It has probabilities without being calibrated, so that option is not among these.
    options = (*EnsembleOptions.options, "seed", "metric", "tune_folds", "tune_rows")

    def adapted_options(self, request: Settings, regression: bool) -> tuple[str, ...]:
        return ("kernel", "tolerance", "epsilon", "shrinking", "tune_folds")

    def sample_size(self, settings: Settings, strata: Ints) -> int:
        """The most rows in a local member's part."""
        return part_size(strata) if settings.sample_size is None else sample_size(settings, strata)

    def train(self, setup: TrainingSetup) -> TrainingResult:
        return Run(setup).result()


METHOD = BoostPlus()
