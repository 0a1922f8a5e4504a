"""The weight vector of a linear SVM."""

from dataclasses import replace
from typing import Any

import numpy as np

from boostsvm.model.inspection.importance import column_names
from boostsvm.model.trained import TrainedModel
from boostsvm.support.arrays import Floats, Ints, dense, is_dense, spans

# Many classes on many features would have more weights than anyone can hold.
_MOST_WEIGHTS = 1 << 18


def _feature_names(model: TrainedModel, features: Ints) -> list[str]:
    coding, scaling = model.preprocessor.coding, model.preprocessor.scaling
    names, features = (
        column_names(model.schema),
        scaling.features[features] if scaling else features,
    )
    if coding is None:
        return [names[feature] for feature in features.tolist()]

    def name(source: int, fill: float) -> str:
        categories = model.schema.columns[source].categories
        return names[source] + (f"={(*categories, '?')[int(fill)]}" if categories else "")

    return list(map(name, coding.sources[features].tolist(), coding.fill[features].tolist()))


def linear_weights(model: TrainedModel) -> list[dict[str, Any]]:
    """For each score, or a regression's prediction: w by scaled feature, and the intercept."""
    svm = model.ensemble.members[0].svm
    if model.method.is_ensemble or svm.kernel.name != "linear":
        return []
    vectors, unbiased = model.ensemble.vectors.values[svm.support], replace(svm, rho=0 * svm.rho)
    vectors = vectors if is_dense(vectors) else vectors.tocsc()

    def turned(decisions: Floats) -> Floats:
        return model.as_scores(svm.oriented(decisions)[:, 0]).T if svm.classes else decisions[:, 0]

    def weights(features: Ints) -> Floats:
        # A linear kernel against a feature's unit vector is that feature's column.
        blocks = [features[block] for block in svm.row_blocks(len(features))]
        parts = [turned(unbiased.decisions(dense(vectors[:, block]))) for block in blocks]
        return np.hstack([np.empty((len(svm.rho), 0)), *parts])

    features, most = np.arange(vectors.shape[1]), max(1, _MOST_WEIGHTS // len(svm.rho))
    if len(features) > most:
        sizes = [abs(weights(features[part])).max(axis=0) for part in spans(len(features), most)]
        features = np.sort(np.argsort(-np.concatenate(sizes), kind="stable")[:most])
    names, intercepts = _feature_names(model, features), turned(-svm.rho[..., None])[:, 0].tolist()
    scores = model.score_columns or ["prediction"]
    return [
        {"score": score, "intercept": intercept, "features": names, "weights": own}
        for score, intercept, own in zip(
            scores, intercepts, weights(features).tolist(), strict=True
        )
    ]
