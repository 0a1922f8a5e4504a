"""Writing files safely: checked before the work starts, and replaced in one step."""

import io
import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TypeAlias

from boostsvm.errors import BoostSVMError

PathLike: TypeAlias = str | os.PathLike[str]

_STDOUT = 1
_STDERR = 2


class Unwritable(BoostSVMError):
    """The system refused a write."""


def _open_descriptor(path: Path) -> int | None:
    """The open descriptor that a path such as /dev/stdout or /dev/fd/3 stands for.

    Opening such a path afresh would empty a file that the shell had opened for appending.
    """
    candidates = [_STDOUT, _STDERR]
    if path.parent.name == "fd" and path.name.isdecimal():
        candidates.insert(0, int(path.name))
    for descriptor in candidates:
        with suppress(OSError, OverflowError):
            if os.path.samestat(path.stat(), os.fstat(descriptor)):
                return descriptor
    return None


def is_stream(path: PathLike) -> bool:
    """Whether it is a device, a pipe or an open descriptor, which cannot be replaced."""
    path = Path(path)
    is_special = path.exists() and not path.is_file() and not path.is_dir()
    return is_special or _open_descriptor(path) is not None


@contextmanager
def _explained(path: PathLike) -> Iterator[None]:
    """Turn the system's errors in writing to the path into a message for the user."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        cause = "its folder does not exist" if isinstance(error, FileNotFoundError) else None
        raise Unwritable(
            f"cannot write {path}: {cause or error.strerror}; choose another path"
        ) from None


@contextmanager
def _draft_for(target: Path) -> Iterator[tuple[Path, BinaryIO]]:
    """An open file beside the target, with the target's owner and permissions if it exists."""
    draft = target.with_name(f".{os.urandom(6).hex()}.draft")
    try:
        draft.touch(0o600 if target.exists() else 0o666, exist_ok=False)
        with draft.open("wb") as file:
            # Only root may give a file away, and some file systems have no permissions.
            with suppress(OSError, AttributeError):
                old = target.stat()
                draft.chmod(stat.S_IMODE(old.st_mode))
                os.chown(draft, -1, old.st_gid)
                os.chown(draft, old.st_uid, -1)
            yield draft, file
    finally:
        with suppress(OSError):
            draft.unlink()


def check_outputs(outputs: Iterable[PathLike | None], inputs: Iterable[PathLike | None]) -> None:
    """Refuse a path that cannot be written, is an input, or is named for two outputs."""
    sources = [Path(source) for source in inputs if source is not None]
    taken: set[Path] = set()
    for output in outputs:
        if output is None:
            continue
        if output == "-":
            raise BoostSVMError("this output cannot go to -; give a file name")
        path = Path(output)
        with _explained(output):
            if path.is_file() and any(map(path.samefile, filter(Path.exists, sources))):
                raise BoostSVMError(f"{output} is also an input; choose another path for output")
            if is_stream(path):
                continue
            if path.is_dir():
                raise BoostSVMError(f"cannot write {output}: it is a folder; give a file name")
            if path.resolve() in taken:
                raise BoostSVMError(f"{output} is named for two outputs; give each its own path")
            # Creating a draft, which is removed at once, shows that the folder can be written to.
            with _draft_for(path.resolve()):
                taken.add(path.resolve())


def make_folder(path: PathLike) -> Path:
    with _explained(path):
        Path(path).mkdir(parents=True, exist_ok=True)
    return Path(path)


@contextmanager
def written(path: PathLike) -> Iterator[BinaryIO]:
    """A file that appears at `path` only once it is whole, or a stream as it is written."""
    with _explained(path):
        if is_stream(path):
            descriptor = _open_descriptor(Path(path))
            with open(path if descriptor is None else os.dup(descriptor), "wb") as stream:  # noqa: PTH123
                yield stream
            return
        target = Path(path).resolve()
        with _draft_for(target) as (draft, file):
            yield file
            file.close()
            draft.replace(target)


@contextmanager
def atomic(path: PathLike) -> Iterator[BinaryIO]:
    """As `written`, but a stream too gets nothing until the content is whole."""
    if is_stream(path):
        content = io.BytesIO()
        yield content
        with written(path) as stream:
            stream.write(content.getbuffer())
    else:
        with written(path) as file:
            yield file


def write_file(path: PathLike, content: str | bytes) -> None:
    with atomic(path) as file:
        file.write(content.encode(errors="replace") if isinstance(content, str) else content)
