"""Every option, declared once. Flags, help, config keys, keywords and repeat lines come from here.

A table's docstring is its heading in --help. Nothing here loads NumPy.
"""

from collections.abc import Mapping
from typing import Any

from boostsvm.metrics import METRICS
from boostsvm.options.declaration import (
    POSITIVE,
    SWITCH,
    ZERO_OR_ONE,
    Kind,
    Option,
    Request,
    one_of,
    real,
    refusal,
    several,
    text,
    whole,
)
from boostsvm.options.kinds import (
    AXIS,
    COLUMN,
    FOLDS,
    SEPARATOR,
    Axis,
    ClassWeight,
    OutsideSplitter,
    PerRow,
    checked_class_weight,
    checked_jobs,
    checked_sample_size,
    count_or_fraction,
    libsvm_choice,
    per_row,
    weight_texts,
)
from boostsvm.options.sweep import sweep
from boostsvm.support import limits
from boostsvm.support.memory import memory_bytes

# The built-in methods. Each has its file in methods/.
METHODS = ("svm", "bagging", "boost", "adaboost-svm", "boost-plus")
DEFAULT_METHOD = "boost-plus"
# compare runs these by default, as far as they suit the task.
COMPARED_METHODS = ("svm", "bagging", "boost", "boost-plus")
# compare tests the other methods against this one by default.
REFERENCE = "svm"
# What compare can run beside the methods, from scikit-learn.
BASELINES = ("random-forest", "gradient-boosting", "logistic")
# These are in the order of svm-train's numbers for -t.
KERNELS = ("linear", "polynomial", "rbf", "sigmoid", "precomputed")
# These are in the order of svm-train's numbers for -s.
SVM_TYPES = ("c-svc", "nu-svc", "one-class", "epsilon-svr", "nu-svr")
TASKS = ("auto", "classification", "regression")
# The orders of day, month and year in a date such as 01/02/03.
DATE_ORDERS = ("dmy", "mdy", "ymd")
STUDY_FORMATS = ("table", "markdown", "latex", "csv", "json")


def _methods(name: str, value: Any) -> tuple[str, ...]:
    """The names are not checked here but in the study's plan, as a config can define more."""
    words = value if isinstance(value, list | tuple) else str(value).split(",")
    if not words:
        raise refusal(name, f"some of {', '.join(METHODS)}", value)
    return tuple(str(word).strip() for word in words)


class SvmOptions(Request):
    """SVM (as in svm-train)"""

    cost = Option[float | None](
        None,
        POSITIVE,
        "C. Default: tuned.",
        "-c",
        matters=lambda settings: settings.svm_type != "nu-svc",
    )
    gamma = Option[float | None](
        None,
        POSITIVE,
        "Gamma. Default: tuned.",
        "-g",
        matters=lambda settings: settings.kernel != "linear",
    )
    scale = Option("auto", one_of(("auto", "none", "minmax", "standard")), "Feature scaling.")
    kernel = Option(
        "rbf",
        libsvm_choice("-t", KERNELS, unsupported=4, poly="polynomial"),
        "linear, polynomial, rbf, sigmoid, or 0 to 3.",
        "-t",
    )
    degree = Option(
        3,
        whole(0, limits.DEGREE),
        "Polynomial degree.",
        "-d",
        matters=lambda settings: settings.kernel == "polynomial",
    )
    coef0 = Option(
        0.0,
        real(-1e100, 1e100, "a finite number"),
        "Polynomial and sigmoid offset.",
        "-r",
        matters=lambda settings: settings.kernel in ("polynomial", "sigmoid"),
    )
    svm_type = Option[str | None](
        None,
        libsvm_choice("-s", SVM_TYPES, unsupported=2),
        "c-svc, nu-svc, epsilon-svr, nu-svr, or 0, 1, 3, 4.",
        "-s",
    )
    nu = Option(
        0.5,
        real(1e-100, 1, "above 0 and at most 1"),
        "Nu, for nu-svc and nu-svr.",
        "-n",
        matters=lambda settings: settings.svm_type in ("nu-svc", "nu-svr"),
    )
    epsilon = Option[float | None](
        None,
        real(0, 1e100, "a finite number, 0 or more"),
        "Width of epsilon-svr's tube. Default: 0.1, or suited to the target if tuning.",
        "-p",
        matters=lambda settings: settings.svm_type == "epsilon-svr",
    )
    tolerance = Option(0.001, POSITIVE, "Stopping tolerance.", "-e")
    shrinking = Option(True, ZERO_OR_ONE, "Use shrinking.", "-h")
    class_weight = Option[ClassWeight](
        None,
        Kind(checked_class_weight, str, "WEIGHT", weight_texts, repeatable=True),
        "'balanced', or LABEL=WEIGHT (repeatable; also spelled -wLABEL WEIGHT).",
    )


