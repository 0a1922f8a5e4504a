"""Preprocess, tune, fit. Commands, the library and every fold of a study go through here."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from boostsvm.data.dataset import Dataset
from boostsvm.data.formats.tokens import number
from boostsvm.data.preprocessing.preprocessor import Preprocessor
from boostsvm.errors import DataError, option
from boostsvm.methods.calibration import calibrated
from boostsvm.methods.margins import joined
from boostsvm.methods.method import Recipe
from boostsvm.methods.training import Training
from boostsvm.model.checks import class_weights
from boostsvm.model.trained import HardRow, Origin, TrainedModel, Tuned, TunedCell
from boostsvm.options.settings import Settings
from boostsvm.splitting.grouping import Grouping
from boostsvm.support.arrays import Floats, Ints
from boostsvm.support.workers import Workers
from boostsvm.svm.kernels import Points
from boostsvm.svm.problem import Problem
from boostsvm.svm.solver import Formulation
from boostsvm.tuning.grid import Grid, GridCell
from boostsvm.tuning.search import Tuning, kernel_of, search

_HARDEST_ROWS = 20
# LIBSVM's ε, tolerance and range of C are in the target's unit. Tuning measures them in the
# target's standard deviations instead, so that the unit cannot matter.
_RELATIVE = {"epsilon": 0.03, "tolerance": 0.01}
_RELATIVE_COSTS = (-7, 11, 2)


class Trainer:
    """Training rows, preprocessed once for any number of searches and methods."""

    def __init__(self, data: Dataset, scale: str, kernel: str, workers: Workers) -> None:
        self.data, self.workers = data, workers
        self.preprocessor, values, unseen_norms = Preprocessor.fitted(
            data, scale, workers.memory, kernel
        )
        self._points = Points.of(values, unseen_norms)

    @cached_property
    def grouping(self) -> Grouping | None:
        return self.data.grouping()

    @property
    def _groups(self) -> Ints | None:
        return None if self.grouping is None else self.grouping.codes

    def problem(self, settings: Settings, drawn: bool = False) -> Problem:
        """As LIBSVM's own tools would pose it."""
        classes = self.data.schema.classes or ()
        values = [number(str(label)) for label in classes]
        formulation = Formulation(
            settings.svm_type_for(not classes),
            settings.tolerance,
            settings.nu,
            Formulation.epsilon if settings.epsilon is None else settings.epsilon,
            settings.shrinking,
            drawn,
        )
        return Problem(
            self._points,
            self.data.targets,
            len(classes),
            formulation,
            class_weights(self.data, settings, drawn),
            (values.index(-1), values.index(1)) if -1 in values and 1 in values else None,
        )

    def grid(self, settings: Settings) -> Grid:
        """A C or γ that is neither given nor searched is svm-train's default."""
        highest_index = int(self.preprocessor.indices(self.data.schema.indices).max(initial=1))
        return Grid(*settings.axes, settings.cost or 1.0, settings.gamma or 1 / highest_index)

    @cached_property
    def _spread(self) -> float:
        return float(f"{np.clip(self.data.targets.std() or 1.0, 1e-90, 1e90):.6g}")

    def _for_target(self, settings: Settings | None) -> dict[str, float]:
        if settings is None or not self.data.is_regression:
            return {}
        shares = {name: share for name, share in _RELATIVE.items() if settings.lacks(name)}
        return {name: float(f"{share * self._spread:.6g}") for name, share in shares.items()}

    def tune(self, settings: Settings) -> Tuned:
        grid = self.grid(settings)
        if self.data.is_regression and settings.lacks("log2c"):
            grid = grid._replace(log2c=_RELATIVE_COSTS, cost_unit=self._spread)
        problem = self.problem(settings.updated(**self._for_target(settings)))
        weights = problem.class_weights if settings.class_weight or settings.balance else None
        problem = replace(problem, groups=self._groups, metric_weights=weights)
        found = search(problem, grid, settings, self.workers)

        def at(cell: GridCell) -> TunedCell:
            cost, gamma, rate = grid.cost(cell.log2c), grid.gamma(cell.log2g), found.rates[cell]
            return TunedCell(cost, gamma, found.metric.name, rate, found.rows, len(found.capped))

        return Tuned(at(found.best), at(found.best_for_members))

    def cross_validated(self, settings: Settings) -> Tuning:
        """One SVM at the given C and γ, as by svm-train -v."""
        problem = replace(self.problem(settings), groups=self._groups)
        return search(problem, self.grid(settings), settings.updated(search="full"), self.workers)

    @cached_property
    def _origin(self) -> Origin:
        return Origin(self.data.name, self.data.fingerprint(), len(self.data))

    def train(self, recipe: Recipe) -> TrainedModel:
        return self.fit(recipe, self.tune(recipe.search) if recipe.search else None)

    def fit(self, recipe: Recipe, tuned: Tuned | None) -> TrainedModel:
        data, method, chosen = self.data, recipe.method, self._for_target(recipe.search)
        settings = recipe.settings.updated(**chosen)
        size, grid = method.draw_size(settings, data.strata), self.grid(settings)
        cell = (tuned.best_for_members if method.is_ensemble else tuned.best) if tuned else None
        cost, gamma = (cell.cost, cell.gamma) if cell else (grid.fixed_cost, grid.fixed_gamma)
        if cell and grid.log2c and size < cell.rows:
            # C weighs a sum over rows, so on fewer rows it must grow to regularise as tuned.
            cost = float(f"{cost * cell.rows / size:.6g}")
        if method.searches:
            chosen |= {"cost": cost, "gamma": gamma}
        problem, kernel = self.problem(settings, method.draws), kernel_of(settings, gamma)
        problem = replace(
            problem, groups=self._groups if method.is_ensemble or settings.probabilities else None
        )
        rounds = settings.rounds if method.is_ensemble else 1
        with self.workers.listener.stage("Training", rounds) as advance:
            training = Training(problem, kernel, cost, size, data.weights, settings, self.workers)
            fitted = method.grow(replace(training, on_round=advance))
        for member in fitted.members:
            if not (np.isfinite(member.svm.coef).all() and np.isfinite(member.svm.rho).all()):
                remedy = f"scale the data, or change {option('nu')} or {option('cost')}"
                raise DataError(data.source, f"LIBSVM found no finite solution; {remedy}")
        calibration = None
        if settings.probabilities:
            with self.workers.listener.stage("Calibrating", 1) as advance:
                held = method.held_out(replace(training, on_round=advance), fitted)
            calibration = calibrated(training, held, method.fadings)
        return TrainedModel(
            method,
            recipe.request.updated(scale=self.preprocessor.scale, **chosen),
            self._origin,
            data.schema,
            self.preprocessor,
            joined(self._points, fitted.members, fitted.blend).compacted(),
            fitted.history,
            cell,
            _hardest_rows(data, fitted.row_weights),
            calibration,
        )


def _hardest_rows(data: Dataset, weights: Floats | None) -> tuple[HardRow, ...]:
    if weights is None:
        return ()
    rows, classes = np.argsort(-weights, kind="stable")[:_HARDEST_ROWS], data.schema.classes
    labels = [classes[target] if classes else target for target in data.targets[rows].tolist()]
    return tuple(map(HardRow, data.lines[rows].tolist(), labels, weights[rows].tolist()))
