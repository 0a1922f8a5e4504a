"""The data sets that ship with boostsvm, known as sample:NAME."""

from pathlib import Path

from boostsvm.errors import BoostSVMError, suggestion

SAMPLE_PREFIX = "sample:"


def _files() -> dict[str, Path]:
    package = Path(__file__).parents[2]
    # The wheel carries data/ inside the package, as samples/; a checkout has it at the top.
    folder = package / "samples" if (package / "samples").is_dir() else package.parent / "data"
    return {path.stem: path for path in sorted(folder.glob("*.libsvm"))}


def all_samples() -> list[str]:
    return [SAMPLE_PREFIX + name for name in _files()]


def resolve(source: str) -> str:
    """The path of a sample. Any other source is returned as it is."""
    if not source.lower().startswith(SAMPLE_PREFIX):
        return source
    name = source[len(SAMPLE_PREFIX) :].lower()
    files = _files()
    if name not in files:
        raise BoostSVMError(f"there is no {source}; {suggestion(name, files)}")
    return str(files[name])
