"""What a method says of itself, and how it resolves a request."""

import shlex
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import ClassVar

from boostsvm.errors import BoostSVMError, option
from boostsvm.methods.ensemble import Ensemble
from boostsvm.methods.facts import Fit, usual_facts
from boostsvm.methods.held_out import HeldOut, calibration_folds, out_of_fold
from boostsvm.methods.training import Fitted, History, Training, draw_size
from boostsvm.metrics import chosen_metric
from boostsvm.options.declaration import refusal
from boostsvm.options.settings import EnsembleOptions, SearchOptions, Settings, SvmOptions
from boostsvm.support.arrays import Ints
from boostsvm.svm.problem import rows_with_pairs_up_to
from boostsvm.tuning.effort import chosen_search

# By default, a member draws so few rows that its two largest classes have at most this many.
_DRAWN_PAIR = 4000


@dataclass(frozen=True, eq=False)
class Recipe:
    """A request, resolved for one method and task."""

    method: "Method"
    request: Settings
    # These give a value for each option that can change the model, and for no other. So equal
    # models have equal values, and those key stored results.
    settings: Settings
    # Likewise for the search that the method needs, if any. Methods share equal searches.
    search: Settings | None


class Method(ABC):
    name: ClassVar[str]
    title: ClassVar[str]
    # Raise this with any change to the method's results.
    version: ClassVar[int] = 1
    regresses: ClassVar[bool] = False
    is_ensemble: ClassVar[bool] = True
    # Whether its members train on random draws of the rows.
    draws: ClassVar[bool] = True
    # Whether it takes its C and γ from a search.
    searches: ClassVar[bool] = True
    # Whether it has probabilities without being calibrated.
    gives_probabilities: ClassVar[bool] = False
    # What calibration may choose for a member's weight to fade by, with each one before it.
    fadings: ClassVar[tuple[float, ...]] = (1.0,)
    # Whether it starts from the rows' weights, D_i.
    weighs_rows: ClassVar[bool] = True
    # The options that it uses, besides those of an SVM and of a search.
    options: ClassVar[tuple[str, ...]] = (*EnsembleOptions.options, "seed")

    @abstractmethod
    def grow(self, training: Training) -> Fitted: ...

    def draw_size(self, settings: Settings, strata: Ints) -> int:
        return draw_size(settings, strata) if self.draws else len(strata)

    def first_rounds(
        self, ensemble: Ensemble, history: History, rounds: int
    ) -> tuple[Ensemble, History] | None:
        """Exactly what a run of fewer rounds would have given, or None if it must be run."""
        return None

    def facts(self, fit: Fit) -> dict[str, str]:
        """Phrases for a caption, by the option that each is about, or "tuning"."""
        return usual_facts(fit, self.is_ensemble, self.draws)

    def held_out(self, training: Training, fitted: Fitted) -> HeldOut:
        """What its probabilities are calibrated on: by default, a whole run without each fold."""

        def trained(rows: Ints) -> Ensemble:
            inner = replace(
                training,
                problem=training.problem.lenient[rows],
                size=max(2, round(training.size * len(rows) / len(training.problem))),
                row_weights=training.row_weights[rows],
                on_round=lambda rounds: None,
            )
            return Ensemble(inner.problem.points, tuple(self.grow(inner).members))

        return out_of_fold(training, calibration_folds(training), self.fadings, trained)

    def check(self, request: Settings, regression: bool) -> None:
        if regression and not self.regresses:
            remedy = f"for a numeric target choose {option('method', 'boost-plus')}, bagging or svm"
            raise BoostSVMError(f"{self.name} needs classes; {remedy}")
        if not regression and (request.target_error or 0) > 1:
            raise refusal("target_error", "a share from 0 to 1", request.target_error)

    def adapted(self, request: Settings, regression: bool) -> tuple[str, ...]:
        """The options that it suits to the data unless they are given, whatever their default."""
        return ("log2c", "epsilon", "tolerance") if regression and any(request.axes) else ()

    def suited(self, request: Settings, strata: Ints, regression: bool) -> Settings:
        """The request with the defaults that depend on the data's shape."""
        if request.search == "auto":
            request = request.updated(search=chosen_search(request, strata, regression))
        most = rows_with_pairs_up_to(_DRAWN_PAIR, strata)
        if self.draws and request.sample_size is None and self.draw_size(request, strata) > most:
            return request.updated(sample_size=most)
        return request

    def recipe(self, request: Settings, regression: bool) -> Recipe:
        self.check(request, regression)
        asked = request.updated(svm_type=request.svm_type_for(regression))
        adapted, search = self.adapted(asked, regression), None
        names = [*SvmOptions.options, "balance", *self.options]
        if asked.probabilities and not self.gives_probabilities:
            names += ["probabilities", "seed"]
        if self.searches and any(asked.axes):
            metric = asked.metric or ("g-mean" if asked.balance else None)
            asked = asked.updated(metric=chosen_metric(metric, regression).name)
            search = in_force(
                asked, [*SvmOptions.options, *SearchOptions.options, "balance"], adapted
            )
            names += SearchOptions.options
        return Recipe(self, request, in_force(asked, names, adapted), search)

    def repeating(self, settings: Settings, regression: bool) -> str:
        """The command-line options for settings that leave nothing to search."""
        adapted = self.adapted(settings, regression)
        words = [
            word
            for name, value in self.recipe(settings, regression).settings.given.items()
            if name in adapted or value not in (Settings.options[name].default, "c-svc")
            for word in Settings.options[name].words(value)
        ]
        return shlex.join(words)


class Stepwise(Method):
    """A method whose rounds each add at most one member, and never change the earlier ones."""

    def first_rounds(
        self, ensemble: Ensemble, history: History, rounds: int
    ) -> tuple[Ensemble, History] | None:
        run = history.rounds[:rounds]
        if not (kept := sum(one.beta is not None for one in run)):
            return None
        if len(run) < len(history.rounds):
            history = History(f"it ran all {rounds} rounds", run, None, history.measured_rows)
        return replace(ensemble, members=ensemble.members[:kept]).compacted(), history


def in_force(settings: Settings, names: Iterable[str], adapted: Iterable[str] = ()) -> Settings:
    """Those of the named options that matter, with their defaults filled in. Off is no value."""
    unset = set(adapted) - settings.given.keys()
    values = {
        name: getattr(settings, name)
        for name in names
        if name not in unset and Settings.options[name].matters(settings)
    }
    return Settings(**{k: v for k, v in values.items() if v or Settings.options[k].default != v})
