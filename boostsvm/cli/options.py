"""Flags made from the tables of options, in the groups that --help shows.

An option that is not given stays out of the command's arguments, so that defaults live in the
tables alone and a config file can tell what the command line overrides.
"""

import re
from collections.abc import Callable, Iterable
from typing import Any

import click

from boostsvm.options.declaration import SWITCH, Option, Request
from boostsvm.options.settings import RunOptions, SvmOptions


class Flag(click.Option):
    # The heading that it has in --help.
    group = "Options"


def flag(names: str, text: str, metavar: str | None = None, **details: Any) -> Flag:
    """`names` are its spellings, separated by spaces. `details` are passed on to click."""
    if details.get("is_flag"):
        details["default"] = None
    return Flag(names.split(), help=text, metavar=metavar, **details)


def choices(names: Iterable[str]) -> click.Choice[str]:
    return click.Choice(list(names), case_sensitive=False)


def _flag_for(row: Option[Any], more_spellings: str) -> Flag:
    spellings = " ".join([more_spellings, *row.flags])
    kind = row.kind
    if kind is SWITCH:
        if row.default is None:
            spellings += f"/--no-{row.name}"
        return flag(f"{spellings} {row.name}", row.help, is_flag=True)
    value_type = choices(kind.typed) if isinstance(kind.typed, tuple) else kind.typed
    return flag(
        f"{spellings} {row.name}", row.help, kind.metavar, type=value_type, multiple=kind.repeatable
    )


def flags(table: type[Request], *only: str, group: str = "", **spellings: str) -> list[Flag]:
    """A flag for each row of the table, or for those named. Some may get further spellings."""
    made = []
    for name in only or table.options:
        new_flag = _flag_for(table.options[name], spellings.get(name, ""))
        new_flag.group = group or str(table.__doc__)
        made.append(new_flag)
    return made


def output_format(*formats: str) -> Flag:
    names = formats or ("table", "json")
    return flag("--format output_format", "Default: table.", type=choices(names))


def _refuse_probabilities(ctx: click.Context, parameter: click.Parameter, value: int) -> None:
    if value:
        raise click.UsageError(f"-b {value} is not supported here; train takes -b 1")


def svm_flags() -> list[Flag]:
    """The SVM's options, with svm-train's -m, which is ignored, and -b, which must be 0."""
    ignored: dict[str, Any] = {"expose_value": False, "hidden": True}
    probabilities = flag("-b", "", type=int, callback=_refuse_probabilities, **ignored)
    return [*flags(SvmOptions), flag("-m", "", type=float, **ignored), probabilities]


def running_flags(*others: str) -> list[Flag]:
    quiet = flag("-q --quiet", "Only results, warnings and errors.", is_flag=True)
    quiet.group = str(RunOptions.__doc__)
    return [*flags(RunOptions, "jobs", "memory", *others), quiet]


def _spelled_for_click(arguments: list[str], parameters: set[str]) -> list[str]:
    """The arguments, with those of svm-train's spellings rewritten that click cannot read.

    -wLABEL WEIGHT has the label in its name, -b 1 is a switch with a value, and -h means
    shrinking if a digit follows it, and otherwise help.
    """
    spelled: list[str] = []
    for place, word in enumerate(arguments):
        if word == "--":
            return spelled + arguments[place:]
        previous = arguments[place - 1] if place else ""
        following = arguments[place + 1] if place + 1 < len(arguments) else ""
        if "class_weight" in parameters and re.fullmatch(r"-w.+", previous):
            spelled[-1] = f"--class-weight={previous.removeprefix('-w')}={word}"
        elif "probabilities" in parameters and previous == "-b" and word in ("0", "1"):
            spelled[-1:] = ["--probabilities"] if word == "1" else []
        elif word == "-h" and not following.isdigit():
            spelled.append("--help")
        else:
            spelled.append(word)
    return spelled


class Command(click.Command):
    """It takes svm-train's spellings, drops options that were not given, and groups its help."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        names = {parameter.name for parameter in self.params}
        return super().parse_args(ctx, _spelled_for_click(args, names))

    def invoke(self, ctx: click.Context) -> Any:
        ctx.params = {
            name: value for name, value in ctx.params.items() if value is not None and value != ()
        }
        return super().invoke(ctx)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        groups: dict[str, list[tuple[str, str]]] = {}
        for parameter in self.get_params(ctx):
            record = parameter.get_help_record(ctx) if isinstance(parameter, click.Option) else None
            if record:
                groups.setdefault(getattr(parameter, "group", "Running"), []).append(record)
        for title, records in groups.items():
            with formatter.section(title):
                formatter.write_dl(records)


def command(
    name: str, *parameters: click.Parameter
) -> Callable[[Callable[..., Any]], click.Command]:
    settings = {"help_option_names": ["--help"]}
    return click.command(name, cls=Command, params=list(parameters), context_settings=settings)
