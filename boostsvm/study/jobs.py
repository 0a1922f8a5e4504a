"""One job of a study: some learners on one split of one data set."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from boostsvm.data.dataset import Dataset
from boostsvm.errors import BoostSVMError, option
from boostsvm.study.fold import Fold, search_name
from boostsvm.study.learners import Learner
from boostsvm.study.resampling import Resampling, Split
from boostsvm.study.results import FoldResult, SearchResult
from boostsvm.study.store import Store
from boostsvm.support.workers import Workers
from boostsvm.version import result_key


class Job(NamedTuple):
    name: str
    split: Split
    learners: tuple[str, ...]
    # The stored searches that these learners can use.
    searches: dict[str, SearchResult]
    with_curves: bool


@dataclass(frozen=True)
class Experiment:
    """A data set with its learners and resampling."""

    data: Dataset
    # A hash of the rows, of how they are held together, and of their order in time.
    fingerprint: str
    learners: dict[str, Learner]
    resampling: Resampling

    def key(self, split: Split, identity: str) -> str:
        return result_key(self.fingerprint, self.resampling.identity, split, identity)

    def searches(self, names: Iterable[str]) -> dict[str, Learner]:
        """By the name of each search that those learners need, one that needs it."""
        learners = (self.learners[name] for name in names)
        return {search_name(one.search, one.noise): one for one in learners if one.search}

    def missing_jobs(self, name: str, store: Store, with_curves: bool) -> Iterator[Job]:
        for split in self.resampling.splits:
            missing = tuple(
                column
                for column, learner in self.learners.items()
                if store.get(self.key(split, learner.identity), FoldResult) is None
            )
            found = {n: store.get(self.key(split, n), SearchResult) for n in self.searches(missing)}
            if missing:
                stored = {n: one for n, one in found.items() if one}
                yield Job(name, split, missing, stored, with_curves)


def _in_sharing_order(learners: list[Learner]) -> list[Learner]:
    """Each once; by noise, and with each family together, from its longest run down."""
    families = [learner.family for learner in learners]
    different = {learner.identity: learner for learner in learners}.values()
    return sorted(different, key=lambda one: (one.noise, families.index(one.family), -one.rounds))


def run_job(
    experiments: Mapping[str, Experiment], job: Job, workers: Workers
) -> dict[str, object] | str:
    """The job's results by key, or why it failed: one data set must not stop the others."""
    one, split, searches = experiments[job.name], job.split, dict(job.searches)
    learners = _in_sharing_order([one.learners[name] for name in job.learners])
    results: dict[str, FoldResult] = {}
    try:
        training, test = one.resampling.rows(one.data, split)
        for noise, alike in groupby(learners, key=lambda learner: learner.noise):
            noisy = noise.added(training, split)
            fold = Fold(
                noisy, test, one.resampling, split, noise, workers, searches, job.with_curves
            )
            results |= {learner.identity: learner.fit(fold) for learner in alike}
    except BoostSVMError as error:
        return error.message
    except MemoryError:
        return f"{job.name}: out of memory; lower {option('memory')} or {option('jobs')}"
    return {one.key(split, name): record for name, record in {**results, **searches}.items()}
