"""What a model says about itself, as plain values."""

import math
from dataclasses import asdict
from typing import Any

from boostsvm.model.trained import TrainedModel
from boostsvm.support.arrays import spans


def margin(model: TrainedModel) -> float | None:
    """2/‖w‖ of a lone two-class SVM, where ‖w‖² = Σᵢⱼ αᵢyᵢ αⱼyⱼ K(xᵢ, xⱼ)."""
    svm = model.ensemble.members[0].svm
    if model.method.is_ensemble or svm.classes != 2:
        return None
    vectors, coef = model.ensemble.vectors[svm.support], svm.coef[0, 0]
    blocks = spans(len(coef), 256)
    squared = sum(coef @ svm.kernel.between(vectors, vectors[part]) @ coef[part] for part in blocks)
    return 2 / math.sqrt(squared) if squared > 0 else None


def kernels(model: TrainedModel) -> list[dict[str, Any]]:
    """Where members differ in kind: each kind with its β, the largest first."""
    kinds: dict[str, dict[str, Any]] = {}
    for member in (member for member in model.ensemble.members if member.label):
        empty = {"kernel": member.label, "beta": member.weight, "svms": 0, "support_vectors": 0}
        kind = kinds.setdefault(member.label, empty)
        kind["svms"] += 1
        kind["support_vectors"] += len(member.svm.support)
    return sorted(kinds.values(), key=lambda kind: -kind["beta"])


def overview(model: TrainedModel) -> dict[str, Any]:
    settings, members, kinds = model.settings, model.ensemble.members, kernels(model)
    return {
        "method": model.method.name,
        "dataset": model.origin.name,
        "rows": model.origin.rows,
        "classes": model.schema.classes,
        "scale": settings.scale,
        "kernel": None if kinds and settings.lacks("kernel") else settings.kernel,
        "kernels": kinds,
        "cost": settings.cost or (None if kinds or not model.origin.rows else members[0].cost),
        "gamma": None if settings.kernel == "linear" else settings.gamma,
        "tuning": model.tuned and asdict(model.tuned),
        "options": model.repeating,
        "probabilities": model.has_probabilities,
        "members": len(members),
        "support_vectors": len(model.ensemble.vectors),
        "stopped": model.history.stopped,
    }


def details(model: TrainedModel) -> dict[str, Any]:
    from boostsvm.model.inspection.linear_weights import linear_weights

    history = model.history
    return {
        **overview(model),
        "settings": model.settings.values(),
        "margin": margin(model),
        "weights": linear_weights(model),
        "out_of_bag": history.out_of_bag,
        "measured_rows": history.measured_rows or model.origin.rows,
        "rounds": [{"round": k, **asdict(one)} for k, one in enumerate(history.rounds, 1)],
        "hardest_rows": [asdict(row) for row in model.hardest],
    }
