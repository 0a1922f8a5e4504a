from typing import Any

import click

from boostsvm.cli import options
from boostsvm.cli.console import command_session, print_report
from boostsvm.cli.options import flag, flags
from boostsvm.options.settings import FormatOptions, ModelOptions, SearchOptions


@options.command(
    "inspect",
    click.Argument(["model"]),
    flag("--importance", "Add the loss on these rows when each column is shuffled.", "DATA"),
    *flags(SearchOptions, "metric", "seed", group="Options"),
    options.output_format(),
    *flags(ModelOptions),
    *flags(FormatOptions),
    *options.running_flags(),
)
def command(model: str, importance: str | None = None, **given: Any) -> None:
    """Show a model's settings, rounds, weights and hardest rows.

    MODEL is boostsvm's or svm-train's.

    \b
    Example:
      boostsvm inspect sonar.boostsvm
    """
    from boostsvm.api.models import column_importance, opened_model
    from boostsvm.model.inspection.overview import details
    from boostsvm.report.model import details_text

    with command_session(given) as session:
        facts = details(trained := opened_model(session, model))
        if importance is not None:
            facts["importance"] = column_importance(session, trained, importance)
        else:
            session.warn_no_effect(session.settings.given, "without --importance")
    print_report(given, facts, details_text(trained, facts))
