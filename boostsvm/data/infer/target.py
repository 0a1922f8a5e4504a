"""From a column of labels to class codes or numbers."""

import numpy as np

from boostsvm.data.dataset import UNLABELLED, Classes
from boostsvm.data.formats.categories import categorise, match
from boostsvm.data.formats.tokens import TOO_LARGE, Tokens, is_missing, number, too_large
from boostsvm.errors import DataError, listed, option, quoted
from boostsvm.support import limits
from boostsvm.support.arrays import Floats, Ints, Targets

# Up to this many distinct numbers can be classes even if most of them occur only once.
_MOST_RARE_CLASSES = 5
# Up to this many can be classes even if some are fractions.
_MOST_FRACTIONAL_CLASSES = 10
# Up to this many whole numbers are classes, whatever their values and sizes.
_MOST_WHOLE_CLASSES = 20
# Classes are uneven if the largest has over this many times the rows of the smallest.
_UNEVEN_RATIO = 10
# More numbered classes than this, of uneven sizes, may be grades, and get a warning.
_FEW_GRADES = 10
# A class with one row is odd only if the classes average over this many rows.
_WELL_FILLED = 5
REGRESSION_OPTION = option("task", "regression")
CLASSIFICATION_OPTION = option("task", "classification")
# These words are in the warning that no new label is a training label. Callers search for them.
NO_MATCH = "match no training label"


def _are_uneven(counts: Ints) -> bool:
    return bool(counts.max() > _UNEVEN_RATIO * counts.min())


def _looks_continuous(values: Floats, counts: Ints) -> bool:
    """Whether sorted distinct numbers, met so many times each, are measurements, not classes."""
    are_whole = bool(np.all(values == np.floor(values)))
    are_mostly_unique = counts.sum() < 2 * len(values)
    if are_mostly_unique and len(values) > _MOST_RARE_CLASSES:
        return True
    if not are_whole:
        return len(values) > _MOST_FRACTIONAL_CLASSES
    if len(values) <= _MOST_WHOLE_CLASSES:
        return False
    # Many classes are numbered from 0 or 1 without gaps, and are of like size; ages are not.
    has_gaps = values[0] not in (0, 1) or np.ptp(values) >= len(values)
    return bool(has_gaps) or _are_uneven(counts)


def continuous_target_error(source: str, values: Floats) -> DataError:
    cause = f"the target has {len(values)} values from {values[0]:g} to {values[-1]:g}"
    remedy = f"add {REGRESSION_OPTION}, or {CLASSIFICATION_OPTION} if they are classes"
    return DataError(source, f"{cause} and looks continuous; {remedy}")


def check_not_continuous(source: str, values: Floats) -> None:
    """For labels, such as "5 mg" or "1:30", that are numbers but are not spelled as plain ones."""
    levels, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    if _looks_continuous(levels, counts):
        raise continuous_target_error(source, levels)


def check_classes(source: str, counts: Ints, values: Floats | None, task: str) -> None:
    """Refuse what cannot be classified. `values` are the labels, if they are all numbers."""
    if task == "auto" and values is not None and _looks_continuous(values, counts):
        raise continuous_target_error(source, values)
    if len(counts) > limits.CLASSES:
        cause = f"it has {len(counts):,} classes, over the limit of {limits.CLASSES}"
        raise DataError(source, f"{cause}; check {option('label')}, or add {REGRESSION_OPTION}")


def _label_error(tokens: Tokens, word: int, cause: str, lines: Ints, source: str) -> DataError:
    line = int(lines[tokens.first_row(word)])
    return DataError(source, f"the label {quoted(tokens.words[word])} {cause}", line)


def numeric_targets(tokens: Tokens, lines: Ints, source: str, allow_text: bool = False) -> Floats:
    """Each row's label as a number. A missing label is NaN, and so is text if it is allowed."""
    values = np.array([number(word) for word in tokens.words], dtype=float)
    huge_words = too_large(values)
    if len(huge_words):
        raise _label_error(tokens, huge_words[0], TOO_LARGE, lines, source)
    if not allow_text:
        for word in np.flatnonzero(np.isnan(values)).tolist():
            if not is_missing(tokens.words[word]):
                cause = "is not a number, which a regression needs"
                raise _label_error(tokens, word, cause, lines, source)
    return values[tokens.codes]


def _lone_class_notes(
    classes: tuple[str, ...], codes: Ints, counts: Ints, lines: Ints
) -> list[str]:
    """A first or last row with a class of its own may be no data."""
    if len(codes) <= _WELL_FILLED * len(classes):
        return []
    return [
        f"line {lines[row]} is the only row of the class {quoted(classes[codes[row]])}; "
        "if it is a header or a total, remove it"
        for row in (0, -1)
        if codes[row] >= 0 and counts[codes[row]] == 1
    ]


def class_targets(
    tokens: Tokens, lines: Ints, source: str, task: str, notes: list[str], as_spelled: bool = False
) -> tuple[Classes, Ints]:
    """The classes, and each row's position among them. Warnings are added to `notes`."""
    values = numeric_targets(tokens, lines, source, allow_text=True)
    classes, codes, remark = categorise(tokens, is_label=True, as_spelled=as_spelled)
    if remark:
        notes.append(f"the labels {remark}")
    if not tokens.exact:
        for name in filter(is_missing, classes):
            remedy = f"{option('missing', name)} leaves its rows out"
            notes.append(f"{quoted(name)} is a class; {remedy}")
    is_labelled = codes >= 0
    if not is_labelled.any():
        raise DataError(source, f"no row has a label; check {option('label')}")
    class_numbers = np.empty(len(classes))
    class_numbers[codes[is_labelled]] = values[is_labelled]
    counts = np.bincount(codes[is_labelled])
    are_numbers = not np.isnan(class_numbers).any()
    check_classes(source, counts, class_numbers if are_numbers else None, task)
    if task == "auto" and are_numbers and len(counts) > _FEW_GRADES and _are_uneven(counts):
        reading = f"its {len(counts)} numbers are read as classes"
        notes.append(f"{reading}; {REGRESSION_OPTION} predicts a number")
    notes += _lone_class_notes(classes, codes, counts, lines)
    return classes, codes


def later_targets(
    tokens: Tokens | None, classes: Classes, lines: Ints, source: str, notes: list[str]
) -> Targets:
    """The targets of new rows, in the training `classes`. Without `tokens`, all are missing."""
    if tokens is None:
        return np.full(len(lines), np.nan if classes is None else UNLABELLED)
    if classes is None:
        return numeric_targets(tokens, lines, source)
    codes, unknown = match(tokens, [str(label) for label in classes])
    is_unknown = codes >= len(classes)
    if unknown and (is_unknown | (codes < 0)).all():
        notes.append(
            f"its labels ({listed(map(quoted, unknown), 4)}) {NO_MATCH} "
            f"({listed(map(quoted, classes), 4)})"
        )
        return np.full(len(lines), UNLABELLED)
    if unknown:
        notes.append(
            f"{is_unknown.sum()} rows, from line {lines[is_unknown.argmax()]} on, have a label "
            f"that training never saw ({listed(map(quoted, unknown), 4)}); they count as errors"
        )
    return codes
