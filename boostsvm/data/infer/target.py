"""From a column of labels to class codes or numbers."""

import numpy as np

from boostsvm.data.dataset import Classes
from boostsvm.data.formats.tokens import (
    TOO_LARGE,
    Tokens,
    categorise,
    is_missing,
    match,
    number,
    too_large,
)
from boostsvm.errors import DataError, listed, option, quoted
from boostsvm.support import limits
from boostsvm.support.arrays import Floats, Ints, Targets

# So many distinct numbers can still be classes: if each is rare, if they are fractions, if whole.
_FEW_RARE, _FEW_FRACTIONS, _FEW_VALUES = 5, 10, 20
_UNEVEN_SIZES = 10
# More numbered classes than this, of uneven sizes, may be grades.
_FEW_GRADES = 10
REGRESSION, CLASSIFICATION = option("task", "regression"), option("task", "classification")
NO_MATCH = "match no training label"


def _are_uneven(counts: Ints) -> bool:
    return bool(counts.max() > _UNEVEN_SIZES * counts.min())


def looks_continuous(values: Floats, counts: Ints) -> bool:
    """Whether sorted distinct numbers, met so many times each, are measurements, not classes."""
    is_whole = bool(np.all(values == np.floor(values)))
    if len(values) > _FEW_RARE and counts.sum() < 2 * len(values):
        return True
    if len(values) <= _FEW_VALUES:
        return not is_whole and len(values) > _FEW_FRACTIONS
    # Many classes are numbered from 0 or 1 without gaps, and are of like size; ages are not.
    has_gaps = values[0] not in (0, 1) or np.ptp(values) >= len(values)
    return not is_whole or bool(has_gaps) or _are_uneven(counts)


def continuous_target(source: str, values: Floats) -> DataError:
    cause = f"the target has {len(values)} values from {values[0]:g} to {values[-1]:g}"
    remedy = f"add {REGRESSION}, or {CLASSIFICATION} if they are classes"
    return DataError(source, f"{cause} and looks continuous; {remedy}")


def check_not_continuous(source: str, values: Floats) -> None:
    """For labels, such as "5 mg" or "1:30", that are numbers but are not spelled as plain ones."""
    levels, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    if looks_continuous(levels, counts):
        raise continuous_target(source, levels)


def check_classes(source: str, counts: Ints, values: Floats | None, task: str) -> None:
    """Refuse what cannot be classified. `values` are the labels, if they are all numbers."""
    if task == "auto" and values is not None and looks_continuous(values, counts):
        raise continuous_target(source, values)
    if len(counts) > limits.CLASSES:
        cause = f"it has {len(counts):,} classes, over the limit of {limits.CLASSES}"
        raise DataError(source, f"{cause}; check {option('label')}, or add {REGRESSION}")


def numeric_targets(tokens: Tokens, lines: Ints, source: str, allow_text: bool = False) -> Floats:
    values = np.array([number(word) for word in tokens.words], dtype=float)
    faults = [(place, TOO_LARGE) for place in too_large(values)]
    if not allow_text:
        texts = [p for p in np.flatnonzero(np.isnan(values)) if not is_missing(tokens.words[p])]
        faults += [(place, "is not a number, which a regression needs") for place in texts]
    for place, cause in faults[:1]:
        line = int(lines[tokens.first_row(place)])
        raise DataError(source, f"the label {quoted(tokens.words[place])} {cause}", line)
    return values[tokens.codes]


def class_targets(
    tokens: Tokens, lines: Ints, source: str, task: str, notes: list[str], as_spelled: bool = False
) -> tuple[Classes, Ints]:
    """The classes, and each row's position among them."""
    values = numeric_targets(tokens, lines, source, allow_text=True)
    classes, codes, remark = categorise(tokens, is_label=True, as_spelled=as_spelled)
    notes += [f"the labels {remark}"] if remark else []
    for name in [] if tokens.exact else filter(is_missing, classes):
        notes.append(f"{quoted(name)} is a class; {option('missing', name)} leaves its rows out")
    labelled = codes >= 0
    if not labelled.any():
        raise DataError(source, f"no row has a label; check {option('label')}")
    numbers = np.empty(len(classes))
    numbers[codes[labelled]] = values[labelled]
    counts = np.bincount(codes[labelled])
    are_numbers = not np.isnan(numbers).any()
    check_classes(source, counts, numbers if are_numbers else None, task)
    if task == "auto" and are_numbers and len(counts) > _FEW_GRADES and _are_uneven(counts):
        notes.append(
            f"its {len(counts)} numbers are read as classes; {REGRESSION} predicts a number"
        )
    for row in (0, -1):
        if labelled[row] and counts[codes[row]] == 1 and len(codes) > 5 * len(classes):
            notes.append(
                f"line {lines[row]} is the only row of the class {quoted(classes[codes[row]])}; "
                "if it is a header or a total, remove it"
            )
    return classes, codes


def later_targets(
    tokens: Tokens | None, classes: Classes, lines: Ints, source: str, notes: list[str]
) -> Targets:
    """Targets of a file that is read by an earlier file's schema."""
    tokens = tokens or Tokens([""], np.zeros(len(lines), dtype=np.int64))
    if classes is None:
        return numeric_targets(tokens, lines, source)
    codes, unknown = match(tokens, [str(label) for label in classes])
    strangers = codes >= len(classes)
    if unknown and (strangers | (codes < 0)).all():
        notes.append(
            f"its labels ({listed(map(quoted, unknown), 4)}) {NO_MATCH} "
            f"({listed(map(quoted, classes), 4)})"
        )
        return np.full(len(lines), -1)
    if unknown:
        notes.append(
            f"{strangers.sum()} rows, from line {lines[strangers.argmax()]} on, have a label that "
            f"training never saw ({listed(map(quoted, unknown), 4)}); they count as errors"
        )
    return codes
