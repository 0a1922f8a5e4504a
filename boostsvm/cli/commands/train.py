from typing import Any

import click

from boostsvm.cli import options
from boostsvm.cli.console import command_session, print_report
from boostsvm.cli.options import flag, flags
from boostsvm.options.settings import (
    DEFAULT_METHOD,
    METHODS,
    EnsembleOptions,
    FormatOptions,
    ProbabilityOptions,
    ReadOptions,
    SearchOptions,
)


@options.command(
    "train",
    click.Argument(["data"]),
    flag("-o --output", "Where to save the model. Default: NAME.METHOD.boostsvm.", "MODEL"),
    flag(
        "--method",
        f"{', '.join(METHODS)}, or MODULE:NAME for your own. Default: {DEFAULT_METHOD}.",
        "NAME",
    ),
    flag("--test", "Also score the model on this file.", "FILE"),
    options.output_format(),
    *flags(ReadOptions),
    *flags(EnsembleOptions),
    *flags(ProbabilityOptions),
    *options.svm_flags(),
    *flags(SearchOptions, tune_folds="-v"),
    *options.running_flags(),
)
def command(data: str, method: str | None = None, **given: Any) -> None:
    """Train a model and save it.

    Boost-plus chooses its own kernels. For svm, bagging and boost, whichever of C and gamma is
    not given is tuned by cross-validation on DATA.

    \b
    Example:
      boostsvm train sample:sonar --method bagging --rounds 20 -o sonar.boostsvm
    """
    from boostsvm.api.training import train_to_file
    from boostsvm.report.after_training import estimate_text, next_steps
    from boostsvm.report.model import training_text

    with command_session(given) as session:
        if method is None and given.keys() & {"kernel", "cost", "gamma"}:
            session.listener.note(
                "Boost-plus joins several such SVMs, on transformed features; "
                "--method svm trains the one that svm-train would."
            )
        model, facts, estimate = train_to_file(
            session, data, method or DEFAULT_METHOD, given.get("output"), given.get("test")
        )
    paragraphs = [] if estimate is None else [estimate_text(estimate, model)]
    paragraphs.append(next_steps(model, facts["model"], data, FormatOptions.among(given)))
    print_report(given, facts, training_text(model, facts, paragraphs))
