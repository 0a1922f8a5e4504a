"""What a study stores. These types are its format: a new field needs a default."""

from dataclasses import dataclass, field
from itertools import product
from typing import Any

from boostsvm.data.dataset import Label
from boostsvm.options.settings import REFERENCE
from boostsvm.study.packed import PackedArray
from boostsvm.support.arrays import Ints
from boostsvm.tuning.winners import Tuned

# The name of the learner that always predicts the commonest class, or the mean. It is shown beside
# the methods, but is not compared with them.
BASELINE = "baseline"


@dataclass(frozen=True)
class Answers:
    """A learner's prediction for each test row of a fold."""

    # Each row's line in its file.
    lines: PackedArray
    # Each row's class code or number, and the one that was predicted for it.
    truth: PackedArray
    outcome: PackedArray
    # By class and row; a higher score makes the class likelier.
    scores: PackedArray | None


@dataclass(frozen=True)
class Diversity:
    """The members of a vote on a fold's test rows. What takes a pair is None for a lone member."""

    # Their mean error, in percent or as an MSE.
    member_error: float
    # For a pair, on average: the percentage of rows on which the two differ, or for a regression
    # their mean squared difference.
    disagreement: float | None = None
    # Cohen's κ of a pair, on average. A regression has none.
    kappa: float | None = None
    # Two rows: the κ and the mean error of each of some pairs.
    pairs: PackedArray | None = None


@dataclass(frozen=True)
class FoldImportance:
    """What shuffling each column did on a fold's test rows. Of wide data, only a few columns."""

    # The key of the `ImportanceRequest` that this answers.
    key: str
    metric: str
    # By column: its name and position, the metric's mean loss, and the shift of the output.
    names: list[str]
    columns: PackedArray
    losses: PackedArray
    shifts: PackedArray


@dataclass(frozen=True)
class FoldResult:
    """One learner on one split."""

    test_rows: int
    metrics: dict[str, float | None]
    # A Tally's three arrays. They give the metrics that a single fold may leave undefined.
    tally: list[list[float]] | None = None
    held_out: Answers | None = None
    # Release 0.1.0 stored no `held_out`, but on a single split it stored each row's loss.
    losses: list[float] | None = None
    # For captions, a phrase on each topic, such as "50 rounds" for "rounds".
    facts: dict[str, str] = field(default_factory=dict)
    members: int | None = None
    cost: float | None = None
    gamma: float | None = None
    scale: str | None = None
    # The command-line options that repeat what a search chose.
    options: str | None = None
    # How many SVMs stopped at LIBSVM's limit of iterations.
    capped: int = 0
    # The Tally after each round.
    tallies: PackedArray | None = None
    # Each other metric after each round, with NaN where it was not measured.
    curves: dict[str, PackedArray] = field(default_factory=dict)
    # The time to tune and train, and the part of it that tuning took.
    seconds: float = 0.0
    tuning_seconds: float = 0.0
    # Whether the model was cut from a longer run, and has its share of that run's time.
    is_cut: bool = False
    importance: FoldImportance | None = None
    diversity: Diversity | None = None


@dataclass(frozen=True)
class SearchResult:
    """The search for C and γ on one split, which its learners share."""

    tuned: Tuned
    seconds: float


@dataclass(frozen=True)
class RowGroups:
    """Which test rows are not independent of each other, such as those of one subject."""

    # The rows' lines in their file, in ascending order, and the code of each one's group.
    lines: PackedArray
    codes: PackedArray

    @classmethod
    def of(cls, lines: Ints, codes: Ints) -> "RowGroups":
        order = lines.argsort()
        return cls(PackedArray.of(lines[order]), PackedArray.of(codes[order]))

    def codes_at(self, lines_by_split: list[Ints]) -> list[Ints]:
        all_lines = self.lines.array()
        codes = self.codes.array()
        return [codes[all_lines.searchsorted(lines)] for lines in lines_by_split]


@dataclass(frozen=True)
class SetRecord:
    """A data set of a study. One that could not be read has only the first three fields."""

    name: str
    error: str | None
    # The options that it was read with.
    read: dict[str, Any]
    # Where its rows came from, and those of its test file if it has one.
    source: str | None = None
    test: str | None = None
    # The fingerprints of those two.
    sha256: tuple[str, ...] = ()
    rows: int = 0
    classes: tuple[Label, ...] | None = None
    features: int | None = None
    # The number of rows in each class.
    class_rows: tuple[int, ...] = ()
    # The title of a table's label column.
    target: str | None = None
    # The label of the class that counts as positive.
    positive: str | None = None
    # The settings that a config file gave to this set alone, as text.
    settings: dict[str, str] = field(default_factory=dict)
    # How the rows were split, for captions: "mean ± sd over 10 folds".
    protocol: str = ""
    # Which rows shared a fold, for captions: "repeated rows".
    held_together: str | None = None
    # Test rows over training rows, for the corrected t-test. It is None for a single split.
    test_to_train: float | None = None
    # The repeat and the fold of each split.
    splits: list[tuple[int, ...]] = field(default_factory=list)
    # By column, the key of its result on each split.
    keys: dict[str, list[str]] = field(default_factory=dict)
    # A sentence on features that alone give the label exactly.
    giveaway: str | None = None
    # Releases up to 0.2.0 did not store these, even where rows were `held_together`.
    groups: RowGroups | None = None


@dataclass(frozen=True)
class MethodColumn:
    """A method or variant, at those of the sweep's values that affect it."""

    variant: str
    variant_title: str
    # The values of the varied settings that affect it, as text.
    at: dict[str, str] = field(default_factory=dict)
    # Its positions among the manifest's `points`. A study without a sweep has one point.
    points: tuple[int, ...] = (0,)

    @property
    def title(self) -> str:
        return f"{self.variant_title} ({point_text(self.at)})" if self.at else self.variant_title


def point_text(point: dict[str, str]) -> str:
    """Settings in words, such as "kernel rbf, sample size 0.5"."""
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
    # The name of the variant, or of the one column, that the others are tested against.
    reference: str = REFERENCE
    holdout: float | None = None
    noise: float = 0.0
    # The values of each varied setting, as text.
    sweep: dict[str, list[str]] = field(default_factory=dict)

    @property
    def points(self) -> list[dict[str, str]]:
        """Every combination of the sweep's values."""
        combinations = product(*self.sweep.values())
        return [dict(zip(self.sweep, values, strict=True)) for values in combinations]
