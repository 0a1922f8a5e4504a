"""Which figures a study has, and the names of their files."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from boostsvm.options.settings import variable_options
from boostsvm.report.captions import featured_columns
from boostsvm.report.plots.bias_variance import bias_variance_figure, sets_with_decompositions
from boostsvm.report.plots.differences import differences_figure
from boostsvm.report.plots.importance import importance_figure, sets_with_importance
from boostsvm.report.plots.kappa_error import kappa_error_figure, sets_with_pairs
from boostsvm.report.plots.predicted import predicted_figure, sets_with_numbers
from boostsvm.report.plots.ranks import ranks_figure
from boostsvm.report.plots.reliability import reliability_figure, sets_with_probabilities
from boostsvm.report.plots.roc import precision_recall_figure, roc_figure
from boostsvm.report.plots.rounds import rounds_figure
from boostsvm.report.plots.sweep import numeric_settings, sweep_figure
from boostsvm.study.results import Manifest
from boostsvm.study.summary import Section, Summary

# Each figure is saved in these formats.
_FORMATS = ("png", "pdf")
# The file names of all figures but those of sweeps. It must list each that `_figures_of` yields.
_STEMS = (
    "rounds",
    "differences",
    "critical-difference",
    "roc",
    "precision-recall",
    "reliability",
    "predicted",
    "kappa-error",
    "bias-variance",
    "importance",
)
# A study can have both tasks, so the figures of its regressions have this ending.
_REGRESSION_SUFFIX = "-regression"


class Plot(NamedTuple):
    # The file's name, without its extension.
    stem: str
    title: str
    # The file's content in each format.
    files: dict[str, bytes]


class _Figure(NamedTuple):
    """A figure that is yet to be drawn."""

    stem: str
    title: str
    draw: Callable[[dict[str, bytes]], None]


def _sweep_stem(setting: str) -> str:
    return f"sweep-{setting.replace('_', '-')}"


def possible_plot_files() -> list[str]:
    """The name of every figure's file that any study could have."""
    return [
        f"{stem}{suffix}.{extension}"
        for stem in (*_STEMS, *map(_sweep_stem, variable_options()))
        for suffix in ("", _REGRESSION_SUFFIX)
        for extension in _FORMATS
    ]


def _figures_of(section: Section, manifest: Manifest) -> Iterator[_Figure]:
    heading = section.metric.heading
    for setting in numeric_settings(manifest):
        title = f"{heading} against {setting.replace('_', ' ')}"
        yield _Figure(
            _sweep_stem(setting), title, partial(sweep_figure, section, manifest, setting)
        )
    if any(
        name in dataset.curves for dataset in section.sets for name in featured_columns(section)
    ):
        yield _Figure("rounds", f"{heading} round by round", partial(rounds_figure, section))
    if section.rivals:
        draw = partial(differences_figure, section, manifest)
        yield _Figure("differences", "Differences from the reference", draw)
    if section.ranked_sets > 1 and len(section.methods) > 1:
        yield _Figure("critical-difference", "Mean ranks", partial(ranks_figure, section))
    if any(dataset.thresholds for dataset in section.sets):
        curves = "curves, of all folds' test rows together"
        yield _Figure("roc", f"ROC {curves}", partial(roc_figure, section))
        draw = partial(precision_recall_figure, section)
        yield _Figure("precision-recall", f"Precision-recall {curves}", draw)
    if sets_with_probabilities(section):
        title = "Reliability of the probabilities"
        yield _Figure("reliability", title, partial(reliability_figure, section))
    if sets_with_numbers(section):
        title = "Predicted against true values"
        yield _Figure("predicted", title, partial(predicted_figure, section))
    if sets_with_pairs(section):
        title = "κ-error diagram of the members"
        yield _Figure("kappa-error", title, partial(kappa_error_figure, section))
    if sets_with_decompositions(section):
        yield _Figure("bias-variance", "Bias and variance", partial(bias_variance_figure, section))
    if sets_with_importance(section):
        title = "Loss on the test rows when a column is shuffled"
        yield _Figure("importance", title, partial(importance_figure, section))


def study_plots(summary: Summary) -> Iterator[Plot]:
    """Draw each figure that the study has the results for."""
    for section in summary.sections:
        suffix = _REGRESSION_SUFFIX if section.metric.regression else ""
        for figure in _figures_of(section, summary.manifest):
            files = dict.fromkeys(_FORMATS, b"")
            figure.draw(files)
            yield Plot(figure.stem + suffix, figure.title, files)
