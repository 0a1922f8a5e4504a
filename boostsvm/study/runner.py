"""Run a plan as a flat list of jobs, storing each fold as it finishes."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace

from boostsvm.errors import BoostSVMError, option, quoted
from boostsvm.options.settings import REFERENCE, Protocol, variable_options
from boostsvm.study.columns import check_reference, swept_columns
from boostsvm.study.jobs import Experiment, Job, JobOutcome, run_job
from boostsvm.study.plan import Plan
from boostsvm.study.positive_class import check_positive
from boostsvm.study.preparation import PreparedSet, fixed_noise, prepare_sets
from boostsvm.study.results import Manifest, MethodColumn, SetRecord
from boostsvm.study.store import MANIFEST, Store
from boostsvm.support.workers import Workers
from boostsvm.svm.table import table_bytes
from boostsvm.tuning.effort import guess_seconds
from boostsvm.version import runtime_versions

# A job takes the memory of about this many kernel tables: its own, the distances that it is made
# from, and LIBSVM's cache.
_TABLES_IN_A_JOB = 4
# These options are never warned of as having no effect. The first three act on the study and not on
# a learner. Boost-plus has the probabilities that were asked for, though not through that option.
_ALWAYS_EFFECTIVE = ("metric", "noise", "train_size", "probabilities")


def _sweep_as_text(protocol: Protocol) -> dict[str, list[str]]:
    options = variable_options()
    varied = protocol.vary or {}
    return {name: list(map(options[name].spelled, values)) for name, values in varied.items()}


def _columns(
    plan: Plan, points: list[dict[str, str]], sets: list[PreparedSet]
) -> dict[str, MethodColumn]:
    """The study's columns by name: each variant's, at the points of the sweep that change it."""
    columns: dict[str, MethodColumn] = {}
    for variant in plan.all_variants():
        # A variant that needs classes has no learners on a regression.
        learners_by_set = [
            prepared.learners[variant.name]
            for prepared in sets
            if variant.name in prepared.learners
        ]
        if not learners_by_set:
            continue
        title = variant.name if variant.is_named else learners_by_set[0][0].title
        titles = {column.variant_title for column in columns.values()}
        if variant.code_hashes and title in titles:
            # Two objects of one class have the same title, but not the same MODULE:NAME.
            title = variant.name
        if title in titles:
            raise BoostSVMError(f"two methods are headed {quoted(title)}; rename your variant")
        # Two points share a column only if they give the same models on every set.
        identities = [
            tuple(learner.identity for learner in at_point)
            for at_point in zip(*learners_by_set, strict=True)
        ]
        columns |= swept_columns(variant.name, title, points, identities)
    return columns


def _reference(plan: Plan, columns: dict[str, MethodColumn]) -> str:
    """The one that was asked for; or else the plain SVM if it runs, or else the first method."""
    has_plain_svm = any(column.variant == REFERENCE for column in columns.values())
    default = REFERENCE if has_plain_svm else plan.all_variants()[0].name
    reference = plan.spelled(plan.protocol.reference or default)
    check_reference(reference, columns)
    return reference


def _manifest_without_sets(plan: Plan, sets: list[PreparedSet]) -> Manifest:
    protocol = plan.protocol
    shared_settings = plan.settings_for()
    manifest = Manifest(
        versions=runtime_versions(),
        seed=shared_settings.seed,
        metric=shared_settings.metric,
        folds=protocol.folds if isinstance(protocol.folds, int) else len(sets[0].record.splits),
        repeats=protocol.repeats,
        methods={},
        columns={},
        datasets=[],
        holdout=protocol.holdout,
        noise=fixed_noise(protocol),
        sweep=_sweep_as_text(protocol),
    )
    columns = _columns(plan, manifest.points, sets)
    points = plan.points
    requests = {
        name: plan.settings_for(column.variant, None, points[column.points[0]]).values()
        for name, column in columns.items()
    }
    return replace(manifest, methods=requests, columns=columns, reference=_reference(plan, columns))


def _with_columns(prepared: PreparedSet, columns: dict[str, MethodColumn]) -> Experiment:
    """The set's experiment, with a learner for each column that suits the set."""
    learners = dict(prepared.experiment.learners)
    for name, column in columns.items():
        if column.variant in prepared.learners:
            learners[name] = prepared.learners[column.variant][column.points[0]]
    return replace(prepared.experiment, learners=learners)


def _result_keys(experiment: Experiment) -> dict[str, list[str]]:
    splits = experiment.resampling.splits
    return {
        column: [experiment.key(split, learner.identity) for split in splits]
        for column, learner in experiment.learners.items()
    }


