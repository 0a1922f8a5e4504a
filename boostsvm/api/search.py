"""A search on its own: grid.py's, with its file of rates and the hints that it lacks."""

import math
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike

from boostsvm.api.grid_result import GridResult
from boostsvm.api.keywords import TrainKeywords, with_keywords_shown
from boostsvm.api.session import Session, library_call
from boostsvm.data.dataset import Dataset
from boostsvm.data.loading import Data
from boostsvm.data.preprocessing.flattening import flattening_note
from boostsvm.data.preprocessing.preprocessor import needs_scaling
from boostsvm.data.preprocessing.scaling import Scaling
from boostsvm.errors import BoostSVMError, listed, option
from boostsvm.methods.recipe import in_force, repeating_options
from boostsvm.methods.svm import PlainSvm
from boostsvm.metrics import chosen_metric
from boostsvm.model.checks import check_data, refuse_row_weights
from boostsvm.model.trainer import Trainer
from boostsvm.options.settings import Settings, SvmOptions
from boostsvm.splitting.splitter import Splitter
from boostsvm.splitting.time_order import ranks_of
from boostsvm.support.files import is_stream
from boostsvm.tuning.effort import chosen_search
from boostsvm.tuning.grid import Grid, Rates
from boostsvm.tuning.outfile import first_release_key, read_rates, write_rates
from boostsvm.tuning.search import Tuning, search
from boostsvm.version import RATES_VERSION, result_key

# The options that a cell's rate depends on. It is the same in any range, raced or not.
_RATE_OPTIONS = (*SvmOptions.options, "tune_folds", "tune_rows", "metric", "seed", "balance")
# If the commonest class has this percentage of the rows, any rate looks good, so a note says so.
_HIGH_MAJORITY = 80


def _requested_splitter(session: Session, trainer: Trainer) -> Splitter:
    """grid.py's folds, unless the user asked for groups or for time order."""
    data = trainer.data
    grouping = trainer.grouping
    time_order = data.time_order
    if grouping is not None and not data.is_grouped_by_request:
        session.listener.warn(
            f"{data.source}: grid.py's folds split up {grouping.how}, so its rates may "
            "be too high; train and compare keep them together"
        )
        grouping = None
    if time_order is not None and not data.is_timed_by_request:
        session.listener.warn(
            f"{data.source}: grid.py's folds shuffle the rows all the same, so its rates may "
            f"be too high; give {option('time')} to hold out blocks of time"
        )
        time_order = None
    return Splitter.of(grouping, time_order)


