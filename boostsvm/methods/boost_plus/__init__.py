"""Boost-plus: boosting over SVMs with different kernels, each judged out of fold.

Boost-SVM's members share one kernel, and so their mistakes; and they are judged on rows that they
have seen, so one that memorises looks perfect. docs/methods.md gives the whole recipe.
"""

from dataclasses import replace

from boostsvm.methods.boost_plus.record import weighed
from boostsvm.methods.boost_plus.run import Run, part_size
from boostsvm.methods.ensemble import Ensemble
from boostsvm.methods.facts import Fit
from boostsvm.methods.margins import MarginSum, joined
from boostsvm.methods.method import Method
from boostsvm.methods.training import Fitted, History, Training, draw_size
from boostsvm.options.settings import EnsembleOptions, Settings
from boostsvm.support.arrays import Ints


class BoostPlus(Method):
    name, title, version = "boost-plus", "Boost-plus", 2
    regresses, searches, draws, gives_probabilities = True, False, False, True
    options = (*EnsembleOptions.options, "seed", "metric", "tune_folds", "tune_rows")

    def adapted(self, request: Settings, regression: bool) -> tuple[str, ...]:
        return ("kernel", "tolerance", "epsilon", "shrinking", "tune_folds")

    def draw_size(self, settings: Settings, strata: Ints) -> int:
        """The most rows in a part."""
        return part_size(strata) if settings.sample_size is None else draw_size(settings, strata)

    def grow(self, training: Training) -> Fitted:
        return Run(training).fitted()

    def first_rounds(
        self, ensemble: Ensemble, history: History, rounds: int
    ) -> tuple[Ensemble, History] | None:
        assert isinstance(ensemble, MarginSum)
        run, blend = history.rounds[:rounds], ensemble.blend
        used = {step.kernel for step in run}
        if not (members := [one for one in ensemble.members if one.label in used]):
            return None
        if len(run) < len(history.rounds):
            history = replace(history, stopped=f"it ran all {rounds} rounds", rounds=run)
        path = blend.path[:rounds, [*(label in used for label in ensemble.labels), True]]
        return joined(ensemble.vectors, *weighed(members, path, blend.offsets)).compacted(), history

    def facts(self, fit: Fit) -> dict[str, str]:
        settings, facts = fit.settings, super().facts(fit)
        is_fixed = "kernel" in settings.given or settings.gamma
        facts["kernel"] = f"{facts['kernel']} on several views" if is_fixed else "several kernels"
        folds = f"{settings.tune_folds} " * ("tune_folds" in settings.given)
        facts["tuning"] = f"weighted out of {folds}inner folds, with no grid"
        if fit.size < fit.rows:
            facts["sample_size"] = f"local members on at most {fit.size} rows"
        if settings.metric:
            facts["metric"] = f"for {settings.metric}"
        return facts


METHOD = BoostPlus()
