"""Using a model."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any, TypeAlias, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from boostsvm.api.keywords import (
    FormatKeywords,
    LoadModelKeywords,
    PredictKeywords,
    with_keywords_shown,
)
from boostsvm.api.session import Session, library_call
from boostsvm.data.dataset import Dataset, Label
from boostsvm.data.loading import Data, is_frame
from boostsvm.errors import BoostSVMError, counted
from boostsvm.metrics import Metric, chosen_metric
from boostsvm.model import evaluation
from boostsvm.model.decision import DEFAULT_LEVEL, Rule, interval_rule, rule_for
from boostsvm.model.file import storage
from boostsvm.model.inspection.overview import details
from boostsvm.model.trained import Shown, TrainedModel, without_scores
from boostsvm.options.settings import DecisionOptions, IntervalOptions, ModelOptions, Settings
from boostsvm.predictors.predictor import Prediction, Wanted
from boostsvm.support.arrays import Targets
from boostsvm.support.files import PathLike
from boostsvm.support.memory import require_memory

# An array by row and column or, with `as_frame`, a DataFrame of the caller's own library.
Numbers: TypeAlias = NDArray[np.float64] | Any


def opened_model(session: Session, path: PathLike) -> TrainedModel:
    return storage.load_model(path, session.workers.memory, ModelOptions.among(session.given).range)


def _blocks(
    session: Session,
    model: TrainedModel,
    rows: Dataset,
    rule: Rule | None,
    shown: Shown = None,
    wanted: Wanted = Wanted.OUTCOME,
) -> Iterator[Prediction]:
    """The predictions, with their labels or intervals decided by the rule if there is one."""
    if shown == "scores":
        wanted |= Wanted.SCORES
    if rule is None:
        return model.predict_blocks(rows, wanted, session.workers)
    blocks = model.predict_blocks(rows, wanted | rule.wanted, session.workers)
    return map(rule.decided, blocks)


def _metric(session: Session, model: TrainedModel) -> Metric:
    name = session.settings.metric or model.settings.metric
    return chosen_metric(name, regression=model.schema.classes is None)


def predicted(
    session: Session,
    model: TrainedModel,
    rows: Dataset,
    rule: Rule | None = None,
    shown: Shown = None,
    on_block: Callable[[Prediction], object] = lambda block: None,
) -> tuple[Targets, dict[str, Any] | None]:
    """Each row's outcome, and the figures if rows have labels. Only `on_block` sees the scores."""
    metric = _metric(session, model)
    wanted = evaluation.wanted_for(metric) if rows.labelled.any() else Wanted.OUTCOME

    intervals = []

    def reported_blocks() -> Iterator[Prediction]:
        for block in _blocks(session, model, rows, rule, shown, wanted):
            on_block(block)
            if block.intervals is not None:
                intervals.append(block.intervals)
            yield block

    prediction = without_scores(reported_blocks())
    figures = evaluation.figures(rows, prediction, metric)
    if figures is not None and figures[metric.key] is None:
        session.listener.warn(evaluation.why_undefined(metric, rows))
    if figures and intervals:
        figures["coverage"] = evaluation.coverage(rows, np.vstack(intervals))
    return prediction.outcome, figures


def column_importance(
    session: Session, model: TrainedModel, data: Data, y: ArrayLike | None = None
) -> dict[str, Any]:
    from boostsvm.model.inspection.importance import importance, importance_facts
    from boostsvm.model.inspection.seen_rows import warn_of_training_rows
    from boostsvm.model.inspection.shuffling import model_responder

    metric = _metric(session, model)
    rows = session.unseen(data, model.schema, y, labelled=True)
    share = warn_of_training_rows(model, rows, session.listener)
    respond = model_responder(model, session.workers)
    found = importance(respond, rows, metric, session.settings.seed, session.workers)
    return importance_facts(found, model.schema, metric) | {"training_share": share}


