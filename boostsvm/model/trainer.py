"""Preprocess, tune, fit. Commands, the library and every fold of a study go through here."""

from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from boostsvm.data.dataset import Dataset
from boostsvm.data.formats.tokens import number
from boostsvm.data.preprocessing.columns import ColumnKinds
from boostsvm.data.preprocessing.preprocessor import Preprocessor
from boostsvm.errors import DataError, option
from boostsvm.methods.recipe import Recipe
from boostsvm.methods.setup import TrainingResult, TrainingSetup
from boostsvm.model.checks import class_weights
from boostsvm.model.trained import HardRow, Origin, TrainedModel
from boostsvm.options.settings import Settings
from boostsvm.predictors.error_bars import ErrorBars
from boostsvm.predictors.predictor import Predictor
from boostsvm.splitting.grouping import Grouping
from boostsvm.splitting.splitter import Splitter
from boostsvm.support.arrays import Floats
from boostsvm.support.workers import Workers
from boostsvm.svm.kernels import kernel_of
from boostsvm.svm.points import Points
from boostsvm.svm.problem import Formulation, Problem
from boostsvm.tuning.grid import Grid
from boostsvm.tuning.winners import Tuned, TunedCell

if TYPE_CHECKING:
    from boostsvm.tuning.search import Tuning

# A model remembers this many of its hardest rows.
_HARDEST_ROWS = 20
# LIBSVM's ε and tolerance are in the target's unit. A tuned regression sets them to these shares
# of the target's standard deviation, so that the unit cannot matter.
_IN_STANDARD_DEVIATIONS = {"epsilon": 0.03, "tolerance": 0.01}
# Its C is searched over this range, times that standard deviation.
_LOG2C_IN_STANDARD_DEVIATIONS = (-7, 11, 2)
# That deviation is held within this factor of 1, so that every C of the grid is a valid option.
_UNIT_RANGE = 1e90


def _six_digits(value: float) -> float:
    """A derived setting is rounded, so that the line that repeats a model is short and exact."""
    return float(f"{value:.6g}")


class _Prepared(NamedTuple):
    """The training rows as a method gets them. Only raw columns come with their kinds."""

    preprocessor: Preprocessor
    points: Points
    columns: ColumnKinds | None = None


