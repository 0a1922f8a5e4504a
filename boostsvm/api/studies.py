"""Whole studies, from arguments to stored results."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

from numpy.typing import ArrayLike

from boostsvm.api.keywords import CompareKeywords, with_keywords_shown
from boostsvm.api.session import Session, library_call
from boostsvm.data.dataset import Dataset
from boostsvm.data.loading import Data, is_stored
from boostsvm.errors import BoostSVMError, counted, listed, option, with_keywords
from boostsvm.metrics import STUDY_METRICS
from boostsvm.options.declaration import known_name
from boostsvm.options.settings import STUDY_FORMATS, Protocol
from boostsvm.report.folder import metric_folder, write_folder
from boostsvm.report.ownership import claim_folder, remove_stale
from boostsvm.report.page import notebook_view
from boostsvm.report.records import result_rows
from boostsvm.report.render import render
from boostsvm.study.columns import check_reference
from boostsvm.study.config import read_config
from boostsvm.study.plan import Plan, make_plan
from boostsvm.study.positive_class import check_positive
from boostsvm.study.results import Manifest
from boostsvm.study.runner import Study
from boostsvm.study.store import Store, open_store, stored_manifest
from boostsvm.study.summarising import shown_metric, summarise
from boostsvm.study.summary import Summary
from boostsvm.study.verdict import verdict
from boostsvm.support.files import PathLike, Unwritable

# More warnings than this would bury the table.
_MOST_NAMED = 3
# A Comparison's repr names at most this many methods.
_MOST_METHODS_IN_REPR = 4
# A test file takes the place of these.
_SPLITTING = {"folds", "holdout", "repeats"}


def _remark(session: Session, summary: Summary) -> None:
    """Warnings; and for a lone data set, the options that repeat what it chose most often."""
    sets = [one for section in summary.sections for one in section.sets]
    fits = ((s.name, f) for s in sets for result in s.methods.values() for f in result.folds)
    if capped := {name: fold.scale for name, fold in fits if fold.capped}:
        session.warn_capped(f"{listed(capped)}: some SVMs", next(iter(capped.values())))
    missed = [(one.name, never) for one in sets if (never := one.never_predicted())]
    if len(missed) > _MOST_NAMED or any(len(never) > _MOST_NAMED + 1 for _, never in missed):
        session.listener.warn(
            f"on {listed(name for name, _ in missed)}, some methods never predict some class; "
            f"with {option('out')}, classes.csv has each class's recall"
        )
    else:
        for name, never in missed:
            session.warn_never_predicted(f"on {name}", never)
    for one in sets if len(sets) == 1 else ():
        for method in [m for m, result in one.methods.items() if result.folds[0].options][:1]:
            folds = one.methods[method].folds
            words, count = Counter(fold.options for fold in folds).most_common(1)[0]
            share = f" in {count} of {len(folds)} folds" * (len(folds) > 1)
            session.listener.note(f"{one.name}: tuning for {method} chose{share}: {words}")


def _write(session: Session, summary: Summary, folder: Path) -> None:
    if spared := write_folder(summary, folder):
        names = listed(sorted(spared))
        session.listener.warn(f"{folder} holds your own {names}; move those to get the report's")


def _refresh_other_metrics(manifest: Manifest, store: Store, folder: Path) -> None:
    """What `report` wrote for other metrics must not go on describing an earlier run."""
    for metric in STUDY_METRICS:
        if (own := metric_folder(folder, metric)).is_dir():
            try:
                summary = summarise(manifest, store, metric)
            except BoostSVMError:
                remove_stale(own, set())
            else:
                write_folder(summary, own)


def run_comparison(
    session: Session,
    data: Sequence[Data],
    test: Data | None,
    config: PathLike | None,
    out: PathLike | None,
) -> Summary:
    stated = Plan() if config is None else read_config(config, session.workers.memory)
    plan = make_plan(data, test, session.given, stated)
    parts = [part for source in plan.sources for part in (source.data, source.test)]
    inputs = [config, *(part for part in parts if isinstance(part, str | os.PathLike))]
    study = Study(plan, session.workers)
    asked = {
        *session.settings.given,
        *(plan.protocol.vary or ()),
        *_SPLITTING & session.given.keys(),
    }
    session.warn_no_effect(asked - study.effective_options(), "on this study")
    folder = None if out is None else claim_folder(out, inputs)
    with open_store(folder) as store:
        # Only a folder's reports show the scores round by round, and the members' diversity.
        summary = summarise(study.run(store, with_evidence=folder is not None), store)
        if folder is not None:
            _write(session, summary, folder)
            _refresh_other_metrics(summary.manifest, store, folder)
    _remark(session, summary)
    return summary


def _as_asked(manifest: Manifest, asked: Protocol) -> Manifest:
    """Another reference or positive class needs no new folds."""
    if asked.reference is not None:
        check_reference(asked.reference, manifest.columns)
        manifest = replace(manifest, reference=asked.reference)
    if asked.positive is not None:
        check_positive(records := [replace(r, positive=asked.positive) for r in manifest.datasets])
        manifest = replace(manifest, datasets=records)
    return manifest


def report_again(session: Session, folder: Path, metric: str | None) -> Summary:
    with open_store(folder, writing=False) as store:
        manifest = _as_asked(stored_manifest(store, folder), Protocol.among(session.given))
        summary = summarise(manifest, store, metric)
    shown = (section.metric for section in summary.sections)
    if metric and any(one != shown_metric(manifest, None, one.regression) for one in shown):
        folder = metric_folder(folder, metric)
        session.listener.note(f"The files for {metric} go to {folder}")
    try:
        _write(session, summary, folder)
    except Unwritable:
        session.listener.warn(f"{folder} cannot be written to, so its files stay as they are")
    for cause in summary.failures.values():
        session.listener.failure(cause)
    return summary


class Comparison:
    """The outcome of `compare`."""

    def __init__(self, summary: Summary) -> None:
        self.failures = {name: with_keywords(cause) for name, cause in summary.failures.items()}
        self._summary = replace(summary, failures=self.failures)
        # The rows of `--format csv`: one for each data set and method.
        self.results: list[dict[str, Any]] = result_rows(self._summary)
        self.verdict: str = verdict(summary)

    def render(self, format: str = "table") -> str:
        return render(self._summary, known_name("format", format, STUDY_FORMATS))

    def __repr__(self) -> str:
        sets = counted(len(self._summary.sets), "data set")
        methods = listed(self._summary.manifest.methods, _MOST_METHODS_IN_REPR)
        failed = f"; {len(self.failures)} failed" if self.failures else ""
        return f"<Comparison of {methods} on {sets}{failed}>"

    def _repr_html_(self) -> str:
        """A notebook shows this: the verdict and the terminal's tables."""
        return notebook_view(self._summary)


@with_keywords_shown
def compare(
    data: Data = (),
    y: ArrayLike | None = None,
    *,
    test: PathLike | Dataset | None = None,
    config: PathLike | None = None,
    out: PathLike | None = None,
    **options: Unpack[CompareKeywords],
) -> Comparison:
    """Compare methods on one data set, a list of them, a dict of them by name, or a config.

    `methods` may hold Methods and scikit-learn estimators, or be a dict of those and of variants.
    """
    with library_call(options, CompareKeywords) as session:
        if isinstance(data, Mapping):
            sets = [replace(session.training(one), name=name) for name, one in data.items()]
        elif y is None and isinstance(data, list | tuple) and all(map(is_stored, data)):
            sets = [session.training(one) if isinstance(one, Dataset) else one for one in data]
        else:
            sets = [session.training(data, y)]
        return Comparison(run_comparison(session, sets, test, config, out))
