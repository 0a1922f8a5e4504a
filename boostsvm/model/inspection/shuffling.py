"""A model's answers for copies of some rows, each with other values in some of its columns."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from boostsvm.data.dataset import Dataset
from boostsvm.metrics import Metric
from boostsvm.model.evaluation import wanted_for
from boostsvm.model.trained import TrainedModel
from boostsvm.predictors.predictor import Prediction, Wanted
from boostsvm.support import arrays
from boostsvm.support.arrays import Floats, Ints, Matrix, Targets
from boostsvm.support.workers import Workers
from boostsvm.svm.batch import own_pairs

# Copies are predicted together, in stacks of about this many values. The size never depends on the
# number of jobs, so that the results cannot either.
_STACK_VALUES = 1 << 18
# A stack of narrow rows has at most about this many rows, so that threads have several to share.
_STACK_ROWS = 4000
# A probability counts as at least this, so that its logarithm is finite.
_LEAST_PROBABILITY = 1e-30


class Response(NamedTuple):
    """What a model says of some rows."""

    outcome: Targets
    # By class and row, if the metric needs it.
    ranking: Floats | None
    # By row, a continuous output, which moves long before a label does. It is the lead of the
    # row's own class over the others, or a regression's prediction.
    output: Floats


# It gives a model's response to some rows, with what the metric needs. It uses one thread.
Responder = Callable[[Dataset, Metric], Response]


def _own_class_lead(scores: Floats, targets: Ints) -> Floats:
    """From scores by class and row: that of each row's class, less the mean of the others."""
    classes = len(scores)
    # A class that training never saw has no score, and any other shows how the scores move.
    own = scores[np.minimum(targets, classes - 1), np.arange(len(targets))]
    return own - (scores.sum(axis=0) - own) / (classes - 1)


def _output(prediction: Prediction, targets: Targets, classes: int) -> Floats:
    if not classes:
        return prediction.outcome
    if prediction.decisions is None:
        assert prediction.probabilities is not None
        return _own_class_lead(np.log(prediction.probabilities.T + _LEAST_PROBABILITY), targets)
    own = np.minimum(targets, classes - 1)
    rivals, pairs = own_pairs(own, classes)
    decisions = prediction.decisions[pairs, np.arange(len(own))]
    return np.where(own < rivals, decisions, -decisions).mean(axis=0)


def response_of(outcome: Targets, scores: Floats | None, rows: Dataset) -> Response:
    """For a learner that is no model of ours. It may have `scores`, by class and row."""
    if rows.is_regression:
        return Response(outcome, None, outcome)
    if scores is None:
        return Response(outcome, None, (outcome == rows.targets).astype(float))
    return Response(outcome, scores, _own_class_lead(scores, rows.targets))


def model_responder(model: TrainedModel, workers: Workers) -> Responder:
    classes = len(model.class_names)
    one_thread = workers.single()

    def respond(rows: Dataset, metric: Metric) -> Response:
        wanted = wanted_for(metric) | Wanted.DECISIONS if classes else Wanted.OUTCOME
        blocks = []
        outputs = []
        start = 0
        for block in model.predict_blocks(rows, wanted, one_thread):
            end = start + len(block.outcome)
            outputs.append(_output(block, rows.targets[start:end], classes))
            blocks.append(Prediction(block.outcome, ranking=block.ranking))
            start = end
        whole = Prediction.of_blocks(blocks)
        return Response(whole.outcome, whole.ranking, np.concatenate(outputs))

    return respond


class Shuffle(NamedTuple):
    """One copy of the rows."""

    columns: Ints
    # For each row, the donor whose values it gets in those columns.
    donors: Ints


class Effect(NamedTuple):
    """What a shuffle does to the model's answers."""

    # The metric on the shuffled rows, or None if it is undefined.
    value: float | None
    # The mean absolute change of the continuous output. One extreme row would rule a mean square.
    shift: float


