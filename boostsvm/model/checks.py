"""Refuse, before any work, data and settings that cannot be trained on."""

import numpy as np

from boostsvm.data.dataset import Dataset
from boostsvm.data.formats.categories import class_code
from boostsvm.data.preprocessing.preprocessor import needs_scaling
from boostsvm.errors import BoostSVMError, DataError, UnclearScaling, listed, option, quoted
from boostsvm.methods import method_named
from boostsvm.methods.method import Method, Recipe
from boostsvm.metrics import chosen_metric
from boostsvm.options.settings import METHODS, Settings
from boostsvm.support.arrays import Floats, distinct


def class_weights(data: Dataset, settings: Settings, drawn: bool = False) -> Floats:
    """The factors of C. For rows that are `drawn`, --balance is the draws' business."""
    classes, given = data.schema.classes or (), settings.class_weight
    weights = np.ones(len(classes))
    if (not drawn) if settings.balance else given == "balanced":
        counts = np.bincount(data.targets, minlength=len(classes))
        weights = len(data) / (np.count_nonzero(counts) * np.maximum(counts, 1))
    if given and not isinstance(given, str):
        for label, weight in given.items():
            if (code := class_code(label, classes)) is None:
                cause = f"it has no class {quoted(label)} to weight; use {listed(classes)}"
                raise DataError(data.source, cause)
            weights[code] *= weight
    return weights


def _check_weights(data: Dataset, method: Method | None) -> None:
    if data.is_weighted and not (method and method.weighs_rows):
        able = listed(name for name in METHODS if method_named(name).weighs_rows)
        cause = f"its rows have weights, which {method.name if method else 'a search or baseline'}"
        remedy = f"choose among the methods {able}, or give {option('weight', 'none')}"
        raise DataError(data.source, f"{cause} cannot honour; {remedy}")


def check_data(data: Dataset, settings: Settings, method: Method | None = None) -> None:
    source, classes = data.source, data.schema.classes
    _check_weights(data, method)
    if classes is not None and len(distinct(data.targets)) < 2:
        only = quoted(classes[data.targets[0]])
        raise DataError(source, f"it has only one class, {only}; training needs two or more")
    if len(data) < 2:
        raise DataError(source, "it has only one row; training needs more")
    task = "regression" if classes is None else "classification"
    if settings.implied_task not in ("auto", task):
        given = option("svm_type", settings.svm_type)
        raise BoostSVMError(f"{given} cannot do {task}; change it or {option('task')}")
    if classes is None and (settings.class_weight or settings.balance):
        remedy = f"leave out {option('class_weight')} and {option('balance')}"
        raise BoostSVMError(f"a regression has no classes; {remedy}")
    if classes is None and settings.probabilities:
        raise BoostSVMError(f"a regression has no classes; leave out {option('probabilities')}")
    chosen_metric(settings.metric, classes is None)
    class_weights(data, settings)
    if settings.svm_type == "nu-svc":
        counts = np.unique(data.targets, return_counts=True)[1]
        if settings.nu > (most := 2 * counts.min() / (counts.min() + counts.max())):
            cause = f"ν = {settings.nu:g} is infeasible for its class sizes"
            raise DataError(source, f"{cause}; set {option('nu')} below {most:.3g}")


def checked_recipe(data: Dataset, method: Method, request: Settings) -> Recipe:
    check_data(data, request, method)
    regression = data.is_regression
    recipe = method.recipe(method.suited(request, data.strata, regression), regression)
    is_given = request.cost is not None or request.gamma is not None
    if is_given and request.scale == "auto" and data.schema.kind != "table" and needs_scaling(data):
        cause = "its values are not scaled to [-1, 1], and C and γ hold only for one scaling"
        remedy = f"add {option('scale', 'none')} or {option('scale', 'minmax')}"
        raise UnclearScaling(data.source, f"{cause}; {remedy}")
    return recipe
