"""How an option is declared, checked and spelled. settings.py has the options themselves."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from numbers import Integral, Real
from typing import Any, ClassVar, Generic, NamedTuple, Self, TypeVar

from boostsvm.errors import BoostSVMError, option, quoted, suggestion

Value = TypeVar("Value")
# The words for a switch's value in a sweep.
_TRUTHS = {"true": True, "on": True, "1": True, "false": False, "off": False, "0": False}


def number_text(value: float) -> str:
    """The shortest spelling that reads back as the same number."""
    return repr(float(value)).removesuffix(".0")


class Kind(NamedTuple):
    """The values that an option takes, and how they are written on the command line."""

    # Given the option's name and a value, it returns the value in standard form, or refuses it.
    check: Callable[[str, Any], Any]
    # What the command line's text is first read as: a type, a function, or a tuple of choices.
    typed: Any = str
    # What stands for the value in --help.
    metavar: str | None = None
    # It turns a value into command-line text, with one text for each time the flag is given.
    texts: Callable[[Any], list[str]] = lambda value: [str(value)]
    # Whether the flag may be given several times.
    repeatable: bool = False
    # Whether None is a value, rather than the lack of one.
    takes_none: bool = False


class Option(Generic[Value]):
    """A row of a table of options. It is a keyword, a config key and a flag of the same name.

    `text` is its help, and `flags` are further spellings, separated by spaces. `matters` tells
    whether, given the other options, this one can change a result.

    As an attribute of a `Request`, it gives the option's value.
    """

    def __init__(
        self,
        default: Value,
        kind: Kind,
        text: str,
        flags: str = "",
        matters: Callable[[Any], bool] = lambda request: True,
    ) -> None:
        self.default = default
        self.kind = kind
        self.matters = matters
        self._text = text
        self._other_flags = flags.split()

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name
        self.flags = [*self._other_flags, f"--{name.replace('_', '-')}"]

    def __get__(self, request: "Request", owner: type) -> Value:
        return request.given.get(self.name, self.default)

    @property
    def help(self) -> str:
        if self.default in (None, ()) or self.kind is SWITCH:
            return self._text
        return f"{self._text} Default: {self.kind.texts(self.default)[0]}."

    def words(self, value: Any) -> list[str]:
        """The command-line words that give this value."""
        if self.kind is SWITCH and self.default is None and value is False:
            return [f"--no-{self.name}"]
        if self.kind is SWITCH:
            return [self.flags[0]] if value else []
        return [word for text in self.kind.texts(value) for word in (self.flags[0], text)]

    def spelled(self, value: Any) -> str:
        """The value as one piece of text, which `read` takes back."""
        if value is None or self.kind.typed is bool:
            return str(value).lower()
        return " ".join(self.kind.texts(value))

    def read(self, value: Any) -> Any:
        """A checked value, from text as on the command line or from any caller's value."""
        if isinstance(value, str):
            value = self._parsed(value.strip())
        return None if value is None else self.kind.check(self.name, value)

    def _parsed(self, text: str) -> Any:
        """What cannot be parsed stays text, which the check refuses by saying what it wants."""
        if text.lower() == "none" and (self.default is None or self.kind.takes_none):
            return None
        if self.kind.typed is bool:
            return _TRUTHS.get(text.lower(), text)
        if self.kind.repeatable:
            return text.split()
        if callable(self.kind.typed):
            with suppress(ValueError):
                return self.kind.typed(text)
        return text


class Request:
    """Checked values for some options. It knows which of them were given, and which are defaults.

    A subclass is a table of options: it declares each as an attribute, and inherits its bases'.
    """

    options: ClassVar[dict[str, Option[Any]]] = {}

    def __init_subclass__(cls) -> None:
        cls.options = {}
        for base in cls.__bases__:
            cls.options.update(getattr(base, "options", {}))
        cls.options.update(
            {name: row for name, row in vars(cls).items() if isinstance(row, Option)}
        )

    def __init__(self, **given: Any) -> None:
        check_names(given, self.options, "option")
        # None counts as not given, unless it is one of the option's values.
        self.given: Mapping[str, Any] = {
            name: row.kind.check(name, given[name])
            for name, row in self.options.items()
            if name in given and (given[name] is not None or row.kind.takes_none)
        }

    @classmethod
    def among(cls, given: Mapping[str, Any]) -> Self:
        """From a mapping that may hold other tables' options too."""
        return cls(**{name: value for name, value in given.items() if name in cls.options})

    @classmethod
    def stored(cls, values: Mapping[str, Any], given: Iterable[str] = ()) -> Self:
        """From the `values()` and the given names that a file stored.

        A value that differs from today's default counts as given, so that it still holds.
        """
        defaults = cls().values()
        kept = {
            name: value
            for name, value in cls(**values).given.items()
            if name in given or value != defaults[name]
        }
        return cls(**kept)

    def updated(self, **changes: Any) -> Self:
        return type(self)(**{**self.given, **changes})

    def values(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.options}


def check_names(given: Iterable[str], known: Iterable[str], kind: str) -> None:
    """Refuse an unknown name with a suggestion. `kind` is what the message calls such a name."""
    names = list(known)
    for name in given:
        if name not in names:
            raise BoostSVMError(f"unknown {kind} {quoted(name)}; {suggestion(str(name), names)}")


def refusal(name: str, wanted: str, value: object) -> BoostSVMError:
    return BoostSVMError(f"{option(name)} must be {wanted}, not {quoted(value)}")


def known_name(name: str, value: object, known: Iterable[str]) -> str:
    """The known word that an option's value stands for, whatever its case and its dashes."""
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
    """`wanted` describes the allowed numbers in a refusal."""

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


def as_texts(value: Any) -> tuple[str, ...]:
    """One value, or a list of them, as text."""
    return tuple(map(str, value if isinstance(value, list | tuple) else [value]))


def text(metavar: str) -> Kind:
    return Kind(lambda name, value: str(value), str, metavar)


def several(metavar: str) -> Kind:
    return Kind(lambda name, value: as_texts(value), str, metavar, list, repeatable=True)


POSITIVE = real(1e-100, 1e100, "a finite number above 0")
# A flag without a value. With a default of None, it also has a --no- form.
SWITCH = Kind(_truth, bool)
# A truth value that is written as in svm-train.
ZERO_OR_ONE = Kind(_truth, bool, "0|1", lambda value: [str(int(value))])
