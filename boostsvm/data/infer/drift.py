"""Signs that new rows are unlike the training rows: other units, or columns out of place."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from boostsvm.data.dataset import Column, Schema, Span
from boostsvm.errors import listed
from boostsvm.support.arrays import (
    Flags,
    Floats,
    Ints,
    Matrix,
    column_blocks,
    dense,
    is_dense,
    stored_values,
)

# "Far more often" is this share of the rows beyond twice the training share.
_FAR_MORE = 0.15
# A share must also rise by this much, which matters where it was near 100% already.
_LEAST_RISE = 0.05
# It must rise by this many standard errors too, so that a few rows do not do it by chance.
_STANDARD_ERRORS = 2
# It takes this many rows, or all of them.
_FEWEST_ROWS = 3
# A value is out of range if it lies outside by this share of the range.
_MARGIN = 0.1
# Rows that reach only one such part of the range may have been scaled already.
_FAR_SMALLER = 50


def _by_column(features: Matrix, measure: Callable[[slice, Floats], Any]) -> Any:
    return np.hstack([measure(*block) for block in column_blocks(features)])


def _missing_counts(features: Matrix) -> Floats:
    return _by_column(features, lambda _, cells: np.isnan(cells).sum(axis=0))


def with_statistics(columns: list[Column], features: Matrix) -> tuple[Column, ...]:
    """Training columns, with what new rows are compared with."""
    shares = (_missing_counts(features) / features.shape[0]).tolist()
    ends = _by_column(features, lambda _, cells: [np.fmin.reduce(cells), np.fmax.reduce(cells)])
    spans = zip(*ends.tolist(), strict=True)
    return tuple(
        replace(column, missing_share=share, span=None if column.categories or share == 1 else span)
        for column, share, span in zip(columns, shares, spans, strict=True)
    )


def overall_span(features: Matrix) -> Span:
    values = stored_values(features)
    return float(values.min(initial=0)), float(values.max(initial=0))


def _is_far_more(counts: Floats, rows: int, usual: Floats | float = 0.0) -> Flags:
    """Whether `counts` of the rows are far more than the `usual` share would give."""
    doubled = 2 * usual + _FAR_MORE
    halfway_to_all = (1 + usual) / 2
    by_chance = _STANDARD_ERRORS * np.sqrt(usual * (1 - usual) / rows)
    noticeable = usual + np.maximum(_LEAST_RISE, by_chance)
    bound = np.maximum(np.minimum(doubled, halfway_to_all), noticeable)
    return (counts > bound * rows) & (counts >= min(_FEWEST_ROWS, rows))


def _widened(low: Floats, high: Floats) -> tuple[Floats, Floats]:
    return low - _MARGIN * (high - low), high + _MARGIN * (high - low)


def _span_text(span: Span | None) -> str:
    return "{:g} to {:g}".format(*span or (0, 0))


def _column_notes(columns: tuple[Column, ...], features: Matrix) -> list[str]:
    rows = features.shape[0]
    usual = np.array([column.missing_share for column in columns], dtype=float)
    low, high = _widened(*np.array([column.span or (np.nan, np.nan) for column in columns]).T)
    missing = _missing_counts(features)
    outside = _by_column(
        features, lambda at, cells: ((cells < low[at]) | (cells > high[at])).sum(0)
    )
    found = {
        "far more often missing than in training": [
            f"{columns[p].title} in {missing[p] / rows:.0%} of the rows against {usual[p]:.0%}"
            for p in np.flatnonzero(_is_far_more(missing, rows, usual))
        ],
        "often outside the training range, so check the units": [
            f"{columns[p].title} in {outside[p] / rows:.0%} of the rows"
            f" (training had {_span_text(columns[p].span)})"
            for p in np.flatnonzero(_is_far_more(outside, rows))
        ],
    }
    return [f"{what}: {listed(where, 5)}" for what, where in found.items() if where]


def _empty_row_notes(features: Matrix, lines: Ints) -> list[str]:
    if not is_dense(features) or not (is_empty := np.isnan(features).all(axis=1)).any():
        return []
    return [
        f"every feature is missing, so the answer is a guess: line {listed(lines[is_empty], 5)}"
    ]


def drift_notes(schema: Schema, features: Matrix, lines: Ints) -> list[str]:
    if schema.kind == "table":
        return _column_notes(schema.columns, features) + _empty_row_notes(features, lines)
    if schema.span is None or 0 in features.shape:
        return []
    low, high = _widened(*np.array(schema.span))
    least, most = (np.ravel(dense(end(axis=1))) for end in (features.min, features.max))
    outside = ((least < low) | (most > high)).sum()
    extent = max(-least.min(), most.max())
    if _is_far_more(outside, len(least)):
        found = f"{outside / len(least):.0%} of the rows have values outside the training range"
    elif len(least) >= _FEWEST_ROWS and _FAR_SMALLER * extent < max(-low, high):
        found = "all values are far smaller than the training range"
    else:
        return []
    return [f"{found} ({_span_text(schema.span)}); check that both are scaled alike"]
