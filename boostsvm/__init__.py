"""Bagged and boosted SVMs on LIBSVM. docs/api.md describes the names below."""

from typing import TYPE_CHECKING

from boostsvm.errors import BoostSVMError, DataWarning
from boostsvm.version import __version__

if TYPE_CHECKING:
    from boostsvm.api.files import load
    from boostsvm.api.grid_result import GridResult
    from boostsvm.api.models import Model, load_model
    from boostsvm.api.search import grid_search
    from boostsvm.api.studies import Comparison, compare
    from boostsvm.api.training import train
    from boostsvm.data.dataset import Dataset
    from boostsvm.methods.method import Method
    from boostsvm.methods.training import Training

__all__ = [
    "BoostSVMError",
    "Comparison",
    "DataWarning",
    "Dataset",
    "GridResult",
    "Method",
    "Model",
    "Training",
    "__version__",
    "compare",
    "grid_search",
    "load",
    "load_model",
    "train",
]

# Each name loads on first use, so that `boostsvm --help` does not wait for NumPy.
_MODULES = {
    "Comparison": "api.studies",
    "Dataset": "data.dataset",
    "GridResult": "api.grid_result",
    "Method": "methods.method",
    "Model": "api.models",
    "Training": "methods.training",
    "compare": "api.studies",
    "grid_search": "api.search",
    "load": "api.files",
    "load_model": "api.models",
    "train": "api.training",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'boostsvm' has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module(f"boostsvm.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
