"""From what a user gives as a method to the `Method`."""

from collections.abc import Collection
from importlib import import_module

from boostsvm.errors import BoostSVMError, quoted, suggestion
from boostsvm.methods.method import Method
from boostsvm.options.settings import METHODS
from boostsvm.support.outside_code import imported, is_reference, showing_tracebacks


def check_method_name(name: str, known: Collection[str]) -> None:
    if name not in known:
        cause = f"unknown method {quoted(name)}; {suggestion(name, known)}"
        raise BoostSVMError(f"{cause} (a method of your own is named MODULE:NAME)")


def usual_spelling(name: str) -> str:
    return name.strip().lower().replace("_", "-")


def built_in_method(name: str) -> Method:
    name = usual_spelling(name)
    check_method_name(name, METHODS)
    module = name.replace("-", "_")
    return import_module(f"boostsvm.methods.{module}").METHOD


def learner_of(given: object) -> object:
    """A class stands for its instance with the default arguments. A user's Method is wrapped."""
    if isinstance(given, type):
        with showing_tracebacks(f"{given.__name__}()"):
            given = given()
    if isinstance(given, Method) and not type(given).__module__.startswith("boostsvm."):
        from boostsvm.methods.own_method import OwnMethod

        return OwnMethod(given)
    return given


def method_for(given: object) -> Method:
    """For one of our names, MODULE:NAME, a subclass of `Method`, or an instance of one."""
    if isinstance(given, str) and not is_reference(given):
        return built_in_method(given)
    found = imported(given)[0] if isinstance(given, str) else given
    kind = found if isinstance(found, type) else type(found)
    if not issubclass(kind, Method):
        remedy = "derive it from boostsvm.Method; a scikit-learn estimator works in compare only"
        raise BoostSVMError(f"{quoted(given)} is not a method; {remedy}")
    method = learner_of(found)
    assert isinstance(method, Method)
    return method
