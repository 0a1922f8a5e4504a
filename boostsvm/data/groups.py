"""The groups that a column of IDs, or the `group` option, makes of the rows."""

from dataclasses import replace

import numpy as np

from boostsvm.data.dataset import Dataset
from boostsvm.data.formats.tokens import Tokens
from boostsvm.errors import DataError, option
from boostsvm.options.kinds import PerRow
from boostsvm.splitting.grouping import Grouping


def grouping_of(ids: Tokens, how: str) -> Grouping | None:
    """The rows with the same ID. A row without one stands alone. `how` is for captions."""
    # `ids.words` can hold a word twice, as where several names have one stem.
    id_codes = Tokens.of(ids.words, exact=True).codes[ids.codes]
    # Negative codes cannot meet those of the IDs.
    own_codes = -1 - np.arange(len(ids.codes))
    return Grouping.of(np.where(ids.is_missing, own_codes, id_codes), how)


def with_group(data: Dataset, group: PerRow[str]) -> Dataset:
    """With the `group` option applied, where it is "none" or an ID for each row."""
    if group is None:
        return data
    if group == "none":
        return replace(data, subjects=None, groups_repeats=False)
    if isinstance(group, str | int):
        cause = f"{option('group')} names a column, which only a table has"
        raise DataError(data.source, f"{cause}; in Python, give an ID for each row")
    if len(group) != len(data):
        cause = (
            f"{option('group')} has {len(group)} IDs for its {len(data)} rows; give one for each"
        )
        raise DataError(data.source, cause)
    return replace(data, subjects=grouping_of(Tokens.of(group, exact=True), "rows of one group"))
