"""What a model says about itself, as plain values."""

from dataclasses import asdict
from typing import Any

from boostsvm.model.trained import TrainedModel


def overview(model: TrainedModel) -> dict[str, Any]:
    """What `train` reports."""
    settings = model.settings
    predictor = model.predictor
    facts = {
        "method": model.method.name,
        "dataset": model.origin.name,
        "rows": model.origin.rows,
        "classes": model.schema.classes,
        "scale": settings.scale,
        **predictor.description(settings).values,
        "gamma": None if settings.kernel == "linear" else settings.gamma,
        "tuning": model.tuned and asdict(model.tuned),
        "options": model.repeating,
        "probabilities": predictor.has_probabilities,
        "error_bars": model.error_bars is not None,
        "stopped": predictor.history.stopped,
    }
    if not model.origin.rows:
        # svm-train's model files do not record C.
        facts["cost"] = None
    return facts


def details(model: TrainedModel) -> dict[str, Any]:
    """What `inspect` reports."""
    from boostsvm.model.inspection.linear_weights import named_weights

    history = model.predictor.history
    return {
        **overview(model),
        "settings": model.settings.values(),
        "margin": model.predictor.margin(),
        "weights": named_weights(model),
        "out_of_bag": history.out_of_bag,
        "measured_rows": history.measured_rows or model.origin.rows,
        "rounds": history.numbered_rounds(),
        "hardest_rows": [asdict(row) for row in model.hardest],
    }
