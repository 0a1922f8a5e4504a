from typing import Any

import click

from boostsvm.cli import options
from boostsvm.cli.console import command_session, print_study
from boostsvm.cli.options import flag, flags
from boostsvm.metrics import STUDY_METRICS
from boostsvm.options.settings import STUDY_FORMATS, Protocol


@options.command(
    "report",
    click.Argument(["folder"], metavar="DIR"),
    options.output_format(*STUDY_FORMATS),
    flag(
        "--metric",
        f"What to report: {', '.join(STUDY_METRICS)}.",
        "NAME",
        type=options.choices(STUDY_METRICS),
    ),
    *flags(Protocol, "reference", "positive", group="Options"),
)
def command(
    folder: str, output_format: str = "table", metric: str | None = None, **given: Any
) -> int:
    """Render a stored study again, without training.

    DIR is the --out folder of compare. Its tables, plots and report.html are rewritten;
    those for another --metric go to DIR/by-METRIC.

    \b
    Example:
      boostsvm report study --format latex
    """
    from pathlib import Path

    from boostsvm.api.studies import report_again

    with command_session(given) as session:
        return print_study(report_again(session, Path(folder), metric), output_format)
