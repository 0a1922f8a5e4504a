"""What a study stores. These types are its format: a new field needs a default."""

from dataclasses import dataclass, field
from itertools import product
from typing import Any

from boostsvm.data.dataset import Label
from boostsvm.model.trained import Tuned
from boostsvm.options.settings import REFERENCE
from boostsvm.study.packed import PackedArray

# The learner that is shown beside the methods, but is not compared with them.
BASELINE = "baseline"


@dataclass(frozen=True)
class Answers:
    """What a learner said of each test row."""

    lines: PackedArray
    truth: PackedArray
    outcome: PackedArray
    # By class and row; more is likelier.
    scores: PackedArray | None


@dataclass(frozen=True)
class FoldResult:
    """One learner on one split."""

    test_rows: int
    metrics: dict[str, float | None]
    # Rows by class, for metrics that only all folds together define.
    tally: list[list[float]] | None = None
    held_out: Answers | None = None
    # Each row's loss on a single split, where `held_out` was not stored.
    losses: list[float] | None = None
    # What the learner says of this fit, for captions.
    facts: dict[str, str] = field(default_factory=dict)
    members: int | None = None
    cost: float | None = None
    gamma: float | None = None
    scale: str | None = None
    # The command-line options that repeat what a search chose.
    options: str | None = None
    capped: int = 0
    # After each round: the tally, and by name the metrics that no tally gives, or else NaN.
    tallies: PackedArray | None = None
    curves: dict[str, PackedArray] = field(default_factory=dict)
    seconds: float = 0.0
    tuning_seconds: float = 0.0
    # Whether the model was cut from a longer run, and has its share of that run's time.
    is_cut: bool = False


@dataclass(frozen=True)
class SearchResult:
    tuned: Tuned
    seconds: float


@dataclass(frozen=True)
class SetRecord:
    """A data set of a study. One that could not be read has only the first three fields."""

    name: str
    error: str | None
    read: dict[str, Any]
    source: str | None = None
    test: str | None = None
    sha256: tuple[str, ...] = ()
    rows: int = 0
    classes: tuple[Label, ...] | None = None
    features: int | None = None
    class_rows: tuple[int, ...] = ()
    # The title of a table's label column.
    target: str | None = None
    positive: str | None = None
    # Its own settings, as text.
    settings: dict[str, str] = field(default_factory=dict)
    # What its Resampling says of itself.
    protocol: str = ""
    held_together: str | None = None
    test_to_train: float | None = None
    splits: list[tuple[int, ...]] = field(default_factory=list)
    # By column, the key of its result on each split.
    keys: dict[str, list[str]] = field(default_factory=dict)
    # A sentence on features that alone give the label exactly.
    giveaway: str | None = None


@dataclass(frozen=True)
class MethodColumn:
    """A method or variant, at those of the sweep's values that affect it."""

    variant: str
    variant_title: str
    at: dict[str, str] = field(default_factory=dict)
    # The points of the sweep for which it stands. A study without a sweep has one.
    points: tuple[int, ...] = (0,)

    @property
    def title(self) -> str:
        return self.variant_title + f" ({point_text(self.at)})" * bool(self.at)


def point_text(point: dict[str, str]) -> str:
    return ", ".join(f"{name.replace('_', ' ')} {value}" for name, value in point.items())


@dataclass(frozen=True)
class Manifest:
    """What the latest run set out to do."""

    versions: dict[str, str]
    seed: int
    metric: str | None
    folds: int
    repeats: int
    # By column, the settings that were asked for.
    methods: dict[str, dict[str, Any]]
    columns: dict[str, MethodColumn]
    datasets: list[SetRecord]
    # A variant, or one column.
    reference: str = REFERENCE
    holdout: float | None = None
    noise: float = 0.0
    # The values of each varied setting, as text.
    sweep: dict[str, list[str]] = field(default_factory=dict)

    @property
    def points(self) -> list[dict[str, str]]:
        return [dict(zip(self.sweep, at, strict=True)) for at in product(*self.sweep.values())]
