"""Versions of the package, of its numbers, and of what it runs on."""

from functools import cache

__version__ = "0.2.0"
# Raise this with any change that alters results: a study's stored folds are keyed by it.
ALGORITHM_VERSION = 3
# Raise this only if the cells of every grid change, as no older .out file can then be resumed.
RATES_VERSION = 2


@cache
def runtime_versions() -> dict[str, str]:
    import platform
    from importlib.metadata import version

    return {
        "boostsvm": __version__,
        "algorithm": str(ALGORITHM_VERSION),
        "python": platform.python_version(),
        **{name: version(name) for name in ("libsvm-official", "numpy", "scipy")},
    }


def result_key(*identity: object, version: int = ALGORITHM_VERSION) -> str:
    """A hash of everything that a result depends on."""
    import hashlib
    import json

    # -5 and -5.0 are one number, and so are 0.0 and -0.0.
    numbers = json.loads(json.dumps(identity), parse_int=float, parse_float=lambda x: float(x) + 0)
    text = json.dumps([version, numbers], sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()
