"""A search on its own: grid.py's, with its file of rates and the hints that it lacks."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from boostsvm.api.session import Session, library_call
from boostsvm.data.dataset import Dataset
from boostsvm.data.loading import Data
from boostsvm.data.preprocessing.preprocessor import needs_scaling
from boostsvm.errors import BoostSVMError, listed, option
from boostsvm.methods import method_named
from boostsvm.methods.method import in_force
from boostsvm.metrics import chosen_metric
from boostsvm.model.checks import check_data
from boostsvm.model.trainer import Trainer
from boostsvm.options.settings import REFERENCE, ReadOptions, Settings, SvmOptions
from boostsvm.support.files import is_stream
from boostsvm.tuning.effort import chosen_search
from boostsvm.tuning.grid import Rates
from boostsvm.tuning.outfile import first_release_key, read_rates, write_rates
from boostsvm.tuning.search import Tuning, search
from boostsvm.version import result_key


class GridSearch:
    def __init__(self, session: Session, data: Dataset, resume: str | None = None) -> None:
        self._session, settings = session, session.settings
        check_data(data, settings)
        # Like grid.py, it leaves LIBSVM rows as they are, and searches axes that change nothing.
        is_raw = settings.scale == "auto" and data.schema.kind != "table"
        self._trainer = Trainer(
            data, "none" if is_raw else settings.scale, settings.kernel, session.workers
        )
        self._grid = self._trainer.grid(settings)._replace(
            log2c=None if settings.cost else settings.log2c,
            log2g=None if settings.gamma else settings.log2g,
        )
        if self._grid.log2c is None and self._grid.log2g is None:
            raise BoostSVMError("there is nothing to search; leave C or γ to its range")
        self.metric = chosen_metric(settings.metric, data.is_regression)
        self.scale, self.order = self._trainer.preprocessor.scale, self._grid.cells()
        how = settings.given.get("search", "full")
        if how == "auto":
            how = chosen_search(settings, data.strata, data.is_regression)
        self._settings = settings.updated(scale=self.scale, metric=self.metric.name, search=how)
        # A cell's rate is the same in any range, raced or not, so those may change between runs.
        deciding = (*SvmOptions.options, "tune_folds", "tune_rows", "metric", "seed", "balance")
        identity: list[object] = [data.fingerprint(), in_force(self._settings, deciding).given]
        identity += [how] * (how == "growing")
        self._problem = self._trainer.problem(self._settings)
        if (grouping := data.grouping()) is not None and data.is_grouped_by_request:
            self._problem = replace(self._problem, groups=grouping.codes)
            identity.append(grouping.codes.tolist())
        elif grouping is not None:
            session.listener.warn(
                f"{data.source}: grid.py's folds split up {grouping.how}, so its rates may be too "
                "high; train and compare keep them together"
            )
        self._key, self.resumed = result_key(*identity), {}
        if resume is not None:
            older = [] if identity[2:] else [first_release_key(str(identity[0]), self._settings)]
            self.resumed = read_rates(Path(resume), self.order, self._key, *older)
        if self.scale != "none":
            session.listener.note(f"Scaling: {self._trainer.preprocessor.describe()}")
        elif is_raw and needs_scaling(data):
            session.listener.note(
                "The values are not scaled to [-1, 1] and are used as they are, like grid.py; "
                f"{option('scale', 'minmax')} is usually faster and more accurate."
            )

    def run(
        self, out: str | None = None, on_rates: Callable[[Rates], None] = lambda rates: None
    ) -> Tuning:
        def record(rates: Rates, is_last: bool = False) -> None:
            if out is not None and (is_last or not is_stream(out)):
                write_rates(Path(out), self.order, rates, self._key)
            on_rates(rates)

        workers = self._session.workers
        tuning = search(self._problem, self._grid, self._settings, workers, self.resumed, record)
        record(tuning.rates, is_last=True)
        if tuning.capped:
            places = (" ".join(f"{v:g}" for v in cell if v is not None) for cell in tuning.capped)
            self._session.warn_capped(
                f"{len(tuning.capped)} cells ({listed(places, 12)})", self.scale
            )
        for axis in self._grid.edges(tuning.best):
            hint = f"The best cell is on the edge of -{axis}; a wider range may do better."
            self._session.listener.note(hint)
        return tuning

    def repeating(self, tuning: Tuning) -> str:
        chosen = self._settings.updated(cost=tuning.cost, gamma=tuning.gamma)
        return method_named(REFERENCE).repeating(chosen, self._trainer.data.is_regression)


@dataclass(frozen=True)
class GridResult:
    cost: float
    gamma: float
    # The scaling under which `cost` and `gamma` hold.
    scale: str
    metric: str
    rate: float | None
    # By (log2c, log2g), in grid.py's order.
    rates: Mapping[tuple[float | None, float | None], float | None]


def grid_search(data: Data, y: ArrayLike | None = None, **options: Any) -> GridResult:
    """grid.py's search, with its folds, rates and tie rule."""
    with library_call(options, Settings, ReadOptions) as session:
        found = (run := GridSearch(session, session.training(data, y))).run()
    rates = {(cell.log2c, cell.log2g): rate for cell, rate in found.rates.items()}
    return GridResult(found.cost, found.gamma, run.scale, found.metric.name, found.rate, rates)
