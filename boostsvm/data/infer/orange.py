"""The rows that Orange's .tab files have under their names: each column's type, then its role."""

import re

from boostsvm.data.formats.cells import JoinedRows, Row, sampled
from boostsvm.data.infer.comments import is_word

# A type is a letter, a word, a list of the column's values, or empty.
_TYPE = re.compile(r"[cdst]|continuous|discrete|string|time|\S+( \S+)+|")
# A role is a word or its first letter. A feature's is empty.
_ROLE = re.compile(r"class|meta|ignore|[cmi]|")


def orange_rows(rows: JoinedRows, width: int) -> list[Row]:
    """The row of types and that of roles, as far as the table has them under its first row."""
    if len(rows) < 4 or not len(rows[0]) == len(rows[1]) == width:
        return []
    types = [cell.strip() for cell in rows[1]]
    roles = [cell.strip() for cell in rows[2]]
    if not (all(map(_TYPE.fullmatch, types)) and all(map(is_word, rows[0]))):
        return []
    if all(map(_ROLE.fullmatch, roles)) and "class" in roles:
        return [types, roles]
    # Without roles, a row such as "c d d" could be data. It is, if its cells come again below.
    comes_again = any(
        cell.strip() == column_type
        for row in sampled(rows[2:])
        for cell, column_type in zip(row, types, strict=False)
    )
    return [types] if all(map(str.isalpha, types)) and not comes_again else []


def orange_roles(orange: list[Row], width: int) -> tuple[int | None, list[int]]:
    """The label's column and the columns to ignore, as far as those rows name them."""
    roles = orange[1][:width] if len(orange) > 1 else []
    label = roles.index("class") if "class" in roles else None
    unused = [place for place, role in enumerate(roles) if role.startswith(("m", "i"))]
    return label, unused
