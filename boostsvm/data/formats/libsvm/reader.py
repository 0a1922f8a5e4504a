"""From the text of a LIBSVM file to its labels and entries."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from boostsvm.data.formats.libsvm.blocks import ROW_SHAPE, parse_blocks
from boostsvm.data.formats.tokens import Tokens, number
from boostsvm.errors import DataError, quoted
from boostsvm.support.arrays import Floats, Ints

# A # starts a comment after a space or a number, but not inside a label such as C#.
_COMMENT = re.compile(r"(?<![^\s\d.])#.*")
_PAIR = re.compile(r"(?<!\S)(?:\d+|qid):[^\sA-Za-z]")
# SVMlight's query IDs, which are no features.
_QUERY_ID = re.compile(r"(?i)[ \t]qid:\d+")


@dataclass(frozen=True, eq=False)
class SparseRows:
    # Each row's label, or None if the file has none.
    labels: Tokens | None
    # Each row's line in the file.
    lines: Ints
    # The row, index and value of each entry: row by row, with ascending indices.
    rows: Ints
    indices: Ints
    values: Floats
    notes: list[str]


def _without_titles(text: str) -> tuple[str, list[str]]:
    """The text with the prose above its first row blanked, and a warning for each such line."""
    first_pair = _PAIR.search(text)
    start = text.rfind("\n", 0, first_pair.start()) + 1 if first_pair else 0
    head = text[:start].split("\n")
    notes = []
    for place, line in enumerate(head):
        words = line.split()
        if not words:
            continue
        # A lone word that starts later rows is a label, and its line is a row of zeros.
        starts_a_row = rf"\n\s*{re.escape(words[0])}\s"
        is_label = len(words) == 1 and re.search(starts_a_row, text[start - 1 :])
        if number(words[0]) is not None or is_label:
            break
        head[place] = ""
        notes.append(f"line {place + 1} is read as a title and skipped")
    return "\n".join(head) + text[start:], notes


def _check_labels(labels: Tokens, lines: Ints, pairs_in_row: Ints, source: str) -> None:
    """Refuse text that is no label: several labels, or a stray word among numeric ones."""
    is_text = np.array([number(word) is None for word in labels.words])
    has_pairs = np.bincount(labels.codes, pairs_in_row, len(labels.words)) > 0
    labels_are_numbers = has_pairs.any() and not is_text[has_pairs].any()
    for place in np.flatnonzero(is_text).tolist():
        word = labels.words[place]
        if re.search("[,;]", word):
            cause = "holds several labels or a decimal comma; give one label, then a space"
        elif labels_are_numbers and word != "?":
            cause = "is not a row; remove the line, or start it with #"
        else:
            continue
        raise DataError(source, f"{quoted(word)} {cause}", int(lines[labels.first_row(place)]))


def sorted_entries(
    rows: Ints, indices: Ints, values: Any, lines: Ints, source: str
) -> tuple[Ints, Any]:
    """The indices and values, with each row's in ascending order. A repeated index is refused."""
    same_row = rows[1:] == rows[:-1]
    if not (same_row & (indices[1:] <= indices[:-1])).any():
        return indices, values
    order = np.lexsort((indices, rows))
    indices = indices[order]
    is_repeated = same_row & (indices[1:] == indices[:-1])
    if is_repeated.any():
        entry = is_repeated.argmax()
        cause = f"index {indices[entry]} appears twice; keep one of its values"
        raise DataError(source, cause, int(lines[rows[entry]]))
    return indices, values[order]


def read_libsvm(text: str, source: str) -> SparseRows:
    # The plain searches spare most files the slower patterns.
    if "#" in text:
        text = _COMMENT.sub("", text)
    text, notes = _without_titles(text)
    if "d:" in text or "D:" in text:
        text = _QUERY_ID.sub("", text)

    blocks = list(parse_blocks(text.encode(), source))
    if not any(len(block.lines) for block in blocks):
        raise DataError(source, "it has no rows; check the file")
    has_label = np.concatenate([block.has_label for block in blocks])
    lines = np.concatenate([block.lines for block in blocks])
    pairs_in_row = np.concatenate([block.pairs_in_row for block in blocks])
    indices = np.concatenate([block.indices for block in blocks])
    values = np.concatenate([block.values for block in blocks])

    labels = None
    if has_label.all():
        # Decoding all labels as one text is far quicker than one by one.
        joined = b"\n".join(b"\n".join(block.labels) for block in blocks if block.labels)
        labels = Tokens.of(joined.decode().split("\n"))
        _check_labels(labels, lines, pairs_in_row, source)
    elif has_label.any():
        line = int(lines[has_label.argmin()])
        raise DataError(source, f"the label is missing; {ROW_SHAPE}", line)
    rows = np.repeat(np.arange(len(lines)), pairs_in_row)
    indices, values = sorted_entries(rows, indices, values, lines, source)
    return SparseRows(labels, lines, rows, indices, values, notes)
