import sys
from typing import Any

import click

from boostsvm.cli import options
from boostsvm.cli.console import command_session, print_report, wants_json
from boostsvm.cli.options import flag, flags
from boostsvm.errors import missing_extra
from boostsvm.options.settings import ReadOptions, SearchOptions

# The value of a bare -resume. No path can hold this character.
_DEFAULT_FILE = "\0"


@options.command(
    "grid",
    click.Argument(["data"], required=False, metavar="DATA"),
    flag("-out --out -o out", "The file of rates, or null. Default: NAME.out.", "FILE"),
    flag(
        "-png --png png",
        "The picture, in the format of its suffix, or null. Default: NAME.png.",
        "FILE",
    ),
    flag(
        "-resume --resume resume",
        "Reuse the rates in FILE. Default: the -out file.",
        "[FILE]",
        is_flag=False,
        flag_value=_DEFAULT_FILE,
    ),
    flag("-gnuplot --gnuplot gnuplot", "null means no picture; a path is ignored.", "PATH"),
    flag("-svmtrain --svmtrain", "Ignored.", "PATH", expose_value=False),
    options.output_format(),
    *flags(SearchOptions, tune_folds="-v --folds"),
    *flags(ReadOptions),
    *options.svm_flags(),
    *options.running_flags("scheduler"),
)
def command(data: str | None = None, resume: str | None = None, **given: Any) -> None:
    """Search for C and gamma, as grid.py does.

    The last line of output is the best C, gamma and rate.

    \b
    Example:
      boostsvm grid -log2c -1,9,2 -v 10 --scale minmax sample:sonar
    """
    if data is None and resume not in (None, _DEFAULT_FILE):
        # In "-resume DATA", the last word is the data, as it is for grid.py.
        data = resume
        resume = _DEFAULT_FILE
    if data is None:
        raise click.UsageError("Missing argument 'DATA'.")
    from boostsvm.data.sources.names import file_name

    name = file_name(data)
    out = _unless_null(given.get("out", f"{name}.out"))
    png = _unless_null(given.get("png", f"{name}.png"))
    if given.get("gnuplot") == "null":
        png = None
    if resume == _DEFAULT_FILE:
        resume = out or f"{name}.out"
    _run(data, out, png, resume, given)


def _unless_null(path: str) -> str | None:
    """As in grid.py, the word null stands for no file."""
    return None if path == "null" else path


def _run(
    path: str, out: str | None, png: str | None, resume: str | None, given: dict[str, Any]
) -> None:
    from boostsvm.api.search import GridSearch
    from boostsvm.api.session import check_paths
    from boostsvm.report import figures
    from boostsvm.report import grid as report
    from boostsvm.report.plots.grid import rates_picture
    from boostsvm.support.files import write_file

    check_paths([out, png], [path, given.get("labels")])
    check_paths([png], [resume])
    with command_session(given) as session:
        data = session.training(path)
        search = GridSearch(session, data, resume)
        printed_cells = [] if wants_json(given) else search.order
        lines = report.Lines(printed_cells, search.metric, search.resumed)
        if sys.stdout.isatty() and sys.stderr.isatty():
            # Lines would tear the progress bar.
            tuning = search.run(out)
        else:
            tuning = search.run(out, lambda rates: click.echo(lines.ready(rates), nl=False))
    click.echo(lines.ready(tuning.rates, skip_missing=True), nl=False)
    if sys.stdout.isatty() and not wants_json(given):
        click.echo(report.rates_table(tuning))
    repeat = search.repeating(tuning)
    session.listener.note(f"Repeat with: {repeat}")
    print_report(given, report.facts(tuning, search.scale, repeat), report.last_line(tuning))
    if png is not None and figures.can_plot():
        write_file(png, rates_picture(tuning, data.name, figures.format_of(png)))
    elif png is not None and "png" in given:
        session.listener.warn(missing_extra("the picture", "plot").message)
