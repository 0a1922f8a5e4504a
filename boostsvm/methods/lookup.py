"""From what a user gives as a method to the `Method`."""

from importlib import import_module

from boostsvm.errors import BoostSVMError, quoted
from boostsvm.methods.method import Method
from boostsvm.options.declaration import known_name
from boostsvm.options.settings import METHODS
from boostsvm.support.outside_code import imported, is_reference, showing_tracebacks


def built_in_method(name: str) -> Method:
    module = known_name("method", name, METHODS).replace("-", "_")
    return import_module(f"boostsvm.methods.{module}").METHOD


def instance_of(given: object) -> object:
    """A class stands for its instance with the default arguments."""
    if not isinstance(given, type):
        return given
    with showing_tracebacks(f"{given.__name__}()"):
        return given()


def method_for(given: object) -> Method:
    """For one of our names, MODULE:NAME, a subclass of `Method`, or an instance of one."""
    if isinstance(given, str) and not is_reference(given):
        return built_in_method(given)
    found = imported(given)[0] if isinstance(given, str) else given
    kind = found if isinstance(found, type) else type(found)
    if not issubclass(kind, Method):
        remedy = "derive it from boostsvm.Method; a scikit-learn estimator works in compare only"
        raise BoostSVMError(f"{quoted(given)} is not a method; {remedy}")
    method = instance_of(found)
    assert isinstance(method, Method)
    return method
