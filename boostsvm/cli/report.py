from pathlib import Path

import click

from boostsvm.cli import options
from boostsvm.cli.console import say
from boostsvm.settings import STUDY_FORMATS


@options.command(
    "report",
    click.Argument(["folder"], metavar="DIR"),
    options.output_format(*STUDY_FORMATS),
    options.metric_option("What to tabulate and test"),
)
def command(folder: str, output_format: str = "table", metric: str | None = None) -> int:
    """Render a stored study again, without training.

    DIR is the --out folder of compare. Its tables, plots and report.html are rewritten.

    \b
    Example:
      boostsvm report study --format latex
    """
    from boostsvm.cli.study_text import print_study
    from boostsvm.workflows import report_again

    summary = report_again(Path(folder), metric)
    for cause in summary.failures.values():
        say(f"Error: {cause}")
    return print_study(summary, output_format)
