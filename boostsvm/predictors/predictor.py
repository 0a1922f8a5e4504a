"""What every fitted model can do, whichever method made it."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from enum import Flag, auto
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from boostsvm.options.settings import Settings
from boostsvm.predictors.history import History
from boostsvm.predictors.member import Member
from boostsvm.support.arrays import Floats, Ints, Targets
from boostsvm.support.registry import Registry
from boostsvm.support.stored_parts import StoredParts
from boostsvm.support.workers import Workers
from boostsvm.svm.points import Points


class Wanted(Flag):
    """The parts of a `Prediction` to compute. A kind that lacks a part leaves it None."""

    OUTCOME = 0
    SCORES = auto()
    PROBABILITIES = auto()
    RANKING = auto()
    DECISIONS = auto()
    STAGES = auto()
    MEMBERS = auto()
    SPREADS = auto()


class Prediction(NamedTuple):
    # By row: the class code, or the predicted number.
    outcome: Targets
    # By row and by `Predictor.score_columns`.
    scores: Floats | None = None
    # By row and class.
    probabilities: Floats | None = None
    # By class and row: what AUC sorts the rows by.
    ranking: Floats | None = None
    # By pair of classes and row: the decision value, positive for the pair's first class.
    decisions: Floats | None = None
    # By round and row: the outcome if training had ended after that round.
    stages: Targets | None = None
    # By member and row: what each member of a vote predicts by itself.
    members: Targets | None = None
    # These two come from a regression's error bars. By row: how large its error tends to be.
    spreads: Floats | None = None
    # By row: the low and the high end of its interval.
    intervals: Floats | None = None

    @classmethod
    def of_blocks(cls, blocks: Iterable["Prediction"]) -> "Prediction":
        """The predictions for consecutive blocks of rows, as one."""
        parts: dict[str, Any] = {}
        for name, arrays in zip(cls._fields, zip(*blocks, strict=True), strict=True):
            row_axis = 0 if name in ("scores", "probabilities", "intervals") else -1
            parts[name] = None if arrays[0] is None else np.concatenate(arrays, axis=row_axis)
        return cls(**parts)


class Listing(NamedTuple):
    """A table that `inspect` prints. Each row's first values go under the headings, in order."""

    title: str
    headings: Sequence[str]
    rows: Sequence[Mapping[str, Any]]


class Description(NamedTuple):
    """What a predictor says of itself to `train` and `inspect`."""

    # For JSON: at least "kernel", "kernels", "cost", "members" and "support_vectors".
    values: dict[str, Any]
    # For people: a line of text under each heading, and the tables that only `inspect` prints.
    lines: dict[str, object]
    listings: Sequence[Listing] = ()


class LinearWeights(NamedTuple):
    """w and b of a linear SVM, with a row for each score column."""

    features: Ints
    weights: Floats
    intercepts: Floats


class Sigmoids(NamedTuple):
    """By pair of classes: the log odds of the first are slope × decision value + offset."""

    slopes: Floats
    offsets: Floats


class PlainSvms(NamedTuple):
    """A model as LIBSVM's own files can hold it: SVMs on the features as they are."""

    vectors: Points
    members: tuple[Member, ...]
    # Only a lone SVM's file has a place for them.
    sigmoids: Sigmoids | None = None


class ModelShape(NamedTuple):
    """What a predictor from a file must fit."""

    # This is 0 for a regression.
    classes: int
    features: int
    # The memory budget, in bytes.
    memory: int


class Predictor(ABC):
    """A subclass names its kind, as in `class Vote(Predictor, name="vote")`, for model files."""

    name: ClassVar[str]
    history: History

    def __init_subclass__(cls, name: str = "") -> None:
        if name:
            cls.name = name
            PREDICTORS.add(name, cls)

    @abstractmethod
    def predict(self, points: Points, wanted: Wanted, workers: Workers) -> Prediction: ...

    @abstractmethod
    def most_rows_at_once(self, wanted: Wanted) -> int:
        """The size of a block of rows for which `predict` takes little memory."""

    @property
    def has_probabilities(self) -> bool:
        return False

    def score_columns(self, class_names: Sequence[str]) -> list[str]:
        return list(class_names)

    def first_rounds(self, rounds: int) -> "Predictor | None":
        """The model as it stood after that many rounds, if there was one."""
        return None

    @abstractmethod
    def description(self, settings: Settings) -> Description:
        """`settings` are those of training, with the C and γ that a search chose."""

    def caption_phrases(self, settings: Settings) -> dict[str, str]:
        """By the option that each is about: phrases for what the settings alone would misstate."""
        return {}

    @property
    @abstractmethod
    def capped_svms(self) -> int:
        """How many of its SVMs stopped at LIBSVM's iteration cap."""

    @property
    @abstractmethod
    def is_finite(self) -> bool:
        """LIBSVM gives infinite coefficients where it finds no margin."""

    @property
    def out_of_fold_error(self) -> float | None:
        """The share of wrong labels, or the MSE, if training measured it on held-out rows."""
        return None

    def margin(self) -> float | None:
        return None

    def linear_weights(self) -> LinearWeights | None:
        return None

    def plain_svms(self) -> PlainSvms | None:
        """None if LIBSVM's files cannot express the model."""
        return None

    @abstractmethod
    def write(self, parts: StoredParts) -> None:
        """Add its keys and arrays to those of a model file."""

    @classmethod
    @abstractmethod
    def read(cls, parts: StoredParts, shape: ModelShape) -> Self:
        """What `write` stored. Raises one of `records.DAMAGE` unless it is sound."""


PREDICTORS: Registry[Predictor] = Registry("boostsvm.predictors")
