"""A model, its predictions and its test figures, as text."""

import heapq
from collections.abc import Mapping
from typing import Any

from boostsvm.metrics import METRICS, Metric, rate_text
from boostsvm.model.trained import TrainedModel
from boostsvm.options.declaration import number_text
from boostsvm.report.escaping import printable

_LIBSVM_NAMES = {"mse": "Mean squared error", "r2": "R^2"}
_SHOWN_ROWS = 20


def fields_text(fields: Mapping[str, object]) -> str:
    width = max(map(len, fields)) + 2
    return "\n".join(f"{name + ':':{width}}{printable(value)}" for name, value in fields.items())


def _figure(metric: Metric, value: float | None) -> str:
    """In the words of LIBSVM's tools, where they have the metric."""
    name = _LIBSVM_NAMES.get(metric.name, metric.heading.removesuffix(" (%)"))
    return f"{name} = " + ("n/a" if value is None else f"{value:g}{'%' * (metric.span == 100)}")


def figure_lines(figures: Mapping[str, Any] | None) -> list[str]:
    figures = figures or {}
    lines = [_figure(m, figures[m.key]) for m in METRICS.values() if m.key in figures]
    if "correct" in figures:
        # Scripts read svm-predict's line as the last.
        lines = [*lines[1:], f"{lines[0]} ({figures['correct']}/{figures['rows']})"]
    return lines


def _kernel_fields(model: TrainedModel, facts: Mapping[str, Any]) -> dict[str, object]:
    if kinds := facts["kernels"]:
        fields: dict[str, object] = {"Kernels": f"{len(kinds)}, led by {kinds[0]['kernel']}"}
        if last := model.history.rounds[-1:]:
            name = "error" if facts["classes"] else "MSE"
            sample = model.history.measured_rows
            caveat = (
                f"on a sample of {sample} rows; all rows usually do better"
                if sample
                else "which also chose the kernels"
            )
            fields[f"Out-of-fold {name}"] = f"{last[0].ensemble_error:.4g}, {caveat}"
        return fields
    gammas = sorted({member.svm.kernel.gamma for member in model.ensemble.members})
    adapted = " to ".join(dict.fromkeys(f"{gamma:g}" for gamma in (gammas[0], gammas[-1])))
    gamma = adapted if facts["gamma"] is None else number_text(facts["gamma"])
    cost = number_text(facts["cost"]) if facts["cost"] else "not recorded"
    fields = {"Kernel": facts["kernel"], "C": cost}
    return fields if facts["kernel"] == "linear" else {**fields, "gamma": gamma}


def _model_fields(model: TrainedModel, facts: Mapping[str, Any]) -> dict[str, object]:
    """`facts` are the model's overview."""
    tuned, history, origin = model.tuned, model.history, model.origin
    fields: dict[str, object] = {
        "Method": model.method.title.replace("SVM", "SVM" if model.schema.classes else "SVR"),
        "Data": f"{origin.name}, {origin.rows} rows" if origin.rows else "not recorded",
        "Scaling": model.preprocessor.describe(),
        **_kernel_fields(model, facts),
    }
    if tuned is not None:
        is_weighted = bool(model.settings.class_weight or model.settings.balance)
        rate = f"{tuned.metric} {rate_text(tuned.rate)}{', with class weights,' * is_weighted}"
        how = f"on {tuned.rows} rows, by the {model.settings.search} search"
        fields["Tuned"] = f"{rate} in cross-validation {how}"
        fields["Repeat with"] = facts["options"]
    among = "" if facts["kernels"] else f" of {max(1, len(history.rounds))}"
    if model.ensemble.members[0].partition:
        among = ", each for a part of the rows"
    fields["Members kept"] = f"{facts['members']}{among}"
    fields["Stopped"] = history.stopped
    fields["Support vectors"] = facts["support_vectors"]
    if model.calibration:
        fields["Probabilities"] = "calibrated"
    return fields


def training_text(model: TrainedModel, facts: Mapping[str, Any]) -> str:
    lines = [fields_text({**_model_fields(model, facts), "Model saved": facts["model"]})]
    if found := facts["cross_validation"]:
        figure = _figure(METRICS[found["metric"]], found["rate"])
        lines.append(f"Cross Validation {figure}" + " (of one SVM)" * model.method.is_ensemble)
    return "\n".join(lines + figure_lines(facts["test"]))


def _cell(value: Any) -> str:
    return (
        f"{value:.4g}" if isinstance(value, float) else printable("-" if value is None else value)
    )


def _largest_weights(scores: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Of all the scores together; a lone score's intercept too."""
    rows = (
        {"score": one["score"], "feature": feature, "weight": weight}
        for one in scores
        for feature, weight in zip(one["features"], one["weights"], strict=True)
    )
    largest = heapq.nlargest(_SHOWN_ROWS, rows, key=lambda row: abs(row["weight"]))
    intercepts = [
        {"score": one["score"], "feature": "(intercept)", "weight": one["intercept"]}
        for one in scores
    ]
    return largest + intercepts * (len(scores) == 1)


def details_text(model: TrainedModel, facts: Mapping[str, Any]) -> str:
    """`facts` are the model's details."""
    from tabulate import tabulate

    fields = _model_fields(model, facts)
    if model.origin.rows:
        fields |= {"Repeat with": facts["options"], "Seed": model.settings.seed}
    if facts["margin"] is not None:
        fields["Margin 2/||w||"] = f"{facts['margin']:g}"
    if facts["out_of_bag"] is not None:
        name, unit = ("accuracy", "%") if facts["classes"] else ("MSE", "")
        fields[f"Out-of-bag {name}"] = f"{facts['out_of_bag']:g}{unit}"
    if facts["measured_rows"] < facts["rows"]:
        fields["Errors measured on"] = f"a random {facts['measured_rows']} of the rows"
    title, error = "Rounds (a member without beta_k was thrown away):", ["Training error"]
    if facts["kernels"]:
        title, error = "Rounds:", ["Out-of-fold error", "Kernel"]
    tables = {
        "Kernels:": (facts["kernels"], ["Kernel", "beta", "SVMs", "Support vectors"]),
        title: (facts["rounds"], ["k", "E_k", "beta_k", "Support vectors", *error]),
        "Largest weights, of the features as the SVM sees them:": (
            _largest_weights(facts["weights"]),
            ["Score", "Feature", "Weight"],
        ),
        "Hardest or likely mislabelled rows, by final weight:": (
            facts["hardest_rows"],
            ["Line", "Label", "D_i"],
        ),
    }
    if found := facts.get("importance"):
        metric = METRICS[found["metric"]]
        whole = f"{_figure(metric, found['unshuffled'])} on {found['rows']} rows"
        title = f"Importance, as the loss when a column is shuffled ({whole}):"
        tables = {title: (found["columns"], ["Column", "Loss", "SD"]), **tables}
    parts = [fields_text(fields)]
    for title, (rows, headers) in tables.items():
        if cells := [list(map(_cell, row.values()))[: len(headers)] for row in rows]:
            table = tabulate(cells, headers, disable_numparse=True, stralign="right")
            parts.append(f"{title}\n{table}")
    return "\n\n".join(parts)
