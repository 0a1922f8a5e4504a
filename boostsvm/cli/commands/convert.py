from typing import Any

import click

from boostsvm.cli import options
from boostsvm.cli.console import command_session, print_report
from boostsvm.cli.options import flag, flags
from boostsvm.options.settings import ReadOptions, SvmOptions

# Unlike the other commands, this one does not scale unless it is asked to.
_SCALE = flags(SvmOptions, "scale", group="Options")[0]
_SCALE.help = "Feature scaling. Default: none."


@options.command(
    "convert",
    click.Argument(["data"]),
    flag("-o --output", "The LIBSVM file to write.", "FILE", required=True),
    flag("--test", "Also convert this file, with DATA's coding.", "FILE"),
    flag("--test-output", "Where that goes. Default: the output's name plus .t.", "FILE"),
    _SCALE,
    options.output_format(),
    *flags(ReadOptions),
    *options.running_flags(),
)
def command(
    data: str, output: str, test: str | None = None, test_output: str | None = None, **given: Any
) -> None:
    """Write any data file in LIBSVM format.

    Missing values are imputed and categories one-hot coded, as learned from DATA alone.
    Labels that LIBSVM cannot hold are numbered, with the map in FILE.labels.

    \b
    Example:
      boostsvm convert sample:iris --scale minmax -o iris.scale
    """
    from boostsvm.api.files import convert
    from boostsvm.report.model import fields_text

    if test_output is not None and test is None:
        raise click.UsageError("--test-output needs --test FILE.")
    with command_session(given) as session:
        preprocessor, written = convert(session, data, output, test, test_output)
    fields = {f"{role.capitalize()} written": path for role, path in written.items()}
    text = fields_text({"Scaling": preprocessor.describe(), **fields})
    print_report(given, {**written, "scale": preprocessor.scale}, text)
