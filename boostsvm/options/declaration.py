"""How an option is declared, checked and spelled. settings.py has the options themselves."""

import math
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from itertools import islice
from numbers import Integral, Real
from typing import Any, ClassVar, Generic, NamedTuple, Self, TypeVar

from boostsvm.errors import BoostSVMError, option, quoted, suggestion
from boostsvm.support import limits

Value = TypeVar("Value")
_TRUTHS = {"true": True, "on": True, "1": True, "false": False, "off": False, "0": False}


def number_text(value: float) -> str:
    """The shortest spelling that reads back as the same number."""
    return repr(float(value)).removesuffix(".0")


class Kind(NamedTuple):
    """The values that an option takes."""

    # From the option's name and any caller's value to the one spelling of that value.
    check: Callable[[str, Any], Any]
    # What the command line's text is first read as: a type, a function, or a tuple of choices.
    typed: Any = str
    metavar: str | None = None
    # A value as command-line text, once for each time that the flag is given.
    texts: Callable[[Any], list[str]] = lambda value: [str(value)]
    repeatable: bool = False
    # Whether None is a value, rather than the lack of one.
    takes_none: bool = False


class Option(Generic[Value]):
    """A row of a table of options. It is a keyword, a config key and a flag of the same name.

    `flags` are further spellings. `matters` tells whether, given the other options, this one
    can change a result.
    """

    def __init__(
        self,
        default: Value,
        kind: Kind,
        text: str,
        flags: str = "",
        matters: Callable[[Any], bool] = lambda request: True,
    ) -> None:
        self.default, self.kind, self.matters = default, kind, matters
        self._text, self._flags = text, flags.split()

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name
        self.flags = [*self._flags, f"--{name.replace('_', '-')}"]

    def __get__(self, request: "Request", owner: type) -> Value:
        return request.given.get(self.name, self.default)

    @property
    def help(self) -> str:
        if self.default in (None, ()) or self.kind is SWITCH:
            return self._text
        return f"{self._text} Default: {self.kind.texts(self.default)[0]}."

    def words(self, value: Any) -> list[str]:
        """The command-line words that give this value."""
        if self.kind is SWITCH:
            return self.flags[:1] * value
        return [word for text in self.kind.texts(value) for word in (self.flags[0], text)]

    def spelled(self, value: Any) -> str:
        """The value as one piece of text, which `read` takes back."""
        if value is None or self.kind.typed is bool:
            return str(value).lower()
        return " ".join(self.kind.texts(value))

    def read(self, value: Any) -> Any:
        """A checked value, from text as on the command line or from any caller's value."""
        if isinstance(value, str):
            word = value = value.strip()
            if word.lower() == "none" and (self.default is None or self.kind.takes_none):
                return None
            if self.kind.typed is bool:
                value = _TRUTHS.get(word.lower(), word)
            elif self.kind.repeatable:
                value = word.split()
            elif callable(self.kind.typed):
                # The check refuses what is left as text, and says what it wants.
                with suppress(ValueError):
                    value = self.kind.typed(word)
        return None if value is None else self.kind.check(self.name, value)


class Request:
    """Checked values for a table of options, which knows those that were given."""

    options: ClassVar[dict[str, Option[Any]]] = {}

    def __init_subclass__(cls) -> None:
        own = {name: row for name, row in vars(cls).items() if isinstance(row, Option)}
        tables = [getattr(base, "options", {}) for base in cls.__bases__]
        cls.options = {name: row for table in (*tables, own) for name, row in table.items()}

    def __init__(self, **given: Any) -> None:
        check_names(given, self.options, "option")
        self.given: Mapping[str, Any] = {
            name: row.kind.check(name, given[name])
            for name, row in self.options.items()
            if name in given and (given[name] is not None or row.kind.takes_none)
        }

    @classmethod
    def among(cls, given: Mapping[str, Any]) -> Self:
        return cls(**{name: value for name, value in given.items() if name in cls.options})

    @classmethod
    def stored(cls, values: Mapping[str, Any], given: Iterable[str] = ()) -> Self:
        """From a file's `values()`. They hold even where a default has changed since."""
        every, defaults = cls(**values).given, cls().values()
        return cls(**{k: v for k, v in every.items() if k in given or v != defaults[k]})

    def updated(self, **changes: Any) -> Self:
        return type(self)(**{**self.given, **changes})

    def values(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.options}


