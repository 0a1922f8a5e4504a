"""A study's results on stdout, and its side notes on stderr."""

from collections import Counter

import click

from boostsvm.cli.console import Console, say, warn_capped
from boostsvm.model.inspection import repeating_options
from boostsvm.report.tables import render
from boostsvm.settings import Settings
from boostsvm.study.summary import Summary
from boostsvm.study.verdict import verdict

_CHOSEN = ("cost", "gamma", "scale", "epsilon")


def print_choices(summary: Summary, console: Console) -> None:
    """For each data set, the options that repeat what its folds chose most often."""
    for section in summary.sections:
        for one in section.sets:
            if any(fold["capped"] for result in one.methods.values() for fold in result.folds):
                warn_capped(f"{one.name}: some SVMs")
            tuned = [m for m, result in one.methods.items() if result.folds[0]["tuning_seconds"]]
            for method in tuned[:1]:
                folds = one.methods[method].folds
                chosen = Counter(tuple(fold[name] for name in _CHOSEN) for fold in folds)
                values, count = chosen.most_common(1)[0]
                changes = dict(zip(_CHOSEN, values, strict=True))
                settings = Settings(**{**summary.manifest["methods"][method], **changes})
                share = f" in {count} of {len(folds)} folds" * (len(folds) > 1)
                repeat = repeating_options(settings, section.regression)
                console.note(f"{one.name}: tuning for {method} chose{share}: {repeat}")


def print_study(summary: Summary, output_format: str) -> int:
    """Print the report, and return the exit status."""
    click.echo(render(summary, output_format), nl=False)
    if output_format in ("csv", "latex"):
        say(verdict(summary))
    return 1 if summary.failures else 0
