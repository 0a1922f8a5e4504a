from typing import Any

import click

from boostsvm.cli import options
from boostsvm.cli.console import print_fields, print_json


def _print_table(title: str, rows: list[dict[str, Any]], headers: list[str]) -> None:
    from tabulate import tabulate

    from boostsvm.report.escaping import printable

    def text(value: Any) -> str:
        return (
            "-"
            if value is None
            else f"{value:.4g}"
            if isinstance(value, float)
            else printable(value)
        )

    if rows:
        cells = [list(map(text, row.values())) for row in rows]
        click.echo(
            f"\n{title}\n{tabulate(cells, headers, disable_numparse=True, stralign='right')}"
        )


@options.command(
    "inspect", click.Argument(["model"]), options.output_format(), *options.running_options()
)
def command(model: str, **given: Any) -> None:
    """Show a model's settings, rounds and hardest rows.

    \b
    Example:
      boostsvm inspect sonar.boostsvm
    """
    from boostsvm.cli.model_text import model_fields
    from boostsvm.cli.session import open_session
    from boostsvm.model.inspection import details
    from boostsvm.model.storage import load_model

    with open_session(given) as session:
        trained = load_model(model, session.workers.memory)
        facts = details(trained)
    if session.wants_json:
        print_json(facts)
        return
    fields = {
        **model_fields(trained),
        "Repeat with": facts["options"],
        "Seed": trained.settings.seed,
    }
    if facts["margin"] is not None:
        fields["Margin 2/||w||"] = f"{facts['margin']:g}"
    if facts["out_of_bag"] is not None:
        name, unit = ("accuracy", "%") if facts["classes"] else ("MSE", "")
        fields[f"Out-of-bag {name}"] = f"{facts['out_of_bag']:g}{unit}"
    if facts["measured_rows"] < facts["rows"]:
        fields["Errors measured on"] = f"a random {facts['measured_rows']} of the rows"
    print_fields(fields)
    _print_table(
        "Rounds (a member without beta_k was thrown away):",
        facts["rounds"],
        ["k", "E_k", "beta_k", "Support vectors", "Training error"],
    )
    _print_table(
        "Hardest or likely mislabelled rows, by final weight:",
        facts["hardest_rows"],
        ["Line", "Label", "D_i"],
    )
