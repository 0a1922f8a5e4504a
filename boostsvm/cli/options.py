"""Flags made from the tables of options, in the groups that --help shows.

An option that is not given stays out of the command's arguments, so that defaults live in the
tables alone and a config file can tell what the command line overrides.
"""

import re
from collections.abc import Callable, Iterable
from typing import Any

import click

from boostsvm.options.declaration import SWITCH, Request
from boostsvm.options.settings import RunOptions, SvmOptions


class Flag(click.Option):
    group = "Options"


def flag(names: str, text: str, metavar: str | None = None, **details: Any) -> Flag:
    if details.get("is_flag"):
        details["default"] = None
    return Flag(names.split(), help=text, metavar=metavar, **details)


def choices(names: Iterable[str]) -> click.Choice[str]:
    return click.Choice(list(names), case_sensitive=False)


def flags(table: type[Request], *only: str, group: str = "", **spellings: str) -> list[Flag]:
    """A flag for each row of the table, or for those named. Some may get further spellings."""
    made = []
    for name in only or table.options:
        row = table.options[name]
        kind, names = row.kind, " ".join([spellings.get(name, ""), *row.flags])
        if kind is SWITCH:
            negation = f"/--no-{name}" * (row.default is None)
            made.append(flag(f"{names}{negation} {name}", row.help, is_flag=True))
        else:
            typed = choices(kind.typed) if isinstance(kind.typed, tuple) else kind.typed
            details = {"type": typed, "multiple": kind.repeatable}
            made.append(flag(f"{names} {name}", row.help, kind.metavar, **details))
        made[-1].group = group or str(table.__doc__)
    return made


def output_format(*formats: str) -> Flag:
    names = formats or ("table", "json")
    return flag("--format output_format", "Default: table.", type=choices(names))


def _refuse_probabilities(ctx: click.Context, parameter: click.Parameter, value: int) -> None:
    if value:
        raise click.UsageError(f"-b {value} is not supported here; train takes -b 1")


def svm_flags() -> list[Flag]:
    ignored: dict[str, Any] = {"expose_value": False, "hidden": True}
    probabilities = flag("-b", "", type=int, callback=_refuse_probabilities, **ignored)
    return [*flags(SvmOptions), flag("-m", "", type=float, **ignored), probabilities]


def running_flags(*others: str) -> list[Flag]:
    quiet = flag("-q --quiet", "Only results, warnings and errors.", is_flag=True)
    quiet.group = str(RunOptions.__doc__)
    return [*flags(RunOptions, "jobs", "memory", *others), quiet]


def _spelled_for_click(arguments: list[str], names: set[str]) -> list[str]:
    """svm-train's -wLABEL carries its label in its name, -b a value, and its -h is not help."""
    spelled: list[str] = []
    for place, word in enumerate(arguments):
        following = arguments[place + 1 : place + 2]
        if word == "--":
            return spelled + arguments[place:]
        previous = arguments[place - 1] if place else ""
        if "class_weight" in names and re.fullmatch(r"-w.+", previous):
            spelled[-1] = f"--class-weight={previous[2:]}={word}"
        elif "probabilities" in names and previous == "-b" and word in ("0", "1"):
            spelled[-1:] = ["--probabilities"] * int(word)
        else:
            is_help = word == "-h" and not (following and following[0].isdigit())
            spelled.append("--help" if is_help else word)
    return spelled


class Command(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        names = {parameter.name for parameter in self.params}
        return super().parse_args(ctx, _spelled_for_click(args, names))

    def invoke(self, ctx: click.Context) -> Any:
        ctx.params = {name: v for name, v in ctx.params.items() if v is not None and v != ()}
        return super().invoke(ctx)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        groups: dict[str, list[tuple[str, str]]] = {}
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (record := parameter.get_help_record(ctx)):
                groups.setdefault(getattr(parameter, "group", "Running"), []).append(record)
        for title, records in groups.items():
            with formatter.section(title):
                formatter.write_dl(records)


def command(
    name: str, *parameters: click.Parameter
) -> Callable[[Callable[..., Any]], click.Command]:
    settings = {"help_option_names": ["--help"]}
    return click.command(name, cls=Command, params=list(parameters), context_settings=settings)
