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

# A share of the rows is far higher than in training if it exceeds twice that share by this much.
_FAR_MORE = 0.15
# A share must also rise by this much, which matters where it was near 100% already.
_LEAST_RISE = 0.05
# It must rise by this many standard errors too, so that a few rows do not do it by chance.
_STANDARD_ERRORS = 2
# A warning needs this many odd rows, or all the rows if there are fewer.
_FEWEST_ROWS = 3
# A value is out of range if it lies outside by over this share of the training range.
_MARGIN = 0.1
# Values that are all this many times smaller than in training may have been scaled already.
_FAR_SMALLER = 50


def _by_column(features: Matrix, measure: Callable[[slice, Floats], Any]) -> Any:
    """The measure of every column. It is given a block of dense columns, and their positions."""
    return np.hstack([measure(columns, cells) for columns, cells in column_blocks(features)])


def _missing_counts(features: Matrix) -> Floats:
    return _by_column(features, lambda _, cells: np.isnan(cells).sum(axis=0))


def with_statistics(columns: list[Column], features: Matrix) -> tuple[Column, ...]:
    """The training columns, each with the share of gaps and the range that new rows should have."""
    missing_shares = (_missing_counts(features) / features.shape[0]).tolist()
    ends = _by_column(features, lambda _, cells: [np.fmin.reduce(cells), np.fmax.reduce(cells)])
    lows, highs = ends.tolist()
    described = []
    for column, share, low, high in zip(columns, missing_shares, lows, highs, strict=True):
        # New rows are meant to have other dates, so those have no range to keep to.
        has_numbers = not column.categories and not column.date_part and share < 1
        span = (low, high) if has_numbers else None
        described.append(replace(column, missing_share=share, span=span))
    return tuple(described)


def overall_span(features: Matrix) -> Span:
    """The range of all the values together, which always includes 0."""
    values = stored_values(features)
    return float(values.min(initial=0)), float(values.max(initial=0))


def _is_far_more(counts: Floats, rows: int, usual: Floats | float = 0.0) -> Flags:
    """Whether `counts` of the rows are far more than the `usual` share would give."""
    # The share must double or, where it is too high for that, go halfway to all the rows.
    doubled = 2 * usual + _FAR_MORE
    halfway_to_all = (1 + usual) / 2
    by_chance = _STANDARD_ERRORS * np.sqrt(usual * (1 - usual) / rows)
    noticeable = usual + np.maximum(_LEAST_RISE, by_chance)
    bound = np.maximum(np.minimum(doubled, halfway_to_all), noticeable)
    return (counts > bound * rows) & (counts >= min(_FEWEST_ROWS, rows))


def _with_margin(low: Floats, high: Floats) -> tuple[Floats, Floats]:
    margin = _MARGIN * (high - low)
    return low - margin, high + margin


def _span_text(span: Span | None) -> str:
    low, high = span or (0, 0)
    return f"{low:g} to {high:g}"


def _missing_cell_notes(columns: tuple[Column, ...], features: Matrix) -> list[str]:
    rows = features.shape[0]
    usual = np.array([column.missing_share for column in columns], dtype=float)
    counts = _missing_counts(features)
    # Where training had gaps too, one or two more are no sign of anything.
    counts[(usual > 0) & (counts < _FEWEST_ROWS)] = 0
    findings = [
        f"{columns[place].title} in {counts[place] / rows:.0%} of the rows"
        f" against {usual[place]:.0%}"
        for place in np.flatnonzero(_is_far_more(counts, rows, usual))
    ]
    return [f"far more often missing than in training: {listed(findings, 5)}"] if findings else []


def _column_range_notes(columns: tuple[Column, ...], features: Matrix) -> list[str]:
    rows = features.shape[0]
    spans = np.array([column.span or (np.nan, np.nan) for column in columns])
    low, high = _with_margin(spans[:, 0], spans[:, 1])

    def count_outside(block: slice, cells: Floats) -> Ints:
        return ((cells < low[block]) | (cells > high[block])).sum(axis=0)

    counts = _by_column(features, count_outside)
    findings = [
        f"{columns[place].title} in {counts[place] / rows:.0%} of the rows"
        f" (training had {_span_text(columns[place].span)})"
        for place in np.flatnonzero(_is_far_more(counts, rows))
    ]
    if not findings:
        return []
    return [f"often outside the training range, so check the units: {listed(findings, 5)}"]


def _empty_row_notes(features: Matrix, lines: Ints) -> list[str]:
    if not is_dense(features):
        return []
    empty_lines = lines[np.isnan(features).all(axis=1)]
    if not len(empty_lines):
        return []
    return [f"every feature is missing, so the answer is a guess: line {listed(empty_lines, 5)}"]


def _scale_notes(span: Span, features: Matrix) -> list[str]:
    """For LIBSVM rows and arrays, where the usual mistake is to scale only one of two files."""
    rows = features.shape[0]
    low, high = _with_margin(*np.array(span))
    row_lows = np.ravel(dense(features.min(axis=1)))
    row_highs = np.ravel(dense(features.max(axis=1)))
    rows_outside = ((row_lows < low) | (row_highs > high)).sum()
    largest = max(-row_lows.min(), row_highs.max())
    if _is_far_more(rows_outside, rows):
        finding = f"{rows_outside / rows:.0%} of the rows have values outside the training range"
    elif rows >= _FEWEST_ROWS and _FAR_SMALLER * largest < max(-low, high):
        finding = "all values are far smaller than the training range"
    else:
        return []
    return [f"{finding} ({_span_text(span)}); check that both are scaled alike"]


def drift_notes(schema: Schema, features: Matrix, lines: Ints) -> list[str]:
    """Warnings about new rows, whose features are in the columns of the training `schema`."""
    if schema.kind == "table":
        return [
            *_missing_cell_notes(schema.columns, features),
            *_column_range_notes(schema.columns, features),
            *_empty_row_notes(features, lines),
        ]
    if schema.span is None or 0 in features.shape:
        return []
    return _scale_notes(schema.span, features)