class Model:
    """A trained SVM or ensemble, from `train` or `load_model`."""

    def __init__(self, trained: TrainedModel) -> None:
        self._trained = trained

    def __repr__(self) -> str:
        model = self._trained
        task = "regression" if self.classes is None else f"{len(self.classes)} classes"
        # LIBSVM's own model files do not tell their training rows.
        rows = f", {counted(model.origin.rows, 'row')}" if model.origin.rows else ""
        return f"<Model of {model.origin.name}: {model.method.title}{rows}, {task}>"

    @property
    def classes(self) -> tuple[Label, ...] | None:
        """The labels in sorted order, or None for a regression."""
        return self._trained.schema.classes

    @property
    def score_columns(self) -> list[str]:
        return self._trained.score_columns

    @with_keywords_shown
    def predict(self, data: Data, **options: Unpack[PredictKeywords]) -> NDArray[Any]:
        """A label or number for each row."""
        with library_call(options, PredictKeywords) as session:
            rule = rule_for(self._trained, DecisionOptions.among(options))
            rows = session.unseen(data, self._trained.schema)
            outcome = without_scores(_blocks(session, self._trained, rows, rule)).outcome
        return outcome if self.classes is None else np.array(self.classes)[outcome]

    def _numbers(
        self,
        data: Data,
        shown: Shown,
        rule: Rule | None,
        as_frame: bool,
        options: Mapping[str, Any],
    ) -> Numbers:
        model = self._trained
        if as_frame and not is_frame(data):
            raise BoostSVMError("as_frame gives the kind of DataFrame that it gets; give it one")
        with library_call(options, FormatKeywords) as session:
            rows = session.unseen(data, model.schema)
            width = len(model.columns(shown))
            what = f"returning {width:,} {shown} for each of {len(rows):,} rows"
            require_memory(8 * width * len(rows), session.workers.memory, what, "give fewer rows")
            numbers = np.empty((len(rows), width))
            start = 0
            for block in _blocks(session, model, rows, rule, shown):
                end = start + len(block.outcome)
                numbers[start:end] = model.numbers(block, shown)
                start = end
        if not as_frame:
            return numbers
        from boostsvm.api.frames import frame_like

        return frame_like(data, numbers, model.columns(shown))

    @with_keywords_shown
    def scores(
        self, data: Data, *, as_frame: bool = False, **options: Unpack[FormatKeywords]
    ) -> Numbers:
        """What `predict --scores` prints: shares of the vote, or a lone SVM's decision values."""
        return self._numbers(data, "scores", None, as_frame, options)

    @with_keywords_shown
    def probabilities(
        self, data: Data, *, as_frame: bool = False, **options: Unpack[FormatKeywords]
    ) -> Numbers:
        """By row, and in the order of `classes`."""
        rule = rule_for(self._trained, DecisionOptions(probabilities=True))
        return self._numbers(data, "probabilities", rule, as_frame, options)

    @with_keywords_shown
    def intervals(
        self,
        data: Data,
        level: float = DEFAULT_LEVEL,
        *,
        as_frame: bool = False,
        **options: Unpack[FormatKeywords],
    ) -> Numbers:
        """By row: `low` and `high`, between which that share of a regression's true values fall."""
        level = IntervalOptions.options["interval"].kind.check("level", level)
        rule = interval_rule(self._trained, level)
        return self._numbers(data, "intervals", rule, as_frame, options)

    @with_keywords_shown
    def evaluate(
        self,
        data: Data,
        y: ArrayLike | None = None,
        *,
        metric: str | None = None,
        **options: Unpack[PredictKeywords],
    ) -> float | None:
        """A metric on labelled rows: by default accuracy in percent, or MSE."""
        model = self._trained
        chosen = chosen_metric(Settings(metric=metric).metric, regression=self.classes is None)
        with library_call(options, PredictKeywords) as session:
            rule = rule_for(model, DecisionOptions.among(options))
            rows = session.unseen(data, model.schema, y, labelled=True)
            blocks = _blocks(session, model, rows, rule, wanted=evaluation.wanted_for(chosen))
            return evaluation.measured(chosen, rows, without_scores(blocks))

    @with_keywords_shown
    def importance(
        self,
        data: Data,
        y: ArrayLike | None = None,
        *,
        metric: str | None = None,
        seed: int = 0,
        **options: Unpack[FormatKeywords],
    ) -> dict[str, Any]:
        """What `inspect --importance` adds: the loss when each column is shuffled."""
        with library_call(options, FormatKeywords) as session:
            session = replace(session, settings=Settings(metric=metric, seed=seed))
            return column_importance(session, self._trained, data, y)

    def inspect(self) -> dict[str, Any]:
        """What `boostsvm inspect --format json` prints."""
        return details(self._trained)

    def save(self, path: PathLike) -> None:
        storage.save_model(self._trained, path)


@with_keywords_shown
def load_model(path: PathLike, **options: Unpack[LoadModelKeywords]) -> Model:
    """One that boostsvm saved; or svm-train's, with svm-scale's file as `range`."""
    with library_call(options, LoadModelKeywords) as session:
        return Model(opened_model(session, path))
