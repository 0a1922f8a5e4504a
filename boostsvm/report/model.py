"""A model's description and its scores on a test file, as text."""

import heapq
from collections.abc import Mapping, Sequence
from typing import Any

from boostsvm.metrics import METRICS, Metric, rate_text
from boostsvm.model.trained import TrainedModel
from boostsvm.predictors.predictor import Listing
from boostsvm.report.escaping import printable

# What svm-predict calls the metrics that it has.
_LIBSVM_NAMES = {"mse": "Mean squared error", "r2": "R^2"}
# At most this many of a linear SVM's weights are shown.
_SHOWN_WEIGHTS = 20
# `train` leaves out these lines of a model's description. It gives the error in plain words.
_ONLY_FOR_INSPECT = ("Kernels", "Out-of-fold error", "Out-of-fold MSE")


def fields_text(fields: Mapping[str, object]) -> str:
    """A line for each heading and its value, with the values in one column."""
    width = max(map(len, fields)) + 2
    return "\n".join(f"{name + ':':{width}}{printable(value)}" for name, value in fields.items())


def _figure(metric: Metric, value: float | None) -> str:
    name = _LIBSVM_NAMES.get(metric.name, metric.capitalised_title)
    if value is None:
        return f"{name} = n/a"
    return f"{name} = {value:g}%" if metric.is_percentage else f"{name} = {value:g}"


def figure_lines(figures: Mapping[str, Any] | None) -> list[str]:
    figures = figures or {}
    lines = [_figure(one, figures[one.key]) for one in METRICS.values() if one.key in figures]
    if "coverage" in figures:
        lines.append(f"Within their intervals = {figures['coverage']:.1f}%")
    if "correct" in figures:
        # Accuracy goes last, in svm-predict's form, since scripts read it from the last line.
        accuracy, *others = lines
        return [*others, f"{accuracy} ({figures['correct']}/{figures['rows']})"]
    return lines


def _tuning_text(model: TrainedModel) -> str:
    tuned = model.tuned
    settings = model.settings
    assert tuned is not None
    rate = f"{tuned.metric} {rate_text(tuned.rate)}"
    if settings.class_weight or settings.balance:
        rate += ", with class weights,"
    return f"{rate} in cross-validation on {tuned.rows} rows, by the {settings.search} search"


def _model_fields(model: TrainedModel, facts: Mapping[str, Any]) -> dict[str, object]:
    """`facts` are the model's overview."""
    origin = model.origin
    title = model.method.title
    fields: dict[str, object] = {
        "Method": title if model.schema.classes else title.replace("SVM", "SVR"),
        "Data": f"{origin.name}, {origin.rows} rows",
        "Scaling": model.preprocessor.describe(),
        **model.predictor.description(model.settings).lines,
        "Stopped": facts["stopped"],
        "Support vectors": facts["support_vectors"],
    }
    if not origin.rows:
        # A model from one of LIBSVM's files has no record of its training.
        fields |= {"Data": "not recorded", "C": "not recorded"}
    if model.tuned is not None:
        fields["Tuned"] = _tuning_text(model)
        fields["Repeat with"] = facts["options"]
    return fields


def training_text(model: TrainedModel, facts: Mapping[str, Any], paragraphs: Sequence[str]) -> str:
    """Only LIBSVM's own lines follow the `paragraphs`, since scripts read those from the end."""
    fields = _model_fields(model, facts)
    fields = {name: value for name, value in fields.items() if name not in _ONLY_FOR_INSPECT}
    parts = [fields_text({**fields, "Model saved": facts["model"]}), *paragraphs]
    libsvm_lines = []
    if validated := facts["cross_validation"]:
        figure = _figure(METRICS[validated["metric"]], validated["rate"])
        is_ensemble = bool(model.predictor.history.rounds)
        libsvm_lines.append(f"Cross Validation {figure}{' (of one SVM)' if is_ensemble else ''}")
    libsvm_lines += figure_lines(facts["test"])
    if libsvm_lines:
        parts.append("\n".join(libsvm_lines))
    return "\n\n".join(parts)


def _weights_listing(scores: list[dict[str, Any]]) -> Listing:
    """The largest weights of all the scores together. A lone score also shows its intercept."""
    rows = (
        {"score": one["score"], "feature": feature, "weight": weight}
        for one in scores
        for feature, weight in zip(one["features"], one["weights"], strict=True)
    )
    largest = heapq.nlargest(_SHOWN_WEIGHTS, rows, key=lambda row: abs(row["weight"]))
    if len(scores) == 1:
        score = scores[0]
        largest += [
            {"score": score["score"], "feature": "(intercept)", "weight": score["intercept"]}
        ]
    title = "Largest weights, of the features as the SVM sees them:"
    return Listing(title, ["Score", "Feature", "Weight"], largest)


def shuffled_rows_text(importance: Mapping[str, Any]) -> str:
    """The rows that the importance was measured on, for its table and its figure."""
    text = f"{importance['rows']} rows"
    if share := round(100 * importance["training_share"]):
        text += f", {share}% of them training rows"
    return text


def _importance_listing(importance: Mapping[str, Any]) -> Listing:
    figure = _figure(METRICS[importance["metric"]], importance["unshuffled"])
    unshuffled = f"{figure} on {shuffled_rows_text(importance)}"
    title = f"Importance, as the loss when a column is shuffled ({unshuffled}).\n"
    title += "Shift is how far the model's continuous output moves."
    columns = importance["columns"]
    others = importance["not_shuffled"]
    if others:
        title += (
            f"\nA quick search, mostly in groups, found these to shift it most. "
            f"The other {others:,} columns were not measured."
        )
    return Listing(title, ["Column", "Loss", "SD", "Shift"], columns[: len(columns) - others])


def _cell_text(value: Any) -> str:
    if value is None:
        return "-"
    return f"{value:.4g}" if isinstance(value, float) else printable(value)


def _listing_text(listing: Listing) -> str:
    from tabulate import tabulate

    width = len(listing.headings)
    cells = [list(map(_cell_text, row.values()))[:width] for row in listing.rows]
    table = tabulate(cells, listing.headings, disable_numparse=True, stralign="right")
    return f"{listing.title}\n{table}"


def details_text(model: TrainedModel, facts: Mapping[str, Any]) -> str:
    """`facts` are the model's details."""
    fields = _model_fields(model, facts)
    if model.origin.rows:
        if facts["options"]:
            fields["Repeat with"] = facts["options"]
        fields["Seed"] = model.settings.seed
    if facts["margin"] is not None:
        fields["Margin 2/||w||"] = f"{facts['margin']:g}"
    if facts["out_of_bag"] is not None:
        name, unit = ("accuracy", "%") if facts["classes"] else ("MSE", "")
        fields[f"Out-of-bag {name}"] = f"{facts['out_of_bag']:g}{unit}"
    if facts["measured_rows"] < facts["rows"]:
        fields["Errors measured on"] = f"a random {facts['measured_rows']} of the rows"
    listings = [_importance_listing(facts["importance"])] if "importance" in facts else []
    listings += model.predictor.description(model.settings).listings
    listings.append(_weights_listing(facts["weights"]))
    title = "Hardest or likely mislabelled rows, by final weight:"
    listings.append(Listing(title, ["Line", "Label", "D_i"], facts["hardest_rows"]))
    tables = [_listing_text(listing) for listing in listings if listing.rows]
    return "\n\n".join([fields_text(fields), *tables])
