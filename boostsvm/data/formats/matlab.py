"""The variables of a MATLAB .mat file, which SciPy reads."""

import io
import struct
import warnings
import zlib
from typing import Any

import numpy as np
from scipy.io import loadmat
from scipy.sparse import issparse

from boostsvm.data.formats.sizes import PROGRAM_BYTES, check_file_size
from boostsvm.data.formats.values import cell_text
from boostsvm.errors import BoostSVMError, DataError, quoted
from boostsvm.support.arrays import spans
from boostsvm.support.memory import require_memory

# The header ends with the format's version and a mark of its byte order, of two bytes each.
_HEADER_BYTES = 128
# Each variable starts with its type and its size, of four bytes each.
_TAG_BYTES = 8
# The type of a variable that zlib has compressed, as MATLAB does by default.
_COMPRESSED = 15
# The type of a variable, or of a cell, that is not compressed.
_MATRIX = 14
# The types of the numbers and the text inside it.
_VALUE_TYPES = {1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18}
# Compressed bytes are expanded this many at a time. They can grow a thousandfold.
_PACKED_BYTES = 1 << 14
# An upper bound on what SciPy makes of each stored byte. Cell arrays and text grow the most.
_BYTES_PER_STORED_BYTE = 6


def _tag_layout(data: bytes) -> struct.Struct:
    return struct.Struct("<II" if data[:_HEADER_BYTES].endswith(b"IM") else ">II")


def _check_types(data: memoryview, tag: struct.Struct) -> None:
    """SciPy crashes on an element of an unknown type, so a damaged file must not reach it."""
    position = _HEADER_BYTES
    while position < len(data):
        kind, size = tag.unpack_from(data, position)
        position += _TAG_BYTES
        if kind == _MATRIX:
            # Its parts follow as elements of their own.
            continue
        # An element of up to four bytes lies inside its tag, with its size beside its type.
        small_size, kind = divmod(kind, 1 << 16)
        if kind not in _VALUE_TYPES:
            raise ValueError("an element has an unknown type")
        if not small_size:
            padding = -size % _TAG_BYTES
            position += size + padding


def _uncompressed(data: bytes, source: str, memory: int) -> io.BytesIO:
    """The file as it would be without compression, so that its true size is checked first."""
    tag = _tag_layout(data)
    file = io.BytesIO()
    file.write(data[:_HEADER_BYTES])
    start = _HEADER_BYTES
    while start < len(data):
        kind, size = tag.unpack_from(data, start)
        end = start + _TAG_BYTES + size
        if kind != _COMPRESSED:
            file.write(data[start:end])
        else:
            inflater = zlib.decompressobj()
            packed = memoryview(data)[start + _TAG_BYTES : end]
            for piece in spans(len(packed), _PACKED_BYTES):
                file.write(inflater.decompress(packed[piece]))
                check_file_size(file.tell(), source, memory)
        start = end
    needed = PROGRAM_BYTES + _BYTES_PER_STORED_BYTE * file.tell()
    require_memory(needed, memory, f"reading {source}")
    return file


def _texts_of_cells(cells: Any) -> Any:
    """A cell array as an array of text, or None unless each cell holds one text or one number."""
    texts = []
    for cell in cells.flat:
        if not isinstance(cell, np.ndarray) or cell.size > 1 or cell.dtype.kind not in "biufU":
            return None
        texts.append(cell_text(cell.item()) if cell.size else "")
    return np.array(texts, dtype=object).reshape(cells.shape)


def _as_matrix(value: Any) -> Any:
    """A variable as a 2-D array of real numbers or of Python's strings, or else None."""
    if issparse(value):
        value.check_format(full_check=True)
        return value if value.dtype.kind in "biuf" else None
    if not isinstance(value, np.ndarray) or not value.size:
        return None
    if value.dtype.kind == "U" and value.ndim == 1:
        # SciPy makes one string of each row of a character matrix.
        return value.astype(object)[:, None]
    if value.ndim != 2:
        return None
    if value.dtype.kind == "O":
        return _texts_of_cells(value)
    return value if value.dtype.kind in "biuf" else None


def read_variables(data: bytes, source: str, memory: int) -> dict[str, Any]:
    """Each variable as a dense or sparse 2-D array, or as None if it is not numbers or text."""
    if data.startswith(b"MATLAB 7.3"):
        cause = "it is in MATLAB's version 7.3 format, which is HDF5"
        raise DataError(source, f"{cause}; save it again with save(FILE, 'X', 'Y', '-v7')")
    try:
        file = _uncompressed(data, source, memory)
        _check_types(file.getbuffer(), _tag_layout(data))
        with warnings.catch_warnings():
            # SciPy warns of objects that it cannot read, such as tables. They become None here.
            warnings.simplefilter("ignore")
            variables = loadmat(file)
        names = [name for name in variables if not name.startswith("__")]
        return {name: _as_matrix(variables[name]) for name in names}
    except BoostSVMError:
        raise
    except Exception as error:
        # SciPy meets a damaged file with errors of a dozen types.
        cause = f"it cannot be read as a MATLAB file ({quoted(error)}); save it again, or as CSV"
        raise DataError(source, cause) from None
