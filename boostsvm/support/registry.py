"""Classes that a model file refers to by name."""

from importlib import import_module
from typing import Generic, TypeVar

Kind = TypeVar("Kind")


class Registry(Generic[Kind]):
    """The kinds that one package defines. Each adds itself when its module is imported."""

    def __init__(self, package: str) -> None:
        self._package = package
        self._kinds: dict[str, type[Kind]] = {}

    def add(self, name: str, kind: type[Kind]) -> None:
        self._kinds[name] = kind

    def named(self, name: str) -> type[Kind]:
        """Raises KeyError for an unknown name. Only the package's own modules are imported."""
        if name not in self._kinds:
            from pkgutil import iter_modules

            for module in iter_modules(import_module(self._package).__path__):
                import_module(f"{self._package}.{module.name}")
        return self._kinds[name]