class SearchOptions(Request):
    """Search for C and gamma"""

    search = Option(
        "auto",
        one_of(("auto", "full", "fast", "growing")),
        "Every cell, a race, or races on growing samples. For grid, auto must be given.",
    )
    log2c = Option[Axis](
        (-5, 15, 2),
        AXIS,
        "BEGIN,END,STEP or null.",
        "-log2c",
        matters=lambda settings: settings.lacks("cost"),
    )
    log2g = Option[Axis](
        (3, -15, -2),
        AXIS,
        "BEGIN,END,STEP or null.",
        "-log2g",
        matters=lambda settings: settings.lacks("gamma"),
    )
    tune_folds = Option(5, whole(2, 10**9), "Folds of the search.")
    tune_rows = Option[int | None](
        None, whole(10, 10**9), "Search on a stratified sample of N rows."
    )
    metric = Option[str | None](
        None, one_of(METRICS, "NAME"), f"What to optimise or report: {', '.join(METRICS)}."
    )
    seed = Option(0, whole(0, 2**32 - 1), "Seed of folds and draws.")


class EnsembleOptions(Request):
    """Ensembles"""

    rounds = Option(50, whole(1, limits.ROUNDS), "Most rounds of boosting, or members to bag.")
    sample_size = Option[int | float | None](
        None,
        Kind(checked_sample_size, count_or_fraction, "M"),
        "Rows for each member: a count or a fraction.",
    )
    target_error = Option[float | None](
        None,
        real(0, 1e300, "a share, or an MSE"),
        "Stop at this training error: a share, or an MSE.",
    )
    balance = Option(False, SWITCH, "Give every class the same weight.")


class ProbabilityOptions(Request):
    """Probabilities"""

    probabilities = Option(
        False, SWITCH, "Give each class a probability, or a regression error bars (also -b 1)."
    )


class Settings(SvmOptions, SearchOptions, EnsembleOptions, ProbabilityOptions):
    """What the user asked of a model. A `Recipe` resolves it."""

    def lacks(self, name: str) -> bool:
        """Whether the option was not given, although it can change the result."""
        return name not in self.given and self.options[name].matters(self)

    @property
    def axes(self) -> tuple[Axis, Axis]:
        """The ranges of C and γ that training has to search."""
        cost_axis = self.log2c if self.lacks("cost") else None
        gamma_axis = self.log2g if self.lacks("gamma") else None
        return cost_axis, gamma_axis

    @property
    def kernel_phrase(self) -> str:
        if self.kernel == "polynomial":
            return f"polynomial kernel of degree {self.degree}"
        return "RBF kernel" if self.kernel == "rbf" else f"{self.kernel} kernel"

    def svm_type_for(self, regression: bool) -> str:
        return self.svm_type or ("epsilon-svr" if regression else "c-svc")

    @property
    def implied_task(self) -> str:
        if self.svm_type is None:
            return "auto"
        return "classification" if self.svm_type.endswith("svc") else "regression"


class SweepOnlyOptions(Request):
    """These have no flag of their own, as one value of them would tell little."""

    train_size = Option(
        1.0,
        real(1e-9, 1, "a share above 0 and up to 1, such as 0.5"),
        "Train on this share of each split's training rows.",
    )


def variable_options() -> dict[str, Option[Any]]:
    """The options that --vary can sweep."""
    return {**Settings.options, "noise": Protocol.options["noise"], **SweepOnlyOptions.options}


class PositiveClass(Request):
    positive = Option[str | None](
        None, text("LABEL"), "The class that a threshold, or sensitivity and F1, is about."
    )


class DecisionOptions(PositiveClass, ProbabilityOptions):
    """Probabilities"""

    threshold = Option[float | None](
        None,
        real(0, 1, "a probability from 0 to 1"),
        "Predict the --positive class wherever its probability is at least this.",
    )


class IntervalOptions(Request):
    """Error bars"""

    interval = Option[float | None](
        None,
        real(1e-9, 1 - 1e-9, "a share between 0 and 1, such as 0.9"),
        "Add low and high, between which this share of a regression's true values fall.",
    )


