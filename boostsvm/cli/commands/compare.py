from typing import Any

import click

from boostsvm.cli import options
from boostsvm.cli.console import command_session, print_study
from boostsvm.cli.options import flag, flags
from boostsvm.errors import missing_extra
from boostsvm.options.settings import (
    STUDY_FORMATS,
    EnsembleOptions,
    ProbabilityOptions,
    Protocol,
    ReadOptions,
    SearchOptions,
)


def _folder_note(out: str) -> str:
    from boostsvm.report.figures import can_plot

    if can_plot():
        return f"Tables, figures, predictions and report.html are in {out}"
    remedy = missing_extra("drawing its figures", "plot").message
    return f"Tables, predictions and report.html are in {out}; {remedy}"


@options.command(
    "compare",
    click.Argument(["data"], nargs=-1),
    *flags(Protocol, group="Options"),
    flag("--test", "Score on this file instead of folds.", "FILE"),
    flag("--config", "A study in TOML. Other options override it.", "FILE"),
    flag("--out", "Keep each fold and the reports here, and resume from them.", "DIR"),
    options.output_format(*STUDY_FORMATS),
    *flags(ReadOptions),
    *flags(EnsembleOptions),
    *flags(ProbabilityOptions),
    *options.svm_flags(),
    *flags(SearchOptions),
    *options.running_flags("scheduler"),
)
def command(
    data: tuple[str, ...] = (), out: str | None = None, output_format: str = "table", **given: Any
) -> int:
    """Compare the SVM with its ensembles, in a table.

    All methods share the folds. Scaling and tuning happen inside each training fold.
    With no DATA and no --config, the bundled sets are used.
    --methods takes MODULE:NAME for a method of your own.
    Variants, such as two boosts with different settings, are named in --config.

    \b
    Example:
      boostsvm compare sample:sonar sample:wine --rounds 20 --search fast --out study
    """
    from boostsvm.api.studies import run_comparison

    with command_session(given) as session:
        summary = run_comparison(session, data, given.get("test"), given.get("config"), out)
    if out is not None:
        session.listener.note(_folder_note(out))
    return print_study(summary, output_format)
