"""The library's keywords with their types, so that an editor can show them.

They mirror the tables in options/settings.py, which check the values. A test keeps the two in step.
"""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal, TypeAlias, TypedDict, TypeVar, get_args

from numpy.typing import ArrayLike

from boostsvm.options.kinds import OutsideSplitter
from boostsvm.support.files import PathLike

# A column's name, or its number from 1.
Column: TypeAlias = str | int
# Begin, end and step of the exponents, as a tuple or as text. None searches nothing.
Exponents: TypeAlias = tuple[float, float, float] | str | None


class RunKeywords(TypedDict, total=False):
    jobs: int | None
    memory: str | float | None
    scheduler: str | None


class FormatKeywords(RunKeywords, total=False):
    header: bool | None
    no_comments: bool
    separator: str | None
    decimal: Literal[".", ","] | None
    date_order: Literal["dmy", "mdy", "ymd"] | None
    missing: str | float | Sequence[str | float] | None
    encoding: str | None
    sheet: str | int | None
    labels: PathLike | None


class LoadKeywords(FormatKeywords, total=False):
    label: Column | None
    drop: Column | Sequence[Column] | None
    keep: Column | Sequence[Column] | None
    categorical: Column | Sequence[Column] | None
    group: Column | ArrayLike | None
    time: Column | ArrayLike | None
    weight: Column | ArrayLike | None
    # This is scikit-learn's name for `weight`.
    sample_weight: Column | ArrayLike | None
    test_labels: PathLike | None
    task: Literal["auto", "classification", "regression"]


class TrainKeywords(LoadKeywords, total=False):
    cost: float | None
    gamma: float | None
    scale: Literal["auto", "none", "minmax", "standard"]
    kernel: Literal["linear", "polynomial", "poly", "rbf", "sigmoid", 0, 1, 2, 3]
    degree: int
    coef0: float
    svm_type: Literal["c-svc", "nu-svc", "epsilon-svr", "nu-svr", 0, 1, 3, 4] | None
    nu: float
    epsilon: float | None
    tolerance: float
    shrinking: bool
    class_weight: Literal["balanced"] | Mapping[Any, float] | None
    search: Literal["auto", "full", "fast", "growing"]
    log2c: Exponents
    log2g: Exponents
    tune_folds: int
    tune_rows: int | None
    metric: str | None
    seed: int
    rounds: int
    sample_size: int | float | None
    target_error: float | None
    balance: bool
    probabilities: bool


class CompareKeywords(TrainKeywords, total=False):
    positive: object
    # Names, Methods and scikit-learn estimators; or a dict of those, and of variants, by name.
    methods: str | Sequence[Any] | Mapping[str, Any] | None
    vary: str | Sequence[str] | Mapping[str, Iterable[Any]] | None
    reference: str | None
    folds: int | OutsideSplitter
    holdout: float | None
    repeats: int
    noise: float
    importance: bool


class PredictKeywords(FormatKeywords, total=False):
    positive: object
    probabilities: bool
    threshold: float | None


class LoadModelKeywords(RunKeywords, total=False):
    range: PathLike | None


Function = TypeVar("Function", bound=Callable[..., Any])


def with_keywords_shown(function: Function) -> Function:
    """Spell out `**options: Unpack[...]` for `help` and notebooks, which read the signature."""
    signature = inspect.signature(function)
    *parameters, options = signature.parameters.values()
    (keywords,) = get_args(options.annotation)
    for name, annotation in keywords.__annotations__.items():
        kind = inspect.Parameter.KEYWORD_ONLY
        parameters.append(inspect.Parameter(name, kind, default=None, annotation=annotation))
    function.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    return function
