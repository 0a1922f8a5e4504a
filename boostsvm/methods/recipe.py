"""A user's request, resolved to the options that are in force for one method and task."""

import shlex
from collections.abc import Iterable
from dataclasses import dataclass

from boostsvm.methods.method import Method
from boostsvm.metrics import chosen_metric
from boostsvm.options.settings import SearchOptions, Settings, SvmOptions


@dataclass(frozen=True, eq=False)
class Recipe:
    method: Method
    request: Settings
    # The request with its defaults filled in, and without the options that cannot change the
    # model. So equal models have equal settings, which can key stored results.
    settings: Settings
    # The same for the search for C and γ, if it needs one. Methods share equal searches.
    search: Settings | None
    # The names of the options that can change the model, whatever their value.
    effective: frozenset[str]

    @classmethod
    def of(cls, method: Method, request: Settings, regression: bool) -> "Recipe":
        method.check(request, regression)
        asked = request.updated(svm_type=request.svm_type_for(regression))
        adapted = method.adapted_options(asked, regression)
        names = [*SvmOptions.options, "balance", *method.options]
        if asked.probabilities and "probabilities" in names:
            # Calibration draws its folds at random.
            names.append("seed")
        search = None
        if method.searches and any(asked.axes):
            metric = asked.metric or ("g-mean" if asked.balance else None)
            asked = asked.updated(metric=chosen_metric(metric, regression).name)
            search_names = [*SvmOptions.options, *SearchOptions.options, "balance"]
            search = in_force(asked, search_names, adapted)
            names += SearchOptions.options
        effective = frozenset(name for name in names if Settings.options[name].matters(asked))
        return cls(method, request, in_force(asked, names, adapted), search, effective)

    @property
    def is_ensemble(self) -> bool:
        return "rounds" in self.effective


def in_force(settings: Settings, names: Iterable[str], adapted: Iterable[str] = ()) -> Settings:
    """Those of the named options that matter, with their defaults filled in.

    An option that is off has no value, and nor has an `adapted` one unless it was given.
    """
    left_to_the_data = set(adapted) - settings.given.keys()
    values = {}
    for name in names:
        row = Settings.options[name]
        value = getattr(settings, name)
        is_off = not value and value == row.default
        if name not in left_to_the_data and row.matters(settings) and not is_off:
            values[name] = value
    return Settings(**values)


def repeating_options(method: Method, settings: Settings, regression: bool) -> str:
    """The command-line options for settings that leave nothing to search."""
    adapted = method.adapted_options(settings, regression)
    words = []
    for name, value in Recipe.of(method, settings, regression).settings.given.items():
        row = Settings.options[name]
        # The SVM's type has no default of its own, but C-SVC goes without saying.
        is_default = value in (row.default, "c-svc")
        if name in adapted or not is_default:
            words += row.words(value)
    return shlex.join(words)
