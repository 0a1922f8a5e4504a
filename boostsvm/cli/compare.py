from typing import Any

import click

from boostsvm.cli import options
from boostsvm.cli.console import say
from boostsvm.cli.options import option
from boostsvm.settings import DEFAULT_METHODS, METHODS, STUDY_FORMATS

_NOT_OF_THE_PLAN = ("jobs", "memory", "scheduler", "quiet", "output_format")


@options.command(
    "compare",
    click.Argument(["data"], nargs=-1),
    option(
        "--methods", f"From {', '.join(METHODS)}. Default: {','.join(DEFAULT_METHODS)}.", "LIST"
    ),
    option("--folds", "Stratified folds. Default: 10.", "N", type=int),
    option("--repeats", "Times to draw the folds. Default: 1.", "N", type=int),
    option("--test", "Score on this file instead of folds.", "FILE"),
    option("--config", "A study in TOML. Other options override it.", "FILE"),
    option("--out", "Keep each fold and the reports here, and resume from them.", "DIR"),
    options.output_format(*STUDY_FORMATS),
    *options.data_options(),
    *options.ensemble_options(),
    *options.svm_options(),
    *options.search_options("--tune-folds"),
    *options.running_options(seed=True, cluster=True),
)
def command(
    data: tuple[str, ...] = (),
    test: str | None = None,
    config: str | None = None,
    out: str | None = None,
    **given: Any,
) -> int:
    """Compare the SVM with its ensembles, in a table.

    All methods share the folds. Scaling and tuning happen inside each training fold.
    With no DATA and no --config, the bundled sets are used.

    \b
    Example:
      boostsvm compare sample:sonar sample:wine --rounds 20 --search fast --out study
    """
    from boostsvm.cli.session import open_session
    from boostsvm.cli.study_text import print_choices, print_study
    from boostsvm.workflows import compare_methods

    stated = {name: value for name, value in given.items() if name not in _NOT_OF_THE_PLAN}
    with open_session(given) as session:
        console = session.console
        summary = compare_methods(
            data,
            test,
            config,
            out,
            stated,
            session.workers,
            console.read,
            lambda message: say(f"Error: {message}"),
        )
    print_choices(summary, console)
    if out is not None:
        console.note(f"Folds, tables and report.html are in {out}")
    return print_study(summary, given.get("output_format", "table"))