class GridSearch:
    def __init__(self, session: Session, data: Dataset, resume: str | None = None) -> None:
        self._session = session
        self._data = data
        request = session.settings
        refuse_row_weights(data, "a search")
        check_data(data, request)
        # Like grid.py, it leaves LIBSVM rows as they are.
        is_raw = request.scale == "auto" and data.schema.kind != "table"
        trainer = Trainer(
            data, "none" if is_raw else request.scale, request.kernel, session.workers
        )
        self._grid = _whole_grid(trainer, request)
        self.order = self._grid.cells()
        self.scale = trainer.preprocessor.scale
        self.metric = chosen_metric(request.metric, data.is_regression)
        how = request.given.get("search", "full")
        if how == "auto":
            how = chosen_search(request, data.strata, data.is_regression)
        self._settings = request.updated(scale=self.scale, metric=self.metric.name, search=how)
        splitter = _requested_splitter(session, trainer)
        self._problem = replace(trainer.problem(self._settings), splitter=splitter)
        self._keys = self._search_keys(trainer.preprocessor.scaling)
        self.resumed = {} if resume is None else read_rates(Path(resume), self.order, *self._keys)
        session.warn_no_effect(request.given.keys() - self._effective_options(), "on this search")
        if self.scale != "none":
            session.listener.note(f"Scaling: {trainer.preprocessor.describe()}")
            if note := flattening_note(data):
                session.listener.warn(f"{data.source}: {note}")
        elif is_raw and needs_scaling(data):
            session.listener.note(
                "The values are not scaled to [-1, 1] and are used as they are, like grid.py; "
                f"{option('scale', 'minmax')} is usually faster and more accurate."
            )

    def _effective_options(self) -> set[str]:
        settings = self._settings
        typed = settings.updated(svm_type=settings.svm_type_for(self._data.is_regression))
        names = {name for name in _RATE_OPTIONS if Settings.options[name].matters(typed)}
        fixed_values = {"log2c": settings.cost, "log2g": settings.gamma}
        searched_ranges = {name for name, value in fixed_values.items() if value is None}
        # A given C or γ has an effect even where it does not matter, as it removes an axis.
        return names | searched_ranges | {"search", "cost", "gamma"}

    def _search_keys(self, scaling: Scaling | None) -> list[str]:
        """What tells this search's file of rates from another's. The first is the one to write."""
        fingerprint = self._data.fingerprint()
        particulars: list[object] = []
        if self._settings.search == "growing":
            particulars.append("growing")
        if (groups := self._problem.splitter.groups) is not None:
            particulars.append(groups.tolist())
        if (times := self._problem.splitter.times) is not None:
            particulars += ["time", ranks_of(times).tolist()]
        if scaling is not None and scaling.keeps_zeros:
            # Which features keep their zeros is this program's own choice, and not svm-scale's.
            particulars.append(scaling.low.tolist())
        options = in_force(self._settings, _RATE_OPTIONS).given
        key = result_key(fingerprint, options, *particulars, version=RATES_VERSION)
        # A file that release 0.1.0 stored can be resumed too. It knew none of those particulars.
        return [key] if particulars else [key, first_release_key(fingerprint, self._settings)]

    def run(
        self, out: str | None = None, on_rates: Callable[[Rates], None] = lambda rates: None
    ) -> Tuning:
        def record(rates: Rates, is_last: bool = False) -> None:
            if out is not None and (is_last or not is_stream(out)):
                write_rates(Path(out), self.order, rates, self._keys[0])
            on_rates(rates)

        session = self._session
        tuning = search(
            self._problem, self._grid, self._settings, session.workers, self.resumed, record
        )
        record(tuning.rates, is_last=True)
        if tuning.capped:
            cells = (" ".join(f"{v:g}" for v in cell if v is not None) for cell in tuning.capped)
            session.warn_capped(f"{len(tuning.capped)} cells ({listed(cells, 12)})", self.scale)
        for axis in self._grid.edges(tuning.best):
            hint = f"The best cell is on the edge of -{axis}; a wider range may do better."
            session.listener.note(hint)
        self._compare_with_majority(tuning)
        return tuning

    def _compare_with_majority(self, tuning: Tuning) -> None:
        """An accuracy means little if always answering the commonest class comes close to it."""
        classes = self._data.schema.classes
        if classes is None or tuning.metric.name != "accuracy" or tuning.rate is None:
            return
        counts = np.bincount(self._data.targets)
        majority = 100 * counts.max() / counts.sum()
        baseline = f"always answering {classes[counts.argmax()]} gives {majority:.4g}%"
        remedy = f"{option('metric', 'balanced-accuracy')} counts each class alike"
        # The best of many cells is ahead by a standard error through luck alone.
        standard_error = math.sqrt(majority * (100 - majority) / tuning.rows)
        if tuning.rate <= majority + standard_error:
            self._session.listener.warn(f"{baseline}, about as much as the best cell; {remedy}")
        elif majority >= _HIGH_MAJORITY:
            self._session.listener.note(f"For comparison, {baseline}; {remedy}.")

    def repeating(self, tuning: Tuning) -> str:
        chosen = self._settings.updated(cost=tuning.cost, gamma=tuning.gamma)
        return repeating_options(PlainSvm(), chosen, self._data.is_regression)


def _whole_grid(trainer: Trainer, request: Settings) -> Grid:
    """Like grid.py, it also searches an axis that changes nothing, such as a linear kernel's γ."""
    grid = trainer.grid(request)._replace(
        log2c=None if request.cost else request.log2c,
        log2g=None if request.gamma else request.log2g,
    )
    if grid.log2c is None and grid.log2g is None:
        raise BoostSVMError("there is nothing to search; leave C or γ to its range")
    return grid


@with_keywords_shown
def grid_search(
    data: Data, y: ArrayLike | None = None, **options: Unpack[TrainKeywords]
) -> GridResult:
    """grid.py's search, with its folds, rates and tie rule."""
    with library_call(options, TrainKeywords) as session:
        grid = GridSearch(session, session.training(data, y))
        tuning = grid.run()
    rates = {(cell.log2c, cell.log2g): rate for cell, rate in tuning.rates.items()}
    best = (tuning.best.log2c, tuning.best.log2g)
    return GridResult(
        tuning.cost, tuning.gamma, grid.scale, tuning.metric.name, tuning.rate, rates, best
    )
