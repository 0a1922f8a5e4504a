"""Bagged and boosted SVMs on LIBSVM. docs/api.md describes the names below."""

from typing import TYPE_CHECKING

from boostsvm.errors import BoostSVMError
from boostsvm.version import __version__

if TYPE_CHECKING:
    from boostsvm.api import (
        Comparison,
        Dataset,
        GridResult,
        Model,
        compare,
        grid_search,
        load,
        load_model,
        train,
    )

__all__ = [
    "BoostSVMError",
    "Comparison",
    "Dataset",
    "GridResult",
    "Model",
    "__version__",
    "compare",
    "grid_search",
    "load",
    "load_model",
    "train",
]


def __getattr__(name: str) -> object:
    # The library loads on first use, so that `boostsvm --help` does not wait for NumPy.
    if name not in __all__:
        raise AttributeError(f"module 'boostsvm' has no attribute {name!r}")
    from boostsvm import api

    return getattr(api, name)


def __dir__() -> list[str]:
    return __all__