def check_names(given: Iterable[str], known: Iterable[str], kind: str) -> None:
    names = list(known)
    for name in given:
        if name not in names:
            raise BoostSVMError(f"unknown {kind} {quoted(name)}; {suggestion(str(name), names)}")


def refusal(name: str, wanted: str, value: object) -> BoostSVMError:
    return BoostSVMError(f"{option(name)} must be {wanted}, not {quoted(value)}")


def known_name(name: str, value: object, known: Iterable[str]) -> str:
    word = str(value).strip().lower().replace("_", "-")
    check_names([word], known, name.replace("_", "-"))
    return word


def one_of(names: Iterable[str], metavar: str | None = None) -> Kind:
    return Kind(lambda name, value: known_name(name, value, names), tuple(names), metavar)


def whole(least: int, most: int) -> Kind:
    def check(name: str, value: Any) -> int:
        is_whole = isinstance(value, Integral) and not isinstance(value, bool)
        if not (is_whole and least <= value <= most):
            raise refusal(name, f"a whole number from {least} to {most:,}", value)
        return int(value)

    return Kind(check, int, "N")


def real(least: float, most: float, wanted: str) -> Kind:
    def check(name: str, value: Any) -> float:
        is_real = isinstance(value, Real) and not isinstance(value, bool)
        if not (is_real and least <= value <= most):
            raise refusal(name, wanted, value)
        return float(value)

    return Kind(check, float, "X", lambda value: [number_text(value)])


def _truth(name: str, value: Any) -> bool:
    if value not in (True, False):
        raise refusal(name, "true or false", value)
    return bool(value)


def _texts(name: str, value: Any) -> tuple[str, ...]:
    return tuple(map(str, value if isinstance(value, list | tuple) else [value]))


def text(metavar: str) -> Kind:
    return Kind(lambda name, value: str(value), str, metavar)


def several(metavar: str) -> Kind:
    return Kind(_texts, str, metavar, list, repeatable=True)


def _swept_lists(name: str, value: Any) -> Iterable[tuple[str, Any]]:
    if isinstance(value, Mapping):
        return value.items()
    parts = [word.partition("=") for word in _texts(name, value)]
    for word, equals, _ in parts:
        if not equals:
            raise refusal(name, "NAME=V1,V2,... such as rounds=5,10", word)
    return [(key, values) for key, _, values in parts]


def sweep(rows: Callable[[], Mapping[str, Option[Any]]], **aliases: str) -> Kind:
    """Lists of values for some of those options."""

    def check(name: str, value: Any) -> dict[str, tuple[Any, ...]]:
        swept: dict[str, tuple[Any, ...]] = {}
        for key, values in _swept_lists(name, value):
            word = str(key).strip().lstrip("-").lower().replace("-", "_")
            check_names([word := aliases.get(word, word)], rows(), "setting to vary:")
            if word in swept:
                raise BoostSVMError(f"{option(name)} names {word} twice; give one list of values")
            if isinstance(values, str):
                # Semicolons part values that have commas themselves, as ranges do.
                values = values.split(";" if ";" in values else ",")
            many = values if isinstance(values, Iterable) else [values]
            if not (read := list(map(rows()[word].read, islice(many, limits.SWEEP_POINTS + 1)))):
                raise BoostSVMError(f"{option(name)} has no values for {word}; give some")
            swept[word] = tuple({rows()[word].spelled(one): one for one in read}.values())
            if max(len(read), math.prod(map(len, swept.values()))) > limits.SWEEP_POINTS:
                cause = f"{option(name)} has over {limits.SWEEP_POINTS} combinations of values"
                raise BoostSVMError(f"{cause}; vary fewer settings or values at a time")
        return swept

    return Kind(check, str, "NAME=V1,V2", repeatable=True)


POSITIVE = real(1e-100, 1e100, "a finite number above 0")
# A flag without a value. With a default of None, it also has a --no- form.
SWITCH = Kind(_truth, bool)
ZERO_OR_ONE = Kind(_truth, bool, "0|1", lambda value: [str(int(value))])
