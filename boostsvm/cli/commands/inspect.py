from typing import Any

import click

from boostsvm.cli import options
from boostsvm.cli.console import command_session, print_report
from boostsvm.cli.options import flag, flags
from boostsvm.errors import missing_extra
from boostsvm.options.settings import FormatOptions, ModelOptions, SearchOptions


def _check_figure(png: str, importance: str | None, others: list[str | None]) -> None:
    """Refuse before the work is done. `others` are the other files that the command reads."""
    from boostsvm.api.session import check_paths
    from boostsvm.report.figures import can_plot

    if importance is None:
        raise click.UsageError("--png draws the importance; add --importance DATA")
    if not can_plot():
        raise missing_extra("the picture", "plot")
    check_paths([png], [importance, *others])


def _write_figure(png: str, importance: dict[str, Any]) -> None:
    from boostsvm.report.figures import format_of
    from boostsvm.report.plots.importance_bars import importance_figure
    from boostsvm.support.files import write_file

    files = {format_of(png): b""}
    importance_figure(importance, files)
    write_file(png, files[format_of(png)])


@options.command(
    "inspect",
    click.Argument(["model"]),
    flag("--importance", "Add the loss on these rows when each column is shuffled.", "DATA"),
    flag("--png", "Also draw the importance, in the format of this file's suffix.", "FILE"),
    *flags(SearchOptions, "metric", "seed", group="Options"),
    options.output_format(),
    *flags(ModelOptions),
    *flags(FormatOptions),
    *options.running_flags(),
)
def command(
    model: str, importance: str | None = None, png: str | None = None, **given: Any
) -> None:
    """Show a model's settings, rounds, weights and hardest rows.

    MODEL is boostsvm's or svm-train's.

    \b
    Example:
      boostsvm inspect sonar.boostsvm
    """
    from boostsvm.api.models import column_importance, opened_model
    from boostsvm.model.inspection.overview import details
    from boostsvm.report.model import details_text

    if png is not None:
        _check_figure(png, importance, [model, given.get("labels"), given.get("range")])
    with command_session(given) as session:
        trained = opened_model(session, model)
        facts = details(trained)
        if importance is not None:
            facts["importance"] = column_importance(session, trained, importance)
        else:
            session.warn_no_effect(session.settings.given, "without --importance")
    if png is not None:
        _write_figure(png, facts["importance"])
    print_report(given, facts, details_text(trained, facts))
