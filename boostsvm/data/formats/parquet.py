"""Apache Parquet, which pyarrow reads. Its columns become cells as a DataFrame's do."""

from typing import Any, NamedTuple

from boostsvm.data.formats.cells import Table
from boostsvm.data.formats.frame_cells import eager, read_frame
from boostsvm.data.formats.sizes import (
    BYTES_PER_CHARACTER,
    PROGRAM_BYTES,
    check_column_count,
    check_file_size,
    check_row_count,
)
from boostsvm.errors import BoostSVMError, DataError, missing_extra, quoted
from boostsvm.support.memory import require_memory

try:
    import pyarrow as pa
    import pyarrow.compute as pc
    import pyarrow.parquet as pq
except ImportError:
    raise missing_extra("reading Parquet", "parquet") from None

# What pyarrow takes once it is imported.
_ARROW_BYTES = 100 << 20
# An upper bound, as measured, on what reading and preparing take for each number.
_BYTES_PER_NUMBER = 50
# The same for any other cell.
_BYTES_PER_OTHER_CELL = 200
# pyarrow's error messages are cut to this many characters.
_MAX_REASON = 200


class ParquetTable(NamedTuple):
    table: Table
    # This many columns at the table's start are the named levels of a pandas index.
    index_columns: int


def _is_number(kind: Any) -> bool:
    return bool(pa.types.is_integer(kind) or pa.types.is_floating(kind))


def _require_room(file: Any, characters: int, source: str, memory: int) -> None:
    row_bytes = sum(
        _BYTES_PER_NUMBER if _is_number(field.type) else _BYTES_PER_OTHER_CELL
        for field in file.schema_arrow
    )
    needed = row_bytes * file.metadata.num_rows + BYTES_PER_CHARACTER * characters
    require_memory(PROGRAM_BYTES + _ARROW_BYTES + needed, memory, f"reading {source}")


def _check_stated_sizes(file: Any, source: str, memory: int) -> None:
    """The file's footer tells its shape and its size, before any of it is unpacked."""
    metadata = file.metadata
    check_row_count(metadata.num_rows, source)
    check_column_count(metadata.num_columns, source)
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    check_file_size(sum(group.total_byte_size for group in groups), source, memory)
    for field in file.schema_arrow:
        if pa.types.is_nested(field.type):
            cause = f"{quoted(field.name)} holds lists or records"
            raise DataError(source, f"{cause}; save the file without it, or flatten it")
    _require_room(file, 0, source, memory)


def _expanded_characters(column: Any) -> int:
    """How much text a column of codes into a dictionary stands for."""
    if not pa.types.is_dictionary(column.type) or _is_number(column.type.value_type):
        return 0
    characters = 0
    for chunk in column.chunks:
        lengths = pc.binary_length(chunk.dictionary).take(chunk.indices)
        characters += lengths.sum().as_py() or 0
    return characters


def _arrow_table(data: bytes, source: str, memory: int) -> Any:
    file = pq.ParquetFile(pa.BufferReader(data))
    _check_stated_sizes(file, source, memory)
    # A long text is stored once however many rows have it, so it is sized before it is expanded.
    texts = [place for place, one in enumerate(file.schema) if one.physical_type == "BYTE_ARRAY"]
    table = pq.ParquetFile(pa.BufferReader(data), read_dictionary=texts).read(use_threads=False)
    _require_room(file, sum(map(_expanded_characters, table.columns)), source, memory)
    for place in texts:
        field = file.schema_arrow.field(place)
        # Only what was saved as categories stays so. Older programs save their text as bytes.
        if pa.types.is_dictionary(table[place].type) and not pa.types.is_dictionary(field.type):
            table = table.set_column(place, field.name, table[place].cast(pa.large_string()))
    table.validate(full=True)
    return table


def _with_index_first(table: Any) -> tuple[Any, int]:
    """pandas saves its index as the last columns. An unnamed one only numbers the rows."""
    stored = (table.schema.pandas_metadata or {}).get("index_columns", [])
    index = [name for name in stored if name in table.column_names]
    named = [name for name in index if not name.startswith("__index_level_")]
    others = [place for place, name in enumerate(table.column_names) if name not in index]
    return table.select([*named, *others]), len(named)


def read_parquet(data: bytes, source: str, memory: int) -> ParquetTable:
    try:
        arrow_table, index_columns = _with_index_first(_arrow_table(data, source, memory))
    except BoostSVMError:
        raise
    except (pa.ArrowException, OSError, ValueError) as error:
        reason = " ".join(str(error).split())[:_MAX_REASON]
        cause = f"it cannot be read as Parquet ({reason!r}); save it again, or as CSV"
        raise DataError(source, cause) from None
    table = read_frame(eager(arrow_table, source), source)
    return ParquetTable(table._replace(unused=range(index_columns)), index_columns)
