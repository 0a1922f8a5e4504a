"""One job of a study: some learners on one split of one data set."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from boostsvm.data.dataset import Dataset
from boostsvm.errors import BoostSVMError, option
from boostsvm.options.settings import Settings
from boostsvm.study.fold import Fold, search_name
from boostsvm.study.importance import ImportanceRequest
from boostsvm.study.learners import Learner
from boostsvm.study.resampling import Resampling, Split
from boostsvm.study.results import BASELINE, FoldResult, SearchResult
from boostsvm.study.store import Store
from boostsvm.support.workers import Workers
from boostsvm.version import result_key


class Job(NamedTuple):
    set_name: str
    split: Split
    # The columns that the store lacks on this split.
    columns: tuple[str, ...]
    # The stored searches that these columns can use, by `search_name`.
    searches: dict[str, SearchResult]
    # As in `Fold`.
    with_evidence: bool


class JobOutcome(NamedTuple):
    # The results of its learners and searches, by their keys in the store.
    records: dict[str, FoldResult | SearchResult]
    # Why the job failed, if it did. It is not raised, as one data set must not stop the others.
    failure: str | None = None


@dataclass(frozen=True)
class Experiment:
    """A data set with its learners and resampling."""

    data: Dataset
    # A hash of the rows, of how they are held together, and of their order in time.
    fingerprint: str
    # By the name of the column.
    learners: dict[str, Learner]
    resampling: Resampling
    importance: ImportanceRequest | None = None

    def key(self, split: Split, identity: str) -> str:
        """Where the store keeps the result of a learner or a search on that split."""
        return result_key(self.fingerprint, self.resampling.identity, split, identity)

    def searches(self, columns: Iterable[str]) -> dict[str, Settings]:
        """The searches that those columns need, by `search_name`."""
        learners = (self.learners[column] for column in columns)
        return {
            search_name(learner.search, learner.handicap): learner.search
            for learner in learners
            if learner.search
        }

    def _is_stored(self, column: str, split: Split, store: Store) -> bool:
        result = store.get(self.key(split, self.learners[column].identity), FoldResult)
        if result is None:
            return False
        return self.importance is None or column == BASELINE or self.importance.is_met_by(result)

    def missing_jobs(self, set_name: str, store: Store, with_evidence: bool) -> Iterator[Job]:
        """A job for each split on which the store lacks some column."""
        for split in self.resampling.splits:
            missing = tuple(
                column for column in self.learners if not self._is_stored(column, split, store)
            )
            if not missing:
                continue
            stored_searches = {}
            for name in self.searches(missing):
                if found := store.get(self.key(split, name), SearchResult):
                    stored_searches[name] = found
            yield Job(set_name, split, missing, stored_searches, with_evidence)


def _in_sharing_order(learners: list[Learner]) -> list[Learner]:
    """The distinct learners, in the order in which they share the most work.

    Those with one handicap come together, as they train on the same rows. So do those of one
    family, with the most rounds first, as the others' models are cut from that one.
    """
    families = [learner.family for learner in learners]

    def place(learner: Learner) -> tuple[object, ...]:
        return learner.handicap, families.index(learner.family), -learner.rounds

    distinct = {learner.identity: learner for learner in learners}
    return sorted(distinct.values(), key=place)


def _results(
    experiment: Experiment, job: Job, workers: Workers
) -> dict[str, FoldResult | SearchResult]:
    """By the identity of each learner, and by the name of each search."""
    learners = _in_sharing_order([experiment.learners[column] for column in job.columns])
    training, test = experiment.resampling.rows(experiment.data, job.split)
    searches = dict(job.searches)
    fold_results = {}
    for handicap, its_learners in groupby(learners, key=lambda learner: learner.handicap):
        fold = Fold(
            training=handicap.applied(training, job.split),
            test=test,
            resampling=experiment.resampling,
            split=job.split,
            handicap=handicap,
            workers=workers,
            searches=searches,
            with_evidence=job.with_evidence,
            importance=experiment.importance,
        )
        for learner in its_learners:
            fold_results[learner.identity] = learner.fit(fold)
    return {**fold_results, **searches}


def run_job(experiments: Mapping[str, Experiment], job: Job, workers: Workers) -> JobOutcome:
    experiment = experiments[job.set_name]
    try:
        results = _results(experiment, job, workers)
    except BoostSVMError as error:
        return JobOutcome({}, error.message)
    except MemoryError:
        remedy = f"lower {option('memory')} or {option('jobs')}"
        return JobOutcome({}, f"{job.set_name}: out of memory; {remedy}")
    return JobOutcome({experiment.key(job.split, name): one for name, one in results.items()})
