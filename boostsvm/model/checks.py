"""Refuse, before any work, data and settings that cannot be trained on."""

from collections.abc import Iterable

import numpy as np

from boostsvm.data.dataset import Dataset
from boostsvm.data.formats.categories import class_code
from boostsvm.data.preprocessing.flattening import flattening_note
from boostsvm.data.preprocessing.preprocessor import needs_scaling
from boostsvm.errors import BoostSVMError, DataError, UnclearScaling, listed, option, quoted
from boostsvm.methods.method import Method
from boostsvm.methods.recipe import Recipe
from boostsvm.metrics import chosen_metric
from boostsvm.options.settings import METHODS, REFERENCE, Settings
from boostsvm.support.arrays import Floats, distinct
from boostsvm.support.progress import Listener


def class_weights(data: Dataset, settings: Settings, on_draws: bool = False) -> Floats:
    """Each class's factor of C. Where members draw their rows, the draws see to --balance."""
    classes = data.schema.classes or ()
    given = settings.class_weight
    weights = np.ones(len(classes))
    is_balanced = not on_draws if settings.balance else given == "balanced"
    if is_balanced:
        counts = np.bincount(data.targets, minlength=len(classes))
        weights = len(data) / (np.count_nonzero(counts) * np.maximum(counts, 1))
    if given and not isinstance(given, str):
        for label, weight in given.items():
            code = class_code(label, classes)
            if code is None:
                cause = f"it has no class {quoted(label)} to weight; use {listed(classes)}"
                raise DataError(data.source, cause)
            weights[code] *= weight
    return weights


def refuse_row_weights(data: Dataset, learner: str) -> None:
    """For a learner that would silently ignore them."""
    if data.is_weighted:
        ensembles = listed(name for name in METHODS if name != REFERENCE)
        cause = f"its rows have weights, which {learner} cannot honour"
        remedy = f"choose among the methods {ensembles}, or give {option('weight', 'none')}"
        raise DataError(data.source, f"{cause}; {remedy}")


def _check_task(data: Dataset, settings: Settings) -> None:
    task = "regression" if data.is_regression else "classification"
    if settings.implied_task not in ("auto", task):
        given = option("svm_type", settings.svm_type)
        raise BoostSVMError(f"{given} cannot do {task}; change it or {option('task')}")
    if data.is_regression and (settings.class_weight or settings.balance):
        remedy = f"leave out {option('class_weight')} and {option('balance')}"
        raise BoostSVMError(f"a regression has no classes; {remedy}")
    # Each of these refuses an option that does not suit the data.
    chosen_metric(settings.metric, data.is_regression)
    class_weights(data, settings)


def _check_nu(data: Dataset, nu: float) -> None:
    counts = np.unique(data.targets, return_counts=True)[1]
    largest_feasible = 2 * counts.min() / (counts.min() + counts.max())
    if nu > largest_feasible:
        cause = f"ν = {nu:g} is infeasible for its class sizes"
        raise DataError(data.source, f"{cause}; set {option('nu')} below {largest_feasible:.3g}")


def check_data(data: Dataset, settings: Settings) -> None:
    classes = data.schema.classes
    if classes is not None and len(distinct(data.targets)) < 2:
        only = quoted(classes[data.targets[0]])
        raise DataError(data.source, f"it has only one class, {only}; training needs two or more")
    if len(data) < 2:
        raise DataError(data.source, "it has only one row; training needs more")
    _check_task(data, settings)
    if settings.svm_type == "nu-svc":
        _check_nu(data, settings.nu)


def _check_scaling_is_clear(data: Dataset, request: Settings) -> None:
    """A given C or γ may be meant for LIBSVM rows as they are, or for scaled ones."""
    is_given = request.cost is not None or request.gamma is not None
    if is_given and request.scale == "auto" and data.schema.kind != "table" and needs_scaling(data):
        cause = "its values are not scaled to [-1, 1], and C and γ hold only for one scaling"
        remedy = f"add {option('scale', 'none')} or {option('scale', 'minmax')}"
        raise UnclearScaling(data.source, f"{cause}; {remedy}")


def checked_recipe(data: Dataset, method: Method, request: Settings) -> Recipe:
    check_data(data, request)
    with_defaults = method.with_defaults(request, data.strata, data.is_regression)
    recipe = Recipe.of(method, with_defaults, data.is_regression)
    if not recipe.is_ensemble:
        refuse_row_weights(data, method.name)
    if not method.reads_columns(recipe.settings, data.features):
        _check_scaling_is_clear(data, request)
    return recipe


def warn_of_strays(data: Dataset, recipes: Iterable[Recipe], listener: Listener) -> None:
    """Say so if some recipe keeps svm-scale's numbers, and a stray value spoils those."""
    scales = {
        one.settings.scale
        for one in recipes
        if not one.method.reads_columns(one.settings, data.features)
    }
    is_scaled = bool(scales - {"none", "auto"}) or ("auto" in scales and needs_scaling(data))
    if is_scaled and (note := flattening_note(data)):
        listener.warn(f"{data.source}: {note}")
