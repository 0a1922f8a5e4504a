"""The errors that users see, and the pieces that their messages are made of."""

import re
import shlex
from collections.abc import Callable, Iterable, Mapping, Sequence

# A message is written once, but the commands must name an option as --sample-size and the library
# as sample_size. So it holds both spellings, between private-use characters. `quoted` never lets
# those through from a user's text.
_OPTION = re.compile("\ue000(.*?)\ue001(.*?)\ue002")


def _both_spellings(flags: str, keywords: str) -> str:
    return f"\ue000{flags}\ue001{keywords}\ue002"


def option(name: str, value: object = None) -> str:
    """An option inside a message, to be shown `with_flags` or `with_keywords`."""
    flag = ("--no-" if value is False else "--") + name.replace("_", "-")
    if value is not None and not isinstance(value, bool):
        flag += f" {shlex.quote(str(value))}"
    keyword = name if value is None else f"{name}={value!r}"
    return _both_spellings(flag, keyword)


def together(*options: str) -> str:
    """Several results of `option` as one, to be given side by side."""
    flags = " ".join(map(with_flags, options))
    keywords = ", ".join(map(with_keywords, options))
    return _both_spellings(flags, keywords)


def names_an_option(message: str) -> bool:
    return _OPTION.search(message) is not None


def with_flags(message: str) -> str:
    return _OPTION.sub(r"\1", message)


def with_keywords(message: str) -> str:
    return _OPTION.sub(r"\2", message)


def with_parameters(message: str, parameters: Mapping[str, str]) -> str:
    """The message for an estimator, which has only some options, under the names in `parameters`.

    Remedies that name any other option are left out. They follow the cause, after a semicolon.
    """

    def can_be_followed(remedy: str) -> bool:
        keywords = (keyword for _, keyword in _OPTION.findall(remedy))
        return all(keyword.partition("=")[0] in parameters for keyword in keywords)

    def renamed(found: re.Match[str]) -> str:
        name, equals, value = found[2].partition("=")
        return parameters.get(name, name) + equals + value

    cause, *clauses = message.split("; ")
    kept = [cause]
    for clause in clauses:
        if remedies := list(filter(can_be_followed, re.split(",? or ", clause))):
            kept.append(clause if can_be_followed(clause) else " or ".join(remedies))
    return _OPTION.sub(renamed, "; ".join(kept))


class BoostSVMError(ValueError):
    """Bad input or settings. The message gives the cause and the remedy."""

    @property
    def message(self) -> str:
        """With both spellings of each option that it names."""
        return self.args[0]

    def __str__(self) -> str:
        return with_keywords(self.message)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({str(self)!r})"


class DataError(BoostSVMError):
    """A fault in a file, at a line if one is to blame."""

    def __init__(self, source: str, cause: str, line: int | None = None) -> None:
        super().__init__(source, cause, line)

    @property
    def message(self) -> str:
        source, cause, line = self.args
        return f"{source}: {cause}" if line is None else f"{source}, line {line}: {cause}"


class Question(BoostSVMError):
    """A doubt that the user settles by adding options.

    `answers` gives the meaning of each set of options that would settle it, the likeliest first.
    """

    def __init__(
        self, source: str, doubt: str, answers: Mapping[str, str], remarks: Sequence[str]
    ) -> None:
        super().__init__(source, doubt, answers, remarks)
        self.answers = answers

    @property
    def message(self) -> str:
        """On one line, as a study lists the sets that failed."""
        source, doubt, answers, remarks = self.args
        remedy = " or ".join(f"{options} for {meaning}" for options, meaning in answers.items())
        return "; ".join([f"{source}: {doubt}", f"add {remedy}", *remarks])

    def lines(self, spelled: Callable[[str], str]) -> list[str]:
        """`spelled` is `with_flags` or `with_keywords`."""
        source, doubt, answers, remarks = self.args
        width = max(len(spelled(options)) for options in answers)
        choices = [f"  {spelled(one):{width}}  for {meaning}" for one, meaning in answers.items()]
        return [f"{source}: {doubt}; add one of these:", *choices, *map(spelled, remarks)]

    def __str__(self) -> str:
        return "\n".join(self.lines(with_keywords))


class UnclearScaling(DataError):
    """C or γ was given for data that could be meant scaled or raw."""


class OutsideCodeError(Exception):
    """A user's own method or module raised an exception. The message holds its traceback."""


class DataWarning(UserWarning):
    """A doubt about how a file was read, or about what was learned from it."""


def quoted(text: object) -> str:
    """Users' text inside a message: short, and with control characters spelled out."""
    text = str(text)
    return repr(text if len(text) <= 40 else text[:37] + "...")


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def listed(items: Iterable[object], most: int = 8) -> str:
    texts = [str(item) for item in items]
    rest = f" and {len(texts) - most} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + rest


def suggestion(word: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown name."""
    from difflib import get_close_matches

    names = list(known)
    close = get_close_matches(word, names, n=1)
    return f"did you mean {quoted(close[0])}?" if close else f"choose from {listed(names, 40)}"


def missing_extra(feature: str, extra: str) -> BoostSVMError:
    return BoostSVMError(
        f"{feature} needs the {extra} extra; in boostsvm's folder run: pip install '.[{extra}]'"
    )
