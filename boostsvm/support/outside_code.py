"""Users' own code: importing it by name, telling when it has changed, and showing its errors."""

import io
import pickle
import re
import sys
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from pathlib import Path
from types import FunctionType
from typing import Any

from boostsvm.errors import BoostSVMError, OutsideCodeError, quoted

_REFERENCE = re.compile(r"([^\W\d]\w*(?:\.[^\W\d]\w*)*):([^\W\d]\w*)")
# The top-level modules that `source_key` has met, and that are not installed. A cluster's workers
# cannot import them, so they are sent along.
local_modules: set[str] = set()
# By top-level module, the hash that `source_key` first found.
_first_keys: dict[str, str] = {}


def is_reference(name: str) -> bool:
    """Whether a method's name is meant as MODULE:NAME."""
    return ":" in name


def _is_ours(module: str) -> bool:
    return module.partition(".")[0] in ("boostsvm", "importlib", "contextlib")


def with_traceback(what: str, error: Exception) -> OutsideCodeError:
    """The error with its traceback as text, from the user's first line on."""
    from traceback import format_exception

    trace = error.__traceback__
    while trace and _is_ours(trace.tb_frame.f_globals.get("__name__", "")):
        trace = trace.tb_next
    lines = format_exception(type(error), error, trace)
    return OutsideCodeError(f"{what} failed:\n{''.join(lines).rstrip()}")


def came_through_local_code(error: Exception) -> bool:
    from traceback import walk_tb

    modules = (frame.f_globals.get("__name__", "") for frame, _ in walk_tb(error.__traceback__))
    return any(module.partition(".")[0] in local_modules for module in modules)


@contextmanager
def showing_tracebacks(what: str) -> Iterator[None]:
    """An exception in the user's code ends the command with its traceback."""
    try:
        yield
    except (BoostSVMError, OutsideCodeError, MemoryError, CancelledError):
        raise
    except Exception as error:
        raise with_traceback(what, error) from error


@contextmanager
def _current_folder_first() -> Iterator[None]:
    folder = str(Path.cwd())
    writes_no_bytecode = sys.dont_write_bytecode
    # Python would trust cached bytecode after an edit that keeps the file's size and second.
    sys.dont_write_bytecode = True
    sys.path.insert(0, folder)
    try:
        yield
    finally:
        sys.dont_write_bytecode = writes_no_bytecode
        sys.path.remove(folder)
        # Their functions may import more later on. At the end, the folder hides no library.
        if folder not in sys.path:
            sys.path.append(folder)


def imported(reference: str) -> tuple[object, str | None]:
    """What MODULE:NAME names, and the module's `source_key`."""
    found = _REFERENCE.fullmatch(reference)
    if found is None or found[1].endswith(".py"):
        example = "such as subspace:RandomSubspace for a class in subspace.py"
        raise BoostSVMError(f"{quoted(reference)} must be MODULE:NAME, {example}")
    module_name, name = found.groups()
    with _current_folder_first(), showing_tracebacks(f"importing {module_name}"):
        try:
            module = import_module(module_name)
        except ModuleNotFoundError as error:
            if not f"{module_name}.".startswith(f"{error.name}."):
                raise
            cause = f"there is no module {quoted(module_name)} in this folder or installed"
            raise BoostSVMError(f"{cause}; check {reference}") from None
        key = source_key(module_name)
    if not hasattr(module, name):
        where = getattr(module, "__file__", None) or module_name
        raise BoostSVMError(f"{where} defines no {quoted(name)}; check {reference}")
    return getattr(module, name), key


def _spec(top_level: str) -> ModuleSpec | None:
    try:
        return find_spec(top_level)
    except (ImportError, ValueError):
        return None


def _source_files(spec: ModuleSpec) -> list[Path]:
    """A module's file, or all those of a package."""
    if spec.submodule_search_locations:
        folders = map(Path, spec.submodule_search_locations)
        return sorted(path for folder in folders for path in folder.rglob("*.py"))
    return [Path(spec.origin)] if spec.origin and spec.has_location else []


def _is_installed(file: Path) -> bool:
    return not {"site-packages", "dist-packages"}.isdisjoint(file.parts)


def _imports_in(source: bytes) -> Iterator[str]:
    """The top-level names that the source imports, also inside functions."""
    import ast

    try:
        nodes = list(ast.walk(ast.parse(source)))
    except (SyntaxError, ValueError):
        return
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module.partition(".")[0]


def source_key(module_name: str) -> str | None:
    """A hash of the module's package, and of the local modules that it imports in turn.

    It is None where the source does not tell what runs: for a script or a notebook, and after an
    edit, since Python may or may not have loaded that.
    """
    from hashlib import sha256

    first = module_name.partition(".")[0]
    digest = sha256()
    names = [first]
    # The list grows as imports are found.
    for name in names:
        spec = None if name == "__main__" else _spec(name)
        files = _source_files(spec) if spec else []
        if not files and name == first:
            return None
        if not files or (_is_installed(files[0]) and name != first):
            continue
        sources = [file.read_bytes() for file in files]
        digest.update(repr(sources).encode())
        if not _is_installed(files[0]):
            local_modules.add(name)
            found = {one for source in sources for one in _imports_in(source)}
            names += sorted(found - {"boostsvm", *names} - sys.stdlib_module_names)
    key = digest.hexdigest()
    return key if _first_keys.setdefault(first, key) == key else None


class _ModuleNoter(pickle.Pickler):
    """While it pickles an object, it notes where its classes and functions were defined."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.modules: set[str] = set()

    def reducer_override(self, part: Any) -> Any:
        if isinstance(part, type | FunctionType):
            self.modules.add(str(part.__module__).partition(".")[0])
        return NotImplemented


def _is_library(module: str) -> bool:
    if module == "boostsvm" or module in sys.stdlib_module_names:
        return True
    file = getattr(sys.modules.get(module), "__file__", None)
    return module != "__main__" and file is not None and _is_installed(Path(file))


def local_source_keys(thing: object) -> tuple[str, ...] | None:
    """The `source_key` of each local module whose code the object holds, if they all have one."""
    noter = _ModuleNoter(io.BytesIO())
    try:
        noter.dump(thing)
    except (pickle.PicklingError, AttributeError, TypeError, ValueError, RuntimeError):
        # It holds a lambda, say, or a class that a function defined.
        return None
    keys = [source_key(module) for module in sorted(noter.modules) if not _is_library(module)]
    return None if None in keys else tuple(filter(None, keys))


def fingerprint(thing: object) -> str | None:
    """A hash of the object's state and of the local code in it, or None if that cannot be told."""
    from hashlib import sha256

    keys = local_source_keys(thing)
    return None if keys is None else sha256(pickle.dumps((thing, keys))).hexdigest()
