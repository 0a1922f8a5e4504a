"""The kind of --vary: a list of values for each of several other options."""

import math
from collections.abc import Callable, Iterable, Mapping
from itertools import islice
from typing import Any

from boostsvm.errors import BoostSVMError, option
from boostsvm.options.declaration import Kind, Option, as_texts, check_names, refusal
from boostsvm.support import limits


def _named_lists(name: str, value: Any) -> Iterable[tuple[str, Any]]:
    """Each varied option's name and values, from a mapping or from texts like rounds=5,10."""
    if isinstance(value, Mapping):
        return value.items()
    lists = []
    for text in as_texts(value):
        varied_name, equals, values = text.partition("=")
        if not equals:
            raise refusal(name, "NAME=V1,V2,... such as rounds=5,10", text)
        lists.append((varied_name, values))
    return lists


def _read_values(varied: Option[Any], values: Any) -> list[Any]:
    """The checked values. Reading stops just past the limit, as they may never end."""
    if isinstance(values, str):
        # Semicolons separate values that have commas themselves, as ranges do.
        values = values.split(";" if ";" in values else ",")
    if not isinstance(values, Iterable):
        values = [values]
    return [varied.read(value) for value in islice(values, limits.SWEEP_POINTS + 1)]


def sweep(variable_options: Callable[[], Mapping[str, Option[Any]]], **aliases: str) -> Kind:
    """The options come from a function, because some are declared after --vary itself."""

    def check(name: str, value: Any) -> dict[str, tuple[Any, ...]]:
        options = variable_options()
        swept: dict[str, tuple[Any, ...]] = {}
        for spelling, values in _named_lists(name, value):
            word = str(spelling).strip().lstrip("-").lower().replace("-", "_")
            word = aliases.get(word, word)
            check_names([word], options, "setting to vary:")
            if word in swept:
                raise BoostSVMError(f"{option(name)} names {word} twice; give one list of values")
            checked = _read_values(options[word], values)
            if not checked:
                raise BoostSVMError(f"{option(name)} has no values for {word}; give some")
            by_text = {options[word].spelled(one): one for one in checked}
            swept[word] = tuple(by_text.values())
            combinations = math.prod(map(len, swept.values()))
            if max(len(checked), combinations) > limits.SWEEP_POINTS:
                cause = f"{option(name)} has over {limits.SWEEP_POINTS} combinations of values"
                raise BoostSVMError(f"{cause}; vary fewer settings or values at a time")
        return swept

    return Kind(check, str, "NAME=V1,V2", repeatable=True)
