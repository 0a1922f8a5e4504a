"""Run a plan as a flat list of jobs, storing each fold as it finishes."""

from collections.abc import Iterator
from contextlib import nullcontext
from copy import copy
from dataclasses import dataclass, replace

import numpy as np

from boostsvm.data.dataset import Dataset
from boostsvm.data.infer.giveaways import warn_of_giveaway
from boostsvm.data.loading import load_training, load_unseen
from boostsvm.errors import (
    BoostSVMError,
    DataError,
    UnclearScaling,
    names_an_option,
    option,
    quoted,
)
from boostsvm.model.checks import checked_recipe, warn_of_strays
from boostsvm.options.settings import REFERENCE, Protocol, Settings
from boostsvm.splitting.time_order import ranks_of
from boostsvm.study.columns import check_reference, swept_columns
from boostsvm.study.fold import Noise
from boostsvm.study.jobs import Experiment, Job, run_job
from boostsvm.study.learners import Learner, Majority, MethodLearner
from boostsvm.study.plan import Plan, Point, Source
from boostsvm.study.positive_class import check_positive
from boostsvm.study.protocols import resampling_for
from boostsvm.study.results import BASELINE, Manifest, MethodColumn, RowGroups, SetRecord
from boostsvm.study.store import MANIFEST, Store
from boostsvm.study.variants import Variant
from boostsvm.support.progress import Listener
from boostsvm.support.workers import Workers
from boostsvm.svm.table import table_bytes
from boostsvm.tuning.effort import guess_seconds
from boostsvm.version import result_key, runtime_versions

# A job holds a kernel table and its distances, and LIBSVM's cache beside them.
_TABLES_IN_A_JOB = 4

_FOR_ONE_SET = f" (an option holds for every set; {option('config')} gives each its own)"


class _WithoutNotes(Listener):
    def __init__(self, listener: Listener) -> None:
        self._listener = listener

    def warn(self, message: str) -> None:
        self._listener.warn(message)


@dataclass(frozen=True)
class _Prepared:
    """A data set that is read and checked. The names of its columns depend on all sets."""

    experiment: Experiment
    record: SetRecord
    # By variant, its learner at each point of the sweep.
    learners: dict[str, list[Learner]]


def _learner(variant: Variant, data: Dataset, plan: Plan, source: Source, point: Point) -> Learner:
    request = plan.settings_for(variant.name, source, point)
    noise = Noise(point.get("noise", plan.protocol.noise), plan.settings_for(None, source).seed)
    if noise.share and data.is_regression:
        cause = f"a regression has no labels to flip; leave out {option('noise')}"
        raise DataError(data.source, cause)
    if (method := variant.method) is not None:
        code = [*(method.identity() or [variant.token]), *variant.source]
        return MethodLearner(checked_recipe(data, method, request), code, noise)
    from boostsvm.study.baselines import estimator_learner

    return estimator_learner(variant, data, request, noise)


def _prepared(source: Source, plan: Plan, workers: Workers) -> _Prepared:
    settings = plan.settings_for(None, source)
    data = load_training(source.data, None, source.read.implied_by(settings), workers)
    learners = {
        variant.name: [_learner(variant, data, plan, source, point) for point in plan.points]
        for variant in plan.variants_for(data.is_regression)
    }
    every_learner = (one for of_variant in learners.values() for one in of_variant)
    recipes = (one.recipe for one in every_learner if isinstance(one, MethodLearner))
    warn_of_strays(data, recipes, workers.listener)
    test = None
    if source.test is not None:
        test = load_unseen(
            source.test, None, data.schema, source.read.for_test, workers, labelled=True
        )
    resampling = resampling_for(data, test, plan.protocol, settings.seed)
    for warning in resampling.warnings:
        workers.listener.warn(f"{data.source}: {warning}")
    rows = fingerprint = data.fingerprint()
    if (grouping := data.grouping()) or not data.groups_repeats:
        rows = result_key(fingerprint, grouping and grouping.codes.tolist(), data.groups_repeats)
    if data.time_order is not None:
        rows = result_key(rows, "time", ranks_of(data.time_order.times).tolist())
    own = {k: v for k, v in source.settings.given.items() if k not in plan.overrides.given}
    record = SetRecord(
        source.name,
        None,
        source.read.values(),
        data.source,
        test.source if test else None,
        (fingerprint, *([test.fingerprint()] if test else [])),
        len(data),
        data.schema.classes,
        data.features.shape[1],
        () if data.is_regression else tuple(np.bincount(data.targets).tolist()),
        data.schema.label.title if data.schema.label else None,
        source.positive or plan.protocol.positive,
        {name: Settings.options[name].spelled(value) for name, value in own.items()},
        resampling.caption,
        resampling.held_together,
        resampling.test_to_train,
        list(resampling.splits),
        giveaway=warn_of_giveaway(data, workers.listener),
        groups=RowGroups.of(data.lines, grouping.codes) if grouping and not test else None,
    )
    majority = Majority(Noise(_fixed_noise(plan.protocol), settings.seed))
    return _Prepared(Experiment(data, rows, {BASELINE: majority}, resampling), record, learners)


