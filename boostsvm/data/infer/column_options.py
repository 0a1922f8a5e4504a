"""Options that name columns: the columns that a user means, and the option for a message."""

import re
from collections import defaultdict
from collections.abc import Sequence

from boostsvm.data.infer.columns import RawColumn
from boostsvm.data.infer.names import loose_name
from boostsvm.data.infer.raw_table import RawTable
from boostsvm.errors import DataError, option, quoted, suggestion


def find_columns(table: RawTable, wanted: Sequence[str | int], option_name: str) -> list[int]:
    """The positions of the columns that an option gives, by name or by number from 1.

    An item may list several columns, between commas. A name in another case counts only if no
    column has exactly that name.
    """
    if not wanted:
        return []
    names = [column.name or "" for column in table.columns]
    by_name = defaultdict(list)
    by_loose_name = defaultdict(list)
    for position, name in enumerate(names):
        by_name[name].append(position)
        by_loose_name[loose_name(name)].append(position)

    def positions(item: str) -> list[int]:
        item = item.strip()
        if re.fullmatch("[0-9]{1,9}", item) and 1 <= int(item) <= len(names):
            return [int(item) - 1]
        named = by_name[item] or by_loose_name[loose_name(item)]
        if item and len(named) == 1:
            return named
        if "," in item:
            return [position for part in item.split(",") for position in positions(part)]
        remedy = f"give a number from 1 to {len(names)}"
        if table.has_names and not named and not item.isdigit():
            remedy = suggestion(item, filter(None, names))
        cause = f"{option(option_name)} {quoted(item)} does not name one column"
        raise DataError(table.source, f"{cause}; {remedy}")

    return [position for item in wanted for position in positions(str(item))]


def option_for(name: str, *columns: RawColumn) -> str:
    """The option that names those columns, such as --drop 2,5."""
    numbers = sorted(column.position + 1 for column in columns)
    return option(name, numbers[0] if len(numbers) == 1 else ",".join(map(str, numbers)))
