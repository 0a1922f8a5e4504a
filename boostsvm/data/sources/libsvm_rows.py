"""A Dataset from the rows of a LIBSVM file."""

from collections.abc import Hashable, Sequence

import numpy as np

from boostsvm.data.dataset import Classes, Dataset, Schema
from boostsvm.data.formats.categories import by_value
from boostsvm.data.formats.libsvm.reader import SparseRows
from boostsvm.data.formats.tokens import MISSING, Tokens, number
from boostsvm.data.infer.drift import overall_span
from boostsvm.data.infer.missing_codes import check_target
from boostsvm.data.infer.target import class_targets, later_targets, numeric_targets
from boostsvm.data.sources.indexed import entries_in_known_columns, used_indices
from boostsvm.errors import DataError, option, quoted
from boostsvm.options.settings import ReadOptions
from boostsvm.support import limits
from boostsvm.support.arrays import Targets


def _check_no_missing_values(parsed: SparseRows, source: str, missing: Sequence[str]) -> None:
    """Refuse a feature that has one of the numbers which --missing names."""
    missing_numbers = [value for value in map(number, missing) if value is not None]
    if not missing_numbers:
        return
    found = np.flatnonzero(np.isin(parsed.values, missing_numbers))
    if len(found):
        cause = f"{parsed.values[found[0]]:g} is a missing value, which only a table can hold"
        line = int(parsed.lines[parsed.rows[found[0]]])
        raise DataError(source, f"{cause}; remove the row", line)


def _libsvm_labels(parsed: SparseRows, missing: Sequence[str]) -> Tokens | None:
    """LIBSVM reads labels as numbers, so +1 and 1 both take the spelling that comes first."""
    if parsed.labels is None:
        return None
    words = parsed.labels.words
    has_text = any(number(word) is None and word not in missing for word in words)
    key = str if has_text else by_value
    spellings: dict[Hashable, str] = dict.fromkeys(map(key, missing), MISSING)
    return Tokens([spellings.setdefault(key(word), word) for word in words], parsed.labels.codes)


def _libsvm_targets(
    labels: Tokens | None, parsed: SparseRows, source: str, options: ReadOptions
) -> tuple[Classes, Targets]:
    lines = parsed.lines
    if labels is None:
        remedy = f"start each row with its label, or give their file as {option('labels')}"
        raise DataError(source, f"the label is missing; {remedy}", int(lines[0]))
    targets: Targets
    if options.task == "regression":
        classes = None
        targets = numeric_targets(labels, lines, source)
    else:
        classes, targets = class_targets(labels, lines, source, options.task, parsed.notes)
    is_unlabelled = np.isnan(targets) if classes is None else targets < 0
    # Only --missing may leave a row without a label. Otherwise the label is taken for a slip.
    is_named_missing = np.array([word == MISSING for word in labels.words])[labels.codes]
    faulty_rows = np.flatnonzero(is_unlabelled & ~is_named_missing)
    if len(faulty_rows):
        row = faulty_rows[0]
        cause = f"{quoted(labels.words[labels.codes[row]])} is not a label"
        raise DataError(source, f"{cause}; correct it or remove the row", int(lines[row]))
    if classes is None and not options.keep:
        check_target(targets.astype(float), lines, source, 1)
    return classes, targets


def libsvm_dataset(
    parsed: SparseRows, source: str, options: ReadOptions, schema: Schema | None
) -> Dataset:
    """`schema` is that of the training data, if these are new rows."""
    lines = parsed.lines
    notes = parsed.notes
    missing = (*(schema.missing if schema else ()), *options.missing)
    _check_no_missing_values(parsed, source, missing)
    labels = _libsvm_labels(parsed, missing)
    if schema is not None:
        targets = later_targets(labels, schema.classes, lines, source, notes)
    else:
        known = used_indices(parsed.indices)
        if len(known) > limits.FEATURES:
            raise DataError(source, f"it has over {limits.FEATURES:,} features; select fewer")
        classes, targets = _libsvm_targets(labels, parsed, source, options)
        schema = Schema("libsvm", classes, known, missing=missing, span=overall_span(parsed.values))
    features, unseen_norms = entries_in_known_columns(
        parsed.rows, parsed.indices, parsed.values, len(lines), schema.indices
    )
    return Dataset.of(source, schema, features, targets, lines, notes, unseen_norms)
