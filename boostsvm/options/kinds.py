"""How the options that are more than a number or a word are checked and spelled."""

from collections.abc import Callable, Iterable, Mapping
from numbers import Integral
from typing import Any, Literal, Protocol, TypeAlias, TypeVar, runtime_checkable

from boostsvm.errors import BoostSVMError, option
from boostsvm.options.declaration import (
    POSITIVE,
    Kind,
    as_texts,
    known_name,
    number_text,
    real,
    refusal,
    whole,
)
from boostsvm.support import limits

# Begin, end and step of the exponents; None leaves the parameter at LIBSVM's default.
Axis: TypeAlias = tuple[float, float, float] | None
ClassWeight: TypeAlias = Literal["balanced"] | Mapping[Any, float] | None
# 2 to the power of this is about 1e90, which keeps a searched C or γ within their own limits.
_LARGEST_EXPONENT = 300


def libsvm_choice(flag: str, names: tuple[str, ...], unsupported: int, **aliases: str) -> Kind:
    """One of the names, or its index among them, which is what svm-train's `flag` takes.

    `unsupported` is the index of the one name that LIBSVM has and boostsvm refuses.
    """
    aliases |= {str(number): name for number, name in enumerate(names)}
    supported = names[:unsupported] + names[unsupported + 1 :]

    def check(name: str, value: object) -> str:
        word = str(value).lower()
        word = aliases.get(word, word)
        if word == names[unsupported]:
            cause = f"{option(name, word)} (svm-train's {flag} {unsupported}) is not supported"
            raise BoostSVMError(f"{cause}; use {', '.join(supported)}")
        return known_name(name, word, supported)

    return Kind(check, str, "NAME")


def checked_sample_size(name: str, value: Any) -> int | float:
    if isinstance(value, Integral):
        return whole(2, limits.ROWS).check(name, value)
    return real(1e-9, 1, "a count of rows, or a fraction up to 1.0").check(name, value)


def count_or_fraction(word: str) -> int | float:
    return int(word) if word.isdigit() else float(word)


def checked_class_weight(name: str, value: Any) -> ClassWeight:
    if isinstance(value, Mapping):
        return {str(label): POSITIVE.check(name, weight) for label, weight in value.items()}
    words = as_texts(value)
    if {word.lower() for word in words} == {"balanced"}:
        return "balanced"
    try:
        pairs = [word.rsplit("=", 1) for word in words]
        weights = {label: float(weight) for label, weight in pairs}
    except ValueError:
        raise refusal(name, "'balanced' alone, or LABEL=WEIGHT", " ".join(words)) from None
    return checked_class_weight(name, weights)


def weight_texts(value: Any) -> list[str]:
    if value == "balanced":
        return [value]
    return [f"{label}={number_text(weight)}" for label, weight in value.items()]


def _axis(name: str, value: Any) -> Axis:
    if value is None or str(value).lower() == "null":
        return None
    most = _LARGEST_EXPONENT
    wanted = f"BEGIN,END,STEP with exponents from -{most} to {most}, or null"
    try:
        begin, end, step = map(float, value.split(",")) if isinstance(value, str) else value
    except (TypeError, ValueError):
        raise refusal(name, wanted, value) from None

    def checked(exponent: Any) -> float:
        number = real(-most, most, wanted).check(name, exponent)
        # An int stays one, because grid.py prints its default exponents without ".0".
        return exponent if type(exponent) is int else number

    begin, end, step = map(checked, (begin, end, step))
    if begin != end and (end - begin) * step <= 0:
        raise BoostSVMError(
            f"{option(name)}: a step of {step:g} never gets from {begin:g} to {end:g}; "
            f"give a {'positive' if end > begin else 'negative'} step"
        )
    if abs(end - begin) > abs(step) * limits.AXIS_VALUES:
        cause = f"{option(name)} has over {limits.AXIS_VALUES} values; give a larger step"
        raise BoostSVMError(cause)
    return begin, end, step


def _axis_texts(axis: Axis) -> list[str]:
    return ["null" if axis is None else ",".join(map(number_text, axis))]


def checked_jobs(name: str, value: Any) -> int | None:
    if isinstance(value, Integral) and value < 0:
        # As in scikit-learn, -1 is every core, and -2 all but one.
        from boostsvm.support.machine import allowance

        return None if value == -1 else max(1, allowance().cores + 1 + int(value))
    return whole(1, limits.JOBS).check(name, value)


AXIS = Kind(_axis, str, "RANGE", _axis_texts, takes_none=True)
COLUMN = Kind(lambda name, value: value if type(value) is int else str(value), str, "COLUMN")


@runtime_checkable
class OutsideSplitter(Protocol):
    """A cross-validator in scikit-learn's style, such as GroupKFold."""

    def split(self, X: Any, y: Any, groups: Any) -> Iterable[tuple[Any, Any]]: ...

    def get_n_splits(self) -> int: ...


def _folds(name: str, value: Any) -> int | OutsideSplitter:
    return value if isinstance(value, OutsideSplitter) else whole(2, limits.ROWS).check(name, value)


FOLDS = Kind(_folds, int, "N")


Item = TypeVar("Item")
# A column, "none", or a value for each row.
PerRow: TypeAlias = str | int | tuple[Item, ...] | None


def per_row(item: Callable[[Any], Any]) -> Kind:
    """`item` converts each row's value. The command line can only name a column."""

    def check(name: str, value: Any) -> PerRow[Any]:
        if isinstance(value, str) or not isinstance(value, Iterable):
            return "none" if str(value).lower() == "none" else COLUMN.check(name, value)
        try:
            if getattr(value, "ndim", 1) == 1:
                return tuple(map(item, value))
        except (TypeError, ValueError):
            pass
        raise refusal(name, "a column, or one value for each row", value)

    return Kind(check, str, "COLUMN", lambda value: [] if type(value) is tuple else [str(value)])


def _separator(name: str, value: Any) -> str:
    separator = {"tab": "\t", "\\t": "\t", "space": " "}.get(str(value).lower(), str(value))
    if len(separator) != 1 or separator in '"\r\n\0':
        raise refusal(name, "one character, tab or space", value)
    return separator


SEPARATOR = Kind(_separator, str, "CHAR", lambda value: [value.replace("\t", "tab")])
