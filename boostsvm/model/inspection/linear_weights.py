"""The weights of a linear SVM, by the names of their features."""

from typing import Any

from boostsvm.model.inspection.importance import column_names
from boostsvm.model.trained import TrainedModel
from boostsvm.support.arrays import Ints


def _feature_names(model: TrainedModel, features: Ints) -> list[str]:
    """A one-hot feature is named COLUMN=CATEGORY."""
    coding = model.preprocessor.coding
    scaling = model.preprocessor.scaling
    names = column_names(model.schema)
    if scaling is not None:
        features = scaling.features[features]
    if coding is None:
        return [names[feature] for feature in features.tolist()]

    def name(column: int, category: float) -> str:
        categories = model.schema.columns[column].categories
        if not categories:
            return names[column]
        return f"{names[column]}={'?' if category < 0 else categories[int(category)]}"

    return list(map(name, coding.sources[features].tolist(), coding.fill[features].tolist()))


def named_weights(model: TrainedModel) -> list[dict[str, Any]]:
    """For each score, or a regression's prediction: w by scaled feature, and the intercept."""
    linear = model.predictor.linear_weights()
    if linear is None:
        return []
    features = _feature_names(model, linear.features)
    scores = model.score_columns or ["prediction"]
    rows = zip(scores, linear.intercepts.tolist(), linear.weights.tolist(), strict=True)
    return [
        {"score": score, "intercept": intercept, "features": features, "weights": weights}
        for score, intercept, weights in rows
    ]