class Protocol(PositiveClass):
    """Protocol"""

    methods = Option[tuple[str, ...] | None](
        None,
        Kind(_methods, str, "LIST"),
        f"From {', '.join(METHODS + BASELINES)}, the config's variants, "
        "and MODULE:NAME for your own. "
        f"Default: {','.join(COMPARED_METHODS)}.",
    )
    vary = Option[Mapping[str, tuple[Any, ...]] | None](
        None,
        sweep(variable_options, m="sample_size", c="cost"),
        "Sweep a setting, noise or train-size, as in rounds=5,10,20. Repeatable.",
    )
    reference = Option[str | None](
        None, text("NAME"), f"What the others are tested against. Default: {REFERENCE}."
    )
    folds = Option[int | OutsideSplitter](10, FOLDS, "Stratified folds, or forward ones in time.")
    holdout = Option[float | None](
        None,
        real(1e-9, 1 - 1e-9, "a share between 0 and 1, such as 0.3"),
        "Test on this share of the rows instead of folds.",
    )
    repeats = Option(1, whole(1, limits.REPEATS), "Times to draw the folds or the holdout.")
    noise = Option(
        0.0, real(0, 1, "a share from 0 to 1"), "Flip this share of the training labels."
    )
    importance = Option(False, SWITCH, "Measure each column's importance on the test rows.")


class ModelOptions(Request):
    """LIBSVM's model files"""

    range = Option[str | None](
        None, text("FILE"), "Scale the rows first, by this range file of svm-scale's."
    )


class RunOptions(Request):
    """Running"""

    jobs = Option[int | None](
        None, Kind(checked_jobs, int, "N"), "Threads. Default: all usable cores.", "-j"
    )
    memory = Option[int | None](
        None,
        Kind(lambda name, size: memory_bytes(size), str, "SIZE"),
        "Budget, such as 4G. Default: half of what the job may use.",
    )
    scheduler = Option[str | None](None, text("ADDRESS"), "Run on this Dask cluster.")


class FormatOptions(Request):
    """Data format"""

    header = Option[bool | None](None, SWITCH, "Whether a table's first row has names.")
    no_comments = Option(False, SWITCH, "Read rows that start with #, % or // as data.")
    separator = Option[str | None](None, SEPARATOR, "What is between cells: a sign, tab or space.")
    decimal = Option[str | None](None, one_of(".,"), "The decimal mark.")
    date_order = Option[str | None](
        None, one_of(DATE_ORDERS), "The order of day, month and year in 01/02/2024."
    )
    missing = Option[tuple[str, ...]]((), several("TEXT"), "A cell that means missing. Repeatable.")
    encoding = Option[str | None](None, text("NAME"), "The text's encoding, such as gbk or cp1250.")
    sheet = Option[str | None](None, text("NAME"), "A workbook's sheet, by name or number.")
    labels = Option[str | None](None, text("FILE"), "A file with each row's label on a line.")


class ReadOptions(FormatOptions):
    """Data (a COLUMN is a name, or a number from 1)"""

    label = Option[str | int | None](None, COLUMN, "The column to predict.")
    drop = Option[tuple[str, ...]]((), several("COLUMN"), "Leave a column out. Repeatable.")
    keep = Option[tuple[str, ...]]((), several("COLUMN"), "Use a date, or what looks like an ID.")
    categorical = Option[tuple[str, ...]]((), several("COLUMN"), "Read a column as categories.")
    group = Option[PerRow[str]](
        None, per_row(str), "Keep rows that share this column in one fold, or none."
    )
    time = Option[PerRow[str]](
        None,
        per_row(str),
        "Test on later rows: by this column, by rows (the file's order), or none.",
    )
    weight = Option[PerRow[float]](None, per_row(float), "The rows' starting weights, or none.")
    test_labels = Option[str | None](None, text("FILE"), "As --labels, for the test file.")
    task = Option("auto", one_of(TASKS), "Classes or a numeric target.")

    def implied_by(self, settings: Settings) -> "ReadOptions":
        """With the task that svm-train's -s implies, unless one is given."""
        return self.updated(task=settings.implied_task) if self.task == "auto" else self

    @property
    def label_files(self) -> tuple[str | None, ...]:
        return self.labels, self.test_labels

    @property
    def for_test(self) -> "ReadOptions":
        return self.updated(labels=self.test_labels)

    @property
    def names_columns(self) -> bool:
        return self.label is not None or bool(self.drop or self.keep or self.categorical)
