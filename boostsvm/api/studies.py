"""Whole studies, from arguments to stored results."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

from numpy.typing import ArrayLike

from boostsvm.api.keywords import CompareKeywords, with_keywords_shown
from boostsvm.api.remarks import remark_on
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

# A Comparison's repr names at most this many methods.
_MOST_METHODS_IN_REPR = 4
# A test file takes the place of these options, so they can be without effect.
_SPLITTING_OPTIONS = {"folds", "holdout", "repeats"}


def _write(session: Session, summary: Summary, folder: Path) -> None:
    if spared := write_folder(summary, folder):
        names = listed(sorted(spared))
        session.listener.warn(f"{folder} holds your own {names}; move those to get the report's")


def _refresh_other_metrics(manifest: Manifest, store: Store, folder: Path) -> None:
    """What `report` wrote for other metrics must describe the same study as the main folder."""
    for metric in STUDY_METRICS:
        subfolder = metric_folder(folder, metric)
        if not subfolder.is_dir():
            continue
        try:
            summary = summarise(manifest, store, metric)
        except BoostSVMError:
            # The study now lacks that metric.
            remove_stale(subfolder, set())
        else:
            write_folder(summary, subfolder)


def _data_paths(plan: Plan) -> list[PathLike]:
    all_data = [data for source in plan.sources for data in (source.data, source.test)]
    return [data for data in all_data if isinstance(data, str | os.PathLike)]


def run_comparison(
    session: Session,
    data: Sequence[Data],
    test: Data | None,
    config: PathLike | None,
    out: PathLike | None,
) -> Summary:
    """Plan the study, compute the folds that `out` lacks, and write its reports there."""
    stated = Plan() if config is None else read_config(config, session.workers.memory)
    plan = make_plan(data, test, session.given, stated)
    if plan.protocol.importance and out is None:
        remedy = f"add {option('out')}"
        raise BoostSVMError(f"{option('importance')} writes to the study's folder; {remedy}")
    study = Study(plan, session.workers)
    asked = {*session.settings.given, *(plan.protocol.vary or ())}
    asked |= _SPLITTING_OPTIONS & session.given.keys()
    session.warn_no_effect(asked - study.effective_options(), "on this study")
    folder = None if out is None else claim_folder(out, [config, *_data_paths(plan)])
    with open_store(folder) as store:
        # Only a folder's reports show the scores round by round, and the members' diversity.
        summary = summarise(study.run(store, with_evidence=folder is not None), store)
        if folder is not None:
            _write(session, summary, folder)
            _refresh_other_metrics(summary.manifest, store, folder)
    remark_on(summary, session)
    return summary


def _as_asked(manifest: Manifest, asked: Protocol) -> Manifest:
    """Another reference or positive class needs no new folds."""
    if asked.reference is not None:
        check_reference(asked.reference, manifest.columns)
        manifest = replace(manifest, reference=asked.reference)
    if asked.positive is not None:
        records = [replace(record, positive=asked.positive) for record in manifest.datasets]
        check_positive(records)
        manifest = replace(manifest, datasets=records)
    return manifest


def report_again(session: Session, folder: Path, metric: str | None) -> Summary:
    """Write a stored study's reports anew. Those for another metric go to a subfolder."""
    with open_store(folder, writing=False) as store:
        manifest = _as_asked(stored_manifest(store, folder), Protocol.among(session.given))
        summary = summarise(manifest, store, metric)
        shown = [section.metric for section in summary.sections]
        usual = [shown_metric(manifest, None, one.regression) for one in shown]
        target = folder
        if metric and shown != usual:
            target = metric_folder(folder, metric)
            session.listener.note(f"The files for {metric} go to {target}")
        try:
            _write(session, summary, target)
            if target == folder:
                _refresh_other_metrics(manifest, store, folder)
        except Unwritable:
            session.listener.warn(f"{target} cannot be written to, so its files stay as they are")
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
