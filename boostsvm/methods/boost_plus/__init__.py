"""Boost-plus: boosting over SVMs with different kernels, each judged out of fold.

Boost-SVM's members share one kernel, and so their mistakes; and they are judged on rows that they
have seen, so one that memorises looks perfect. docs/boost-plus.md gives the whole recipe, and
run.py follows it step by step.
"""

from boostsvm.methods.boost_plus.budget import Budget
from boostsvm.methods.boost_plus.candidates import names_kernel
from boostsvm.methods.drawing import sample_size
from boostsvm.methods.method import Method
from boostsvm.methods.setup import TrainingResult, TrainingSetup
from boostsvm.options.settings import EnsembleOptions, Settings
from boostsvm.support.arrays import Ints, Matrix


class BoostPlus(Method):
    """Its training code is imported on use, since loading a model needs none of it."""

    name = "boost-plus"
    title = "Boost-plus"
    version = 3
    searches = False
    draws = False
    # It has probabilities without being calibrated, so that option is not among these.
    options = (*EnsembleOptions.options, "seed", "metric", "tune_folds", "tune_rows")

    def adapted_options(self, request: Settings, regression: bool) -> tuple[str, ...]:
        return ("kernel", "tolerance", "epsilon", "shrinking", "tune_folds")

    def reads_columns(self, settings: Settings, features: Matrix) -> bool:
        from boostsvm.methods.boost_plus.view_learner import is_wide

        return not names_kernel(settings) and not is_wide(features)

    def sample_size(self, settings: Settings, strata: Ints) -> int:
        """The most rows in one kernel SVM."""
        if settings.sample_size is None:
            return Budget(len(strata)).part_rows(strata)
        return sample_size(settings, strata)

    def train(self, setup: TrainingSetup) -> TrainingResult:
        from boostsvm.methods.boost_plus.run import train

        return train(setup)


METHOD = BoostPlus()
