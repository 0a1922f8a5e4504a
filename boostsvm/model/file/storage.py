"""The model file: a zip of JSON and NumPy arrays, with no pickle. See docs/model-format.md."""

import json
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np

from boostsvm.errors import BoostSVMError, DataError, option
from boostsvm.model.file import codec
from boostsvm.model.trained import TrainedModel
from boostsvm.support import limits
from boostsvm.support.files import PathLike, atomic
from boostsvm.support.memory import OverBudget, require_memory
from boostsvm.support.records import DAMAGE, require
from boostsvm.support.stored_parts import StoredParts

# The zip's entry that holds everything but the arrays.
_HEADER = "model.json"
# A model file of svm-train's starts with this.
_LIBSVM_START = b"svm_type"
# A file name is made unique by this many characters of the data's fingerprint.
_SHORT_FINGERPRINT = 8


class _TooNew(DataError):
    """A sound file that cannot be opened here, as opposed to a damaged one."""


def save_model(model: TrainedModel, path: PathLike) -> None:
    parts = codec.parts_of(model)
    with atomic(path) as file, zipfile.ZipFile(file, "w") as archive:
        # A ZipInfo has a fixed date, so equal models make equal files.
        archive.writestr(zipfile.ZipInfo(_HEADER), json.dumps(parts.header))
        for name, array in parts.arrays.items():
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as entry:
                np.lib.format.write_array(entry, array, allow_pickle=False)


@contextmanager
def _opened(path: PathLike, memory: int) -> Iterator[tuple[dict[str, Any], zipfile.ZipFile]]:
    """The header and the archive. Damage that shows inside the block gets a message too."""
    try:
        file = Path(path).open("rb")  # noqa: SIM115
    except OSError as error:
        raise DataError(str(path), f"cannot read it: {error.strerror}; check the path") from None
    try:
        with file, zipfile.ZipFile(file) as archive:
            size = sum(entry.file_size for entry in archive.infolist())
            require_memory(2 * size, memory, f"the model {path}", "train a smaller one")
            require(archive.getinfo(_HEADER).file_size <= limits.MODEL_HEADER_BYTES)
            header = json.loads(archive.read(_HEADER))
            require(header["format"] == codec.FORMAT)
            version = header["version"]
            if version > codec.VERSION:
                cause = f"its format, version {version}, is too new; upgrade boostsvm"
                raise _TooNew(str(path), cause)
            yield header, archive
    except (_TooNew, OverBudget):
        raise
    except (*DAMAGE, zipfile.BadZipFile, zlib.error, EOFError, OSError):
        cause = (
            "it is not a boostsvm or LIBSVM model, or it is truncated or damaged; train it again"
        )
        raise DataError(str(path), cause) from None


def _is_libsvm_model(path: PathLike) -> bool:
    with suppress(OSError), Path(path).open("rb") as file:
        return file.read(len(_LIBSVM_START)) == _LIBSVM_START
    return False


def load_model(path: PathLike, memory: int, range_file: str | None = None) -> TrainedModel:
    """A boostsvm model, or a model of svm-train's with the range file that scaled its data."""
    if _is_libsvm_model(path):
        from boostsvm.model.libsvm.model_file import read_libsvm_model

        return read_libsvm_model(str(path), range_file, memory)
    if range_file is not None and zipfile.is_zipfile(path):
        cause = f"a boostsvm model holds its own scaling; leave out {option('range')}"
        raise DataError(str(path), cause)
    with _opened(path, memory) as (header, archive):
        arrays = {}
        for name in set(archive.namelist()) - {_HEADER}:
            with archive.open(name) as entry:
                array = np.lib.format.read_array(entry, allow_pickle=False)
                arrays[name.removesuffix(".npy")] = array
                # Reading to the end is what makes zipfile check the CRC.
                require(not entry.read(1))
        return codec.model_of(StoredParts(header, arrays), memory)


def save_by_name(model: TrainedModel, ending: str, memory: int) -> Path:
    """Save the model in the current folder under its data's name, and return the path.

    A model of the same data is replaced. If any other file has that name, the new one's name
    gains part of the data's fingerprint.
    """
    name = model.origin.name
    fingerprint = model.origin.fingerprint
    path = Path(f"{name}.{ending}")
    is_claimed = False
    try:
        # Creating it at once keeps runs that go side by side from choosing the same name.
        with suppress(FileExistsError):
            path.touch(exist_ok=False)
            is_claimed = True
        if not is_claimed and _stored_fingerprint(path, memory) != fingerprint:
            path = Path(f"{name}-{fingerprint[:_SHORT_FINGERPRINT]}.{ending}")
        save_model(model, path)
    finally:
        # A failure must not leave the empty file behind.
        if is_claimed and not path.stat().st_size:
            path.unlink()
    return path


def _stored_fingerprint(path: Path, memory: int) -> str | None:
    with suppress(BoostSVMError), _opened(path, memory) as (header, _):
        return header["origin"]["fingerprint"]
    return None