class Trainer:
    """Training rows, preprocessed once for any number of searches and methods."""

    def __init__(self, data: Dataset, scale: str, kernel: str, workers: Workers) -> None:
        self.data = data
        self.workers = workers
        self._scale = scale
        self._kernel = kernel

    @cached_property
    def _scaled(self) -> _Prepared:
        preprocessor, values, unseen_norms = Preprocessor.fitted(
            self.data, self._scale, self.workers.memory, self._kernel
        )
        return _Prepared(preprocessor, Points.of(values, unseen_norms))

    @cached_property
    def _raw_columns(self) -> _Prepared:
        preprocessor = Preprocessor.keeping_columns(self.data, self._scale)
        points = Points.of(*preprocessor.apply(self.data, self.workers.memory))
        return _Prepared(preprocessor, points, ColumnKinds.of(self.data.schema))

    @property
    def preprocessor(self) -> Preprocessor:
        return self._scaled.preprocessor

    @cached_property
    def grouping(self) -> Grouping | None:
        return self.data.grouping()

    @cached_property
    def splitter(self) -> Splitter:
        return Splitter.of(self.grouping, self.data.time_order)

    def problem(self, settings: Settings) -> Problem:
        """As LIBSVM's own tools would pose it, and so with no rows held together."""
        return self._problem(self._scaled.points, settings, on_draws=False)

    def _problem(self, points: Points, settings: Settings, on_draws: bool) -> Problem:
        classes = self.data.schema.classes or ()
        values = [number(str(label)) for label in classes]
        # Where the labels are -1 and +1, LIBSVM puts +1 first, whichever it meets first.
        minus_plus = (values.index(-1), values.index(1)) if -1 in values and 1 in values else None
        formulation = Formulation(
            settings.svm_type_for(regression=not classes),
            settings.tolerance,
            settings.nu,
            Formulation.epsilon if settings.epsilon is None else settings.epsilon,
            settings.shrinking,
            on_draws,
        )
        weights = class_weights(self.data, settings, on_draws)
        return Problem(points, self.data.targets, len(classes), formulation, weights, minus_plus)

    def grid(self, settings: Settings) -> Grid:
        """A C or γ that is neither given nor searched is svm-train's default."""
        return self._grid(settings, self.preprocessor)

    def _grid(self, settings: Settings, preprocessor: Preprocessor) -> Grid:
        highest_index = int(preprocessor.indices(self.data.schema.indices).max(initial=1))
        return Grid(*settings.axes, settings.cost or 1.0, settings.gamma or 1 / highest_index)

    @cached_property
    def _target_unit(self) -> float:
        return _six_digits(np.clip(self.data.targets.std() or 1.0, 1 / _UNIT_RANGE, _UNIT_RANGE))

    def _suited_to_target(self, search_settings: Settings | None) -> dict[str, float]:
        """The ε and tolerance of a tuned regression, as far as they are not given."""
        if search_settings is None or not self.data.is_regression:
            return {}
        return {
            name: _six_digits(share * self._target_unit)
            for name, share in _IN_STANDARD_DEVIATIONS.items()
            if search_settings.lacks(name)
        }

    def tune(self, settings: Settings) -> Tuned:
        grid = self.grid(settings)
        if self.data.is_regression and settings.lacks("log2c"):
            grid = grid._replace(log2c=_LOG2C_IN_STANDARD_DEVIATIONS, cost_unit=self._target_unit)
        problem = self.problem(settings.updated(**self._suited_to_target(settings)))
        # Unless the metric weighs the classes too, the search would undo their weights.
        weights = problem.class_weights if settings.class_weight or settings.balance else None
        problem = replace(problem, splitter=self.splitter, metric_weights=weights)
        return self._search(problem, grid, settings).winners(grid)

    def _search(self, problem: Problem, grid: Grid, settings: Settings) -> "Tuning":
        # Training with a given C and γ starts sooner without the search's modules.
        from boostsvm.tuning.search import search

        return search(problem, grid, settings, self.workers)

    def cross_validated(self, settings: Settings) -> "Tuning":
        """One SVM at the given C and γ, as by svm-train -v."""
        problem = replace(self.problem(settings), splitter=self.splitter)
        return self._search(problem, self.grid(settings), settings.updated(search="full"))

    @cached_property
    def _origin(self) -> Origin:
        return Origin(self.data.name, self.data.fingerprint(), len(self.data))

    def train(self, recipe: Recipe) -> TrainedModel:
        tuned = self.tune(recipe.search) if recipe.search else None
        return self.fit(recipe, tuned, with_error_bars=self.data.is_regression)

    def fit(
        self, recipe: Recipe, tuned: Tuned | None, with_error_bars: bool = False
    ) -> TrainedModel:
        """`tuned` is the outcome of the recipe's search, if it has one."""
        cell = None
        if tuned is not None:
            cell = tuned.best_for_members if recipe.is_ensemble else tuned.best
        derived = self._suited_to_target(recipe.search)
        reads_columns = recipe.method.reads_columns(recipe.settings, self.data.features)
        prepared = self._raw_columns if reads_columns else self._scaled
        setup = self._setup(prepared, recipe, recipe.settings.updated(**derived), cell)
        if cell is not None:
            derived |= {"cost": setup.cost, "gamma": setup.kernel.gamma}
        steps = setup.settings.rounds if recipe.is_ensemble else 1
        with self.workers.listener.stage("Training", steps) as advance:
            result = recipe.method.train(replace(setup, on_round=advance))
        if not result.predictor.is_finite:
            remedy = f"scale the data, or change {option('nu')} or {option('cost')}"
            raise DataError(self.data.source, f"LIBSVM found no finite solution; {remedy}")
        return TrainedModel(
            recipe.method,
            recipe.request.updated(scale=prepared.preprocessor.scale, **derived),
            self._origin,
            self.data.schema,
            prepared.preprocessor,
            self._calibrated_if_asked(recipe, result, setup),
            cell,
            _hardest_rows(self.data, result.final_weights),
            result.depends_on_rounds,
            self._error_bars(recipe, result, setup) if with_error_bars else None,
        )

    def _setup(
        self, prepared: _Prepared, recipe: Recipe, settings: Settings, cell: TunedCell | None
    ) -> TrainingSetup:
        grid = self._grid(settings, prepared.preprocessor)
        sample_size = recipe.method.sample_size(settings, self.data.strata)
        cost, gamma = (cell.cost, cell.gamma) if cell else (grid.fixed_cost, grid.fixed_gamma)
        if cell and grid.log2c and sample_size < cell.rows:
            # C weighs a sum over rows, so on fewer rows it must grow to regularise as tuned.
            cost = _six_digits(cost * cell.rows / sample_size)
        problem = self._problem(prepared.points, settings, recipe.method.draws)
        # Looking for repeated rows takes time, which a lone SVM with no folds is spared.
        if recipe.is_ensemble or settings.probabilities:
            problem = replace(problem, splitter=self.splitter)
        kernel = kernel_of(settings, gamma)
        weights = self.data.weights
        return TrainingSetup(
            problem,
            kernel,
            cost,
            sample_size,
            weights,
            settings,
            self.workers,
            columns=prepared.columns,
        )

    def _calibrated_if_asked(
        self, recipe: Recipe, result: TrainingResult, setup: TrainingSetup
    ) -> Predictor:
        if self.data.is_regression or not setup.settings.probabilities:
            return result.predictor
        from boostsvm.calibration.platt import calibrated

        with self.workers.listener.stage("Calibrating", 1) as advance:
            return calibrated(recipe.method, result, replace(setup, on_round=advance))

    def _error_bars(
        self, recipe: Recipe, result: TrainingResult, setup: TrainingSetup
    ) -> ErrorBars | None:
        """They are free where the method has held out rows anyway. Others must be asked."""
        if result.held_out is None and not setup.settings.probabilities:
            return None
        from boostsvm.calibration import conformal

        held_out = result.held_out
        if held_out is None:
            with self.workers.listener.stage("Calibrating", 1) as advance:
                folds_setup = replace(setup, on_round=advance)
                held_out = conformal.held_out_predictions(recipe.method, folds_setup)
        return conformal.error_bars(result.predictor, held_out, setup)


def _hardest_rows(data: Dataset, weights: Floats | None) -> tuple[HardRow, ...]:
    if weights is None:
        return ()
    classes = data.schema.classes
    rows = np.argsort(-weights, kind="stable")[:_HARDEST_ROWS]
    labels = [classes[target] if classes else target for target in data.targets[rows].tolist()]
    return tuple(map(HardRow, data.lines[rows].tolist(), labels, weights[rows].tolist()))
