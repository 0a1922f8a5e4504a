import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import click

from boostsvm.cli import options
from boostsvm.cli.console import command_session, say
from boostsvm.cli.options import flag, flags
from boostsvm.options.settings import (
    DecisionOptions,
    FormatOptions,
    IntervalOptions,
    ModelOptions,
    SearchOptions,
)


@contextmanager
def _writer(output: str) -> Iterator[Callable[[str], object]]:
    from boostsvm.support.files import written

    if output == "-":
        yield lambda text: click.echo(text, nl=False)
    else:
        with written(output) as file:
            yield lambda text: file.write(text.encode(errors="replace"))


@options.command(
    "predict",
    click.Argument(["model"]),
    click.Argument(["data"]),
    flag("-o --output", "Write the predictions here instead of to stdout.", "FILE"),
    flag("--scores", "Add shares of the vote, or decision values.", is_flag=True),
    *flags(SearchOptions, "metric", group="Options"),
    options.output_format("table", "csv", "json"),
    *flags(DecisionOptions),
    *flags(IntervalOptions),
    *flags(ModelOptions),
    *flags(FormatOptions),
    *options.running_flags(),
)
def command(
    model: str,
    data: str,
    output: str = "-",
    scores: bool = False,
    output_format: str = "table",
    **given: Any,
) -> None:
    """Predict a label or a number for each row.

    MODEL is boostsvm's or svm-train's. If DATA has labels, the accuracy goes to stderr.

    \b
    Example:
      boostsvm predict sonar.boostsvm sample:sonar -o labels.txt
    """
    from boostsvm.api.models import opened_model, predicted
    from boostsvm.api.session import check_paths
    from boostsvm.model.decision import Rule, interval_rule, rule_for
    from boostsvm.model.trained import Shown
    from boostsvm.predictors.predictor import Prediction
    from boostsvm.report.model import figure_lines
    from boostsvm.report.predictions import WRITERS

    asked = DecisionOptions.among(given)
    level = IntervalOptions.among(given).interval
    choices: dict[Shown, object] = {
        "scores": scores,
        "probabilities": asked.probabilities,
        "intervals": level,
    }
    chosen = [name for name, value in choices.items() if value]
    if len(chosen) > 1:
        raise click.UsageError("give only one of --scores, --probabilities and --interval")
    shown = chosen[0] if chosen else None
    inputs = [model, data, given.get("labels"), given.get("range")]
    check_paths([None if output == "-" else output], inputs)
    with command_session(given) as session:
        trained = opened_model(session, model)
        rule: Rule | None = rule_for(trained, asked)
        if level is not None:
            rule = interval_rule(trained, level)
        rows = session.unseen(data, trained.schema)
        if trained.columns(shown) and output_format == "table":
            first = "predicted" if level else "label"
            session.listener.note(f"Columns: {first}, {', '.join(trained.columns(shown))}")
        if output.lower().endswith(".csv") and output_format == "table":
            session.listener.note("For CSV, with a header and the rows' IDs, add --format csv.")
        # On a terminal the lines are their own progress, and a bar would garble them.
        steps = 0 if output == "-" and sys.stdout.isatty() else len(rows)
        with _writer(output) as write, session.listener.stage("Predicting", steps) as advance:
            out = WRITERS[output_format](trained, rows, shown, write)

            def on_block(block: Prediction) -> None:
                out.add(block)
                advance(len(block.outcome))

            outcome, figures = predicted(session, trained, rows, rule, shown, on_block)
            out.finish(outcome, figures)
    for line in figure_lines(figures):
        say(line)
