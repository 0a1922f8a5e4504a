"""Test a trained model on a fold's test rows: as a whole, round by round, and member by member."""

from dataclasses import replace

import numpy as np

from boostsvm.metrics import MAE, MSE, STUDY_METRICS, Tally
from boostsvm.model.inspection.shuffling import model_responder
from boostsvm.model.trained import TrainedModel
from boostsvm.predictors.predictor import Prediction, Wanted
from boostsvm.study.diversity import measure_diversity
from boostsvm.study.fold import Fold, LearnerOutput, LongestRun
from boostsvm.study.packed import PackedArray
from boostsvm.study.results import FoldResult
from boostsvm.support.arrays import Targets

# Metrics such as AUC need a prediction of their own for each point of a curve, so they are measured
# only after 1, 2, 5, 10, 20, ... rounds.
_SCORED_ROUNDS = [step * 10**power for power in range(4) for step in (1, 2, 5)]


def _predicted(model: TrainedModel, fold: Fold, with_evidence: bool = False) -> Prediction:
    wanted = Wanted.RANKING | Wanted.PROBABILITIES
    if with_evidence:
        wanted |= Wanted.STAGES | Wanted.MEMBERS
    if len(model.class_names) == 2:
        # A lone SVM then gives its decision values, which mean more to a reader than its ranking.
        wanted |= Wanted.SCORES
    blocks = model.predict_blocks(fold.test, wanted, fold.workers)
    # What the study does not use is dropped from each block, since many classes make it huge.
    if model.predictor.has_probabilities:
        blocks = (block._replace(decisions=None) for block in blocks)
    return Prediction.of_blocks(block._replace(scores=None) for block in blocks)


def _output(prediction: Prediction) -> LearnerOutput:
    output = LearnerOutput(prediction.outcome, prediction.ranking)
    if prediction.probabilities is not None:
        by_class = prediction.probabilities.T
        return output._replace(probabilities=by_class, scores=by_class)
    if prediction.decisions is not None:
        return output._replace(scores=np.vstack([prediction.decisions, -prediction.decisions]))
    return output


def _regression_curves(stages: Targets, truth: Targets) -> dict[str, PackedArray]:
    """The curves of RMSE and R² are not stored, since they follow from that of MSE."""
    curves = {}
    for metric in (MSE, MAE):
        by_round = [metric.measure(truth, outcome) for outcome in stages]
        curves[metric.name] = PackedArray.of(np.array(by_round, float))
    return curves


def _metrics_after(rounds: int, run: LongestRun, fold: Fold) -> dict[str, float | None]:
    """The metrics of the run's first rounds. All learners that are cut from it share them."""
    if rounds not in run.measured:
        shorter = run.model.first_rounds(rounds)
        run.measured[rounds] = fold.measured(_output(_predicted(shorter, fold))) if shorter else {}
    return run.measured[rounds]


def _score_curves(
    result: FoldResult, rounds: int, run: LongestRun, fold: Fold
) -> dict[str, PackedArray]:
    """The metrics that no tally gives, with NaN after the rounds at which they are not measured."""
    measured = {
        count: _metrics_after(count, run, fold) for count in _SCORED_ROUNDS if count < rounds
    }
    measured[rounds] = result.metrics
    curves = {}
    for name in result.metrics:
        if not STUDY_METRICS[name].needs_tally:
            by_round = np.full(rounds, np.nan)
            for count, values in measured.items():
                by_round[count - 1] = values.get(name)
            curves[name] = PackedArray.of(by_round)
    return curves


def _with_curves(result: FoldResult, stages: Targets, run: LongestRun, fold: Fold) -> FoldResult:
    truth = fold.test.targets
    classes = fold.test.schema.classes
    if classes is None:
        return replace(result, curves=_regression_curves(stages, truth))
    tallies = np.array([Tally.of(truth, outcome, len(classes)) for outcome in stages], np.int32)
    curves = _score_curves(result, len(stages), run, fold)
    return replace(result, tallies=PackedArray.of(tallies), curves=curves)


def tested(model: TrainedModel, run: LongestRun, fold: Fold) -> FoldResult:
    """The model is the run's own, or its first rounds."""
    prediction = _predicted(model, fold, fold.with_evidence)
    result = fold.scored(_output(prediction))
    if prediction.stages is not None:
        result = _with_curves(result, prediction.stages, run, fold)
    if prediction.members is not None:
        diversity = measure_diversity(prediction.members, fold.test.targets, len(model.class_names))
        result = replace(result, diversity=diversity)
    return fold.with_importance(result, model_responder(model, fold.workers))