def _run_jobs(
    experiments: dict[str, Experiment], jobs: list[Job], workers: Workers
) -> Iterator[tuple[Job, JobOutcome]]:
    """Small jobs run side by side. One that is alone, or needs the memory, gets every core."""

    def bytes_needed(job: Job) -> int:
        return _TABLES_IN_A_JOB * table_bytes(len(experiments[job.set_name].data))

    side_by_side = []
    one_at_a_time = []
    for job in jobs:
        if workers.spreads(len(jobs), bytes_needed(job)):
            side_by_side.append(job)
        else:
            one_at_a_time.append(job)
    yield from workers.run(run_job, experiments, side_by_side, bytes_needed)
    for job in one_at_a_time:
        yield job, run_job(experiments, job, workers)


def _guess_job_seconds(experiment: Experiment, job: Job) -> float:
    """A first guess, from the searches that the job still needs."""
    rows = len(experiment.data)
    classes = len(experiment.data.schema.classes or ())
    searches = experiment.searches(job.columns)
    missing = (search for name, search in searches.items() if name not in job.searches)
    return sum((guess_seconds(search, rows, classes) for search in missing), 0.0)


class Study:
    """A plan with its data read and checked."""

    def __init__(self, plan: Plan, workers: Workers) -> None:
        self._workers = workers
        sets, errors = prepare_sets(plan, workers)
        check_positive([prepared.record for prepared in sets])
        self._outline = _manifest_without_sets(plan, sets)
        # Every set has a record, in the plan's order. Only one that was read has an experiment.
        self._records = {
            source.name: SetRecord(source.name, errors.get(source.name), source.read.values())
            for source in plan.sources
        }
        self._experiments: dict[str, Experiment] = {}
        for prepared in sets:
            name = prepared.record.name
            experiment = _with_columns(prepared, self._outline.columns)
            self._experiments[name] = experiment
            self._records[name] = replace(prepared.record, keys=_result_keys(experiment))

    def effective_options(self) -> set[str]:
        """The names of the options that change some column on some data set."""
        names = set(_ALWAYS_EFFECTIVE)
        for experiment in self._experiments.values():
            names.update(experiment.resampling.options)
            for learner in experiment.learners.values():
                names |= learner.effective
        return names

    def _manifest(self) -> Manifest:
        return replace(self._outline, datasets=list(self._records.values()))

    def _missing_jobs(self, store: Store, with_evidence: bool) -> list[Job]:
        """The largest data goes first, so that no core is left with a long job at the end."""
        by_size = sorted(self._experiments, key=lambda name: -self._records[name].rows)
        return [
            job
            for name in by_size
            for job in self._experiments[name].missing_jobs(name, store, with_evidence)
        ]

    def _progress_steps(self, job: Job) -> int:
        """A job counts for as many steps as its data set has rows."""
        return self._records[job.set_name].rows

    def _progress(self, jobs: list[Job]) -> AbstractContextManager[Callable[[float], None]]:
        """The stage that shows the jobs' progress. A lone job shows its own."""
        if len(jobs) <= 1:
            return nullcontext(lambda steps: None)
        guesses = (_guess_job_seconds(self._experiments[job.set_name], job) for job in jobs)
        seconds = sum(guesses) / self._workers.jobs
        has_full_search = any(
            learner.search is not None and learner.search.search == "full"
            for experiment in self._experiments.values()
            for learner in experiment.learners.values()
        )
        remedy = option("search", "fast") if seconds and has_full_search else ""
        steps = sum(map(self._progress_steps, jobs))
        return self._workers.listener.stage("Comparing", steps, remedy, seconds)

    def _record_failure(self, set_name: str, cause: str) -> None:
        """Only a set's first failure is reported, as its other folds tend to fail alike."""
        if self._records[set_name].error is None:
            self._records[set_name] = replace(self._records[set_name], error=cause)
            self._workers.listener.failure(cause)

    def run(self, store: Store, with_evidence: bool) -> Manifest:
        """Compute what the store lacks, and return the manifest that names the plan's folds."""
        # The manifest is stored first, so that `report` can open a study that was cut short.
        store.put({MANIFEST: self._manifest()})
        jobs = self._missing_jobs(store, with_evidence)
        with self._progress(jobs) as advance:
            for job, outcome in _run_jobs(self._experiments, jobs, self._workers):
                if outcome.failure is None:
                    store.put(outcome.records)
                else:
                    self._record_failure(job.set_name, outcome.failure)
                advance(self._progress_steps(job))
        # Now it also has the errors of the sets that failed.
        manifest = self._manifest()
        store.put({MANIFEST: manifest})
        return manifest
