"""The last words of `train`: how good the model probably is, and what to run next."""

import math
import textwrap

from boostsvm.errors import BoostSVMError
from boostsvm.metrics import MSE, Metric
from boostsvm.model.decision import DEFAULT_LEVEL, interval_rule
from boostsvm.model.inspection.estimate import Estimate
from boostsvm.model.trained import TrainedModel
from boostsvm.options.settings import FormatOptions
from boostsvm.report.shell import command_line

# Sentences are wrapped at this many characters.
_LINE_CHARACTERS = 96


def _amount(metric: Metric, value: float) -> str:
    """The value as text. An MSE is shown as its root, which is in the target's unit."""
    if metric == MSE:
        return metric.text(math.sqrt(value))
    return f"{value:.1f}%" if metric.is_percentage else metric.text(value)


def _how_measured(estimate: Estimate, model: TrainedModel) -> str:
    is_ensemble = bool(model.predictor.history.rounds)
    of_one_svm = " for one SVM; the ensemble itself was not measured" if is_ensemble else ""
    if estimate.source == "out of fold":
        return (
            "That is measured out of fold, on rows that also chose the kernels, "
            "so it may be too hopeful."
        )
    if estimate.source == "search":
        return f"That is the search's best rate{of_one_svm}. The best of many may be too hopeful."
    if estimate.source == "cross-validation":
        return f"That is the cross-validation rate{of_one_svm}."
    text = "That is measured out of bag: each row is judged by the members that did not draw it."
    if model.tuned is not None:
        text += " The same rows tuned the SVMs, so it may be too hopeful."
    return text


def estimate_text(estimate: Estimate, model: TrainedModel) -> str:
    metric = estimate.metric
    amount = _amount(metric, estimate.value)
    if metric == MSE:
        expected = f"a typical error (RMSE) of about {amount}, in the target's unit"
    else:
        expected = f"{metric.title} of about {amount}"
    if estimate.is_weighted:
        expected += ", with class weights"
    sentences = [f"On new rows, expect {expected}."]
    if estimate.baseline is not None:
        constant = "the mean" if metric.regression else "the commonest class"
        baseline = _amount(metric, estimate.baseline)
        is_better = metric.merit(estimate.value) > metric.merit(estimate.baseline)
        verdict = "" if is_better else ", so the model seems no better than that"
        sentences.append(f"Always answering {constant} gives {baseline}{verdict}.")
    sentences.append(_how_measured(estimate, model))
    sentences.append("For a fair test, use compare.")
    return textwrap.fill(" ".join(sentences), _LINE_CHARACTERS)


def _as_argument(path: str) -> str:
    """A path that starts with a dash would be taken for an option."""
    return f"./{path}" if path.startswith("-") else path


def _uncertainty_options(model: TrainedModel) -> list[str]:
    """The options of `predict` that show how sure the model is, if it can tell."""
    if model.predictor.has_probabilities:
        return ["--probabilities"]
    try:
        interval_rule(model, DEFAULT_LEVEL)
    except BoostSVMError:
        # It has no error bars, or too few rows for that level.
        return []
    return ["--interval", str(DEFAULT_LEVEL)]


def next_steps(model: TrainedModel, model_path: str, data: str, layout: FormatOptions) -> str:
    """`layout` are the options that the training file was read with."""
    model_path = _as_argument(model_path)
    rows = ["NEW_ROWS" if data == "-" else _as_argument(data)]
    for name, value in layout.given.items():
        # New rows need no labels.
        if name != "labels":
            rows += FormatOptions.options[name].words(value)
    return "\n".join(
        [
            "Next, look inside the model; or predict, with your new rows in place of the data:",
            f"  {command_line(['inspect', model_path])}",
            f"  {command_line(['predict', model_path, *rows, *_uncertainty_options(model)])}",
        ]
    )
