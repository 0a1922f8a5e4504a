"""Checks that a loaded model hangs together, so that a damaged one is refused, not used."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from boostsvm.data.dataset import Schema
from boostsvm.data.preprocessing.preprocessor import Preprocessor
from boostsvm.methods.ensemble import Member
from boostsvm.methods.margins import MarginSum
from boostsvm.model.trained import TrainedModel
from boostsvm.support.arrays import distinct
from boostsvm.support.records import require
from boostsvm.svm.kernels import MEASURES, Points
from boostsvm.views.view import viewed

_INDEX_ARRAYS = (
    "indices",
    "vector_rows",
    "vector_columns",
    "support",
    "bounds",
    "rank",
    "coding_sources",
    "coding_is_category",
    "scaling_features",
)


def checked_array(name: str, array: NDArray[Any]) -> NDArray[Any]:
    is_free_form = name.startswith(("view", "stretch", "blend", "vector_matrix"))
    require(is_free_form or array.ndim == (2 if name in ("bounds", "rho", "rank") else 1))
    if array.dtype.kind == "f" and name not in _INDEX_ARRAYS:
        require(np.isfinite(array).all())
        return array.astype(float, copy=False)
    require(array.dtype.kind in "iu" and array.min(initial=0) >= 0)
    return array if name == "coef_used" else array.astype(np.int64, copy=False)


def _feature_count(preprocessor: Preprocessor, schema: Schema) -> int:
    coding, scaling = preprocessor.coding, preprocessor.scaling
    if coding is not None:
        require(len(coding.sources) == len(coding.is_category) == len(coding.fill))
        require((np.diff(coding.sources) >= 0).all())
        require(np.array_equal(distinct(coding.sources), np.arange(len(schema.columns))))
    if scaling is not None:
        require(len(scaling.features) == len(scaling.low) == len(scaling.high))
        require((scaling.low < scaling.high).all())
    return len(preprocessor.indices(schema.indices))


def _check_member(member: Member, classes: int, vectors: Points) -> None:
    svm = member.svm
    require(all(0 < number < np.inf for number in (member.cost, svm.kernel.gamma)))
    require(svm.support.max(initial=-1) < len(vectors))
    require(svm.kernel.name in MEASURES and 1 <= svm.kernel.degree <= 100)
    require(len(svm.bounds) == max(1, classes) + 1 and svm.bounds[0] == 0)
    require((np.diff(svm.bounds) >= 0).all())
    require(len(svm.rho) == max(1, classes * (classes - 1) // 2))
    require(sorted(svm.rank[:, 0].tolist()) == list(range(classes)))


def check_model(model: TrainedModel) -> None:
    """Raise ValueError, TypeError or IndexError if the parts do not fit."""
    vectors, members = model.ensemble.vectors, model.ensemble.members
    features = _feature_count(model.preprocessor, model.schema)
    require(members and vectors.values.shape[1] == features)
    for member in members:
        _check_member(member, len(model.schema.classes or ()), vectors)
    if calibration := model.calibration:
        pairs = len(members[0].svm.pairs[0])
        require(len(calibration.slopes) == len(calibration.offsets) == pairs)
        require(0 < calibration.fading.item() <= 1 and not isinstance(model.ensemble, MarginSum))
    probe = Points.of(np.zeros((1, features)))
    for views in {member.views for member in members}:
        viewed(probe, views)
    if isinstance(ensemble := model.ensemble, MarginSum):
        _check_blend(ensemble, probe)
    else:
        require(all(0 < member.weight < np.inf and not member.partition for member in members))


def _check_blend(ensemble: MarginSum, probe: Points) -> None:
    path, offsets, labels = ensemble.blend.path, ensemble.blend.offsets, ensemble.labels
    require(len(path) and path.shape[1:] == (len(labels) + 1,))
    require(offsets.shape == (max(1, ensemble.classes),))
    for label, weight in zip(labels, path[-1].tolist(), strict=False):
        term = [member for member in ensemble.members if member.label == label]
        partitions = dict.fromkeys(member.partition for member in term)
        parts = [n for one in partitions for n in range(len(one.rows_by_part(probe)) if one else 1)]
        require([(one.part, one.weight) for one in term] == [(part, weight) for part in parts])