def _fixed_noise(protocol: Protocol) -> float:
    return 0.0 if "noise" in (protocol.vary or {}) else protocol.noise


def _sweep(protocol: Protocol) -> dict[str, list[str]]:
    rows, varied = Settings.options | Protocol.options, protocol.vary or {}
    return {name: list(map(rows[name].spelled, values)) for name, values in varied.items()}


def _columns(
    plan: Plan, points: list[dict[str, str]], sets: list[_Prepared]
) -> dict[str, MethodColumn]:
    columns: dict[str, MethodColumn] = {}
    for variant in plan.variants_for(regression=False):
        if by_set := [one.learners[variant.name] for one in sets if variant.name in one.learners]:
            identities = [tuple(one.identity for one in at) for at in zip(*by_set, strict=True)]
            title = variant.name if variant.is_named else by_set[0][0].title
            titles = {column.variant_title for column in columns.values()}
            if variant.source and title in titles:
                # Two objects of one class have the same title, but not the same MODULE:NAME.
                title = variant.name
            if title in titles:
                raise BoostSVMError(f"two methods are headed {quoted(title)}; rename your variant")
            columns |= swept_columns(variant.name, title, points, identities)
    return columns


def _finished(
    experiments: dict[str, Experiment], jobs: list[Job], workers: Workers
) -> Iterator[tuple[Job, dict[str, object] | str]]:
    """Small jobs run side by side; one that is alone, or needs the memory, gets every core."""
    small: list[Job] = []
    large: list[Job] = []

    def need(job: Job) -> int:
        return _TABLES_IN_A_JOB * table_bytes(len(experiments[job.name].data))

    for job in jobs:
        (small if workers.spreads(len(jobs), need(job)) else large).append(job)
    yield from workers.run(run_job, experiments, small, need)
    for job in large:
        yield job, run_job(experiments, job, workers)


def _guess_job_seconds(one: Experiment, job: Job) -> float:
    """A first guess, from the searches that the job still needs."""
    wanted = [
        each.search for n, each in one.searches(job.learners).items() if n not in job.searches
    ]
    rows, classes = len(one.data), len(one.data.schema.classes or ())
    return sum(guess_seconds(search, rows, classes) for search in wanted if search)


