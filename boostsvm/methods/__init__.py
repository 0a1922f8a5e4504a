"""Ways to train SVMs and join them. `settings.METHODS` lists the files that define one."""

from importlib import import_module

from boostsvm.methods.method import Method
from boostsvm.options.declaration import known_name
from boostsvm.options.settings import METHODS


def method_named(name: str) -> Method:
    module = known_name("method", name, METHODS).replace("-", "_")
    return import_module(f"{__name__}.{module}").METHOD
