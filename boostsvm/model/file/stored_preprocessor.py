"""The coding and the scaling of the features, as a model file holds them."""

import numpy as np

from boostsvm.data.dataset import Schema
from boostsvm.data.preprocessing.coding import Coding
from boostsvm.data.preprocessing.preprocessor import Preprocessor
from boostsvm.data.preprocessing.scaling import Scaling
from boostsvm.support.arrays import distinct
from boostsvm.support.records import decoded, require
from boostsvm.support.stored_parts import (
    StoredParts,
    require_below,
    require_moderate,
    require_vectors,
)


def write_preprocessor(preprocessor: Preprocessor, parts: StoredParts) -> None:
    coding = preprocessor.coding
    scaling = preprocessor.scaling
    parts.header["keeps_zeros"] = scaling is not None and scaling.keeps_zeros
    parts.header["keeps_columns"] = preprocessor.keeps_columns
    if coding is not None:
        parts.add_record("coding", coding)
    if scaling is not None:
        parts.add_record("scaling", scaling)


def _read_coding(parts: StoredParts, schema: Schema) -> Coding:
    coding = parts.record("coding", Coding)
    require_vectors(coding.sources, coding.is_category, coding.fill)
    require_moderate(coding.fill)
    require((np.diff(coding.sources) >= 0).all())
    require(np.array_equal(distinct(coding.sources), np.arange(len(schema.columns))))
    category_counts = np.array([len(column.categories or ()) for column in schema.columns])
    is_category = np.array([column.categories is not None for column in schema.columns])
    require(np.array_equal(coding.is_category, is_category[coding.sources]))
    # A feature's category is a place among its column's, or -1 for a missing cell.
    is_known = (coding.fill >= -1) & (coding.fill < category_counts[coding.sources])
    require(is_known[is_category[coding.sources]].all())
    return coding


def _read_scaling(parts: StoredParts, features: int) -> Scaling:
    scaling = parts.record("scaling", Scaling, keeps_zeros=bool(parts.header["keeps_zeros"]))
    require_vectors(scaling.features, scaling.low, scaling.high)
    require_below(scaling.features, features)
    require((scaling.low < scaling.high).all())
    return scaling


def read_preprocessor(parts: StoredParts, scale: str, schema: Schema) -> Preprocessor:
    if decoded(bool, parts.header["keeps_columns"]):
        return Preprocessor(scale, None, None, keeps_columns=True)
    coding = _read_coding(parts, schema) if schema.kind == "table" else None
    features = len(schema.indices if coding is None else coding.sources)
    scaling = None if scale == "none" else _read_scaling(parts, features)
    return Preprocessor(scale, coding, scaling)