class Shuffler:
    """`donors` are the rows that give the other values. They may be the rows themselves."""

    def __init__(
        self, respond: Responder, rows: Dataset, donors: Dataset, metric: Metric, workers: Workers
    ) -> None:
        self.rows = rows
        self.donors = donors
        self.metric = metric
        self.workers = workers
        self._respond = respond
        in_same_form = arrays.dense if arrays.is_dense(rows.features) else arrays.as_sparse
        self._donor_features = in_same_form(donors.features)
        response = respond(rows, metric)
        self._response = response
        self.unshuffled = metric.measure(rows.targets, response.outcome, response.ranking)

    def on_rows(self, places: Ints) -> "Shuffler":
        """For some of the rows, with the same donors."""
        return Shuffler(self._respond, self.rows[places], self.donors, self.metric, self.workers)

    def _shuffled_dense(self, copies: Floats, shuffles: Sequence[Shuffle]) -> Floats:
        copies = copies.copy()
        for copy, shuffle in zip(np.split(copies, len(shuffles)), shuffles, strict=True):
            copy[:, shuffle.columns] = self._donor_features[np.ix_(shuffle.donors, shuffle.columns)]
        return copies

    def _shuffled_sparse(self, copies: Matrix, shuffles: Sequence[Shuffle]) -> Matrix:
        width = copies.shape[1]
        # A copy's number and a column make one key.
        shuffled_keys = np.concatenate(
            [number * width + shuffle.columns for number, shuffle in enumerate(shuffles)]
        )

        def entries_of(matrix: Matrix, shuffled: bool) -> list[Any]:
            rows, columns, values = arrays.entries(matrix)
            keys = rows // len(self.rows) * width + columns
            is_wanted = np.isin(keys, shuffled_keys, invert=not shuffled)
            return [rows[is_wanted], columns[is_wanted], values[is_wanted]]

        given = self._donor_features[np.concatenate([shuffle.donors for shuffle in shuffles])]
        parts = zip(entries_of(copies, False), entries_of(given, True), strict=True)
        rows, columns, values = map(np.concatenate, parts)
        return arrays.sparse(rows, columns, values, copies.shape)

    def _stack_response(self, shuffles: Sequence[Shuffle]) -> Response:
        """For one copy after another. The model is asked only about the rows that have changed."""
        originals = np.tile(np.arange(len(self.rows)), len(shuffles))
        stack = self.rows[originals]
        is_dense = arrays.is_dense(stack.features)
        shuffled = self._shuffled_dense if is_dense else self._shuffled_sparse
        features = shuffled(stack.features, shuffles)
        changed = np.flatnonzero((features != stack.features).sum(axis=1))
        response = Response._make(
            None if part is None else part[..., originals] for part in self._response
        )
        if len(changed):
            anew = self._respond(replace(stack, features=features)[changed], self.metric)
            for part, new_part in zip(response, anew, strict=True):
                if part is not None:
                    part[..., changed] = new_part
        return response

    def _stack_effects(self, shuffles: Sequence[Shuffle]) -> list[Effect]:
        count = len(self.rows)
        response = self._stack_response(shuffles)
        effects = []
        for copy in arrays.spans(count * len(shuffles), count):
            ranking = None if response.ranking is None else response.ranking[:, copy]
            value = self.metric.measure(self.rows.targets, response.outcome[copy], ranking)
            shifts = response.output[copy] - self._response.output
            effects.append(Effect(value, float(abs(shifts).mean())))
        return effects

    def effects(self, shuffles: Sequence[Shuffle], label: str) -> list[Effect]:
        """The effect of each shuffle. `label` names this work in the report of progress."""
        stack_rows = min(_STACK_ROWS, _STACK_VALUES // arrays.row_entries(self.rows.features))
        parts = arrays.spans(len(shuffles), stack_rows // len(self.rows))
        with self.workers.listener.stage(label, len(shuffles)) as advance:

            def of_stack(stack: Sequence[Shuffle]) -> list[Effect]:
                effects = self._stack_effects(stack)
                advance(len(stack))
                return effects

            by_stack = self.workers.map(of_stack, [shuffles[part] for part in parts])
        return [effect for effects in by_stack for effect in effects]