class Study:
    """A plan with its data read and checked."""

    def __init__(self, plan: Plan, workers: Workers) -> None:
        self._plan, self._workers = plan, workers
        self._experiments: dict[str, Experiment] = {}
        self._records: dict[str, SetRecord] = {}
        first = plan.variants_for(regression=False)[0].name
        shared, protocol, sets = plan.settings_for(), plan.protocol, self._read()
        check_positive([one.record for one in sets])
        outline = Manifest(
            runtime_versions(),
            shared.seed,
            shared.metric,
            protocol.folds if isinstance(protocol.folds, int) else len(sets[0].record.splits),
            protocol.repeats,
            {},
            {},
            [],
            holdout=protocol.holdout,
            noise=_fixed_noise(protocol),
            sweep=_sweep(protocol),
        )
        columns, points = _columns(plan, outline.points, sets), plan.points
        usual = REFERENCE if any(one.variant == REFERENCE for one in columns.values()) else first
        check_reference(reference := plan.spelled(protocol.reference or usual), columns)
        requests = {
            name: plan.settings_for(column.variant, None, points[column.points[0]]).values()
            for name, column in columns.items()
        }
        self._outline = replace(outline, methods=requests, columns=columns, reference=reference)
        for one in sets:
            self._add(one, columns)

    def _read(self) -> list[_Prepared]:
        sources, listener, reader = self._plan.sources, self._workers.listener, copy(self._workers)
        # A note on each of many sets would bury the results. The report has a table of them.
        reader.listener = listener if len(sources) == 1 else _WithoutNotes(listener)
        sets = []
        for source in sources:
            self._records[source.name] = record = SetRecord(source.name, None, source.read.values())
            try:
                sets.append(_prepared(source, self._plan, reader))
            except BoostSVMError as error:
                if isinstance(error, UnclearScaling) or len(sources) == 1:
                    raise
                self._records[source.name] = replace(record, error=error.message)
        causes = list(dict.fromkeys(one.error for one in self._records.values() if one.error))
        if not sets and len(causes) == 1:
            raise BoostSVMError(causes[0])
        for cause in causes:
            listener.failure(cause + _FOR_ONE_SET * names_an_option(cause))
        if not sets:
            raise BoostSVMError("none of the data sets can be used")
        if (drop := self._plan.shared_drop) and len({one.record.features for one in sets}) > 1:
            listener.warn(f"{option('drop', ','.join(map(str, drop)))} is taken from every set")
        return sets

    def _add(self, prepared: _Prepared, columns: dict[str, MethodColumn]) -> None:
        learners = prepared.experiment.learners | {
            name: prepared.learners[column.variant][column.points[0]]
            for name, column in columns.items()
            if column.variant in prepared.learners
        }
        one, record = replace(prepared.experiment, learners=learners), prepared.record
        splits = one.resampling.splits
        keys = {
            n: [one.key(split, each.identity) for split in splits] for n, each in learners.items()
        }
        self._experiments[record.name], self._records[record.name] = one, replace(record, keys=keys)

    def effective_options(self) -> set[str]:
        """The names of the options that change some column on some data set."""
        # Boost-plus has the probabilities that were asked for, though not through that option.
        names = {"metric", "noise", "probabilities"}
        for experiment in self._experiments.values():
            names.update(experiment.resampling.options)
            for learner in experiment.learners.values():
                names |= learner.effective
        return names

    def _manifest(self) -> Manifest:
        return replace(self._outline, datasets=list(self._records.values()))

    def run(self, store: Store, with_curves: bool) -> Manifest:
        """Compute what the store lacks, and return the manifest that names the plan's folds."""
        experiments, records, workers = self._experiments, self._records, self._workers
        store.put({MANIFEST: self._manifest()})
        # The largest data goes first, so that no core is left with a long job at the end.
        by_size = sorted(experiments, key=lambda name: -records[name].rows)
        jobs = [
            job
            for name in by_size
            for job in experiments[name].missing_jobs(name, store, with_curves)
        ]
        seconds = sum(_guess_job_seconds(experiments[job.name], job) for job in jobs) / workers.jobs
        learners = (each for one in experiments.values() for each in one.learners.values())
        is_full = any(each.search and each.search.search == "full" for each in learners)
        remedy = option("search", "fast") if seconds and is_full else ""
        steps = sum(records[job.name].rows for job in jobs)
        stage = workers.listener.stage("Comparing", steps, remedy, seconds)
        # A lone job reports its own progress.
        with stage if len(jobs) > 1 else nullcontext(lambda steps: None) as advance:
            for job, outcome in _finished(experiments, jobs, workers):
                if not isinstance(outcome, str):
                    store.put(outcome)
                elif records[job.name].error is None:
                    records[job.name] = replace(records[job.name], error=outcome)
                    workers.listener.failure(outcome)
                advance(records[job.name].rows)
        store.put({MANIFEST: (manifest := self._manifest())})
        return manifest
