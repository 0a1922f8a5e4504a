"""The SVMs of Boost-plus: every candidate's, out of fold; then the chosen ones', on all rows."""

import threading
import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from boostsvm.methods.boost_plus.candidates import Candidate
from boostsvm.methods.boost_plus.solving import solved
from boostsvm.methods.boost_plus.view_learner import ViewLearner, Views, strata_of
from boostsvm.methods.setup import TrainingSetup
from boostsvm.predictors.member import Member
from boostsvm.support.arrays import Floats, Ints
from boostsvm.svm.batch import SvmBatch, own_pairs
from boostsvm.svm.problem import Problem
from boostsvm.svm.table import KernelTable, table_bytes
from boostsvm.views.partition import Partition
from boostsvm.views.view import viewed

Job = TypeVar("Job")
Result = TypeVar("Result")
# A job holds a kernel table, its distances and LIBSVM's cache.
_TABLES_IN_A_JOB = 2.5


def _in_parallel(
    setup: TrainingSetup, rows: int, work: Callable[[Job], Result], jobs: Sequence[Job]
) -> list[Result]:
    """As many jobs at once as the budget has tables for. They are half of training's progress."""
    room = threading.Semaphore(
        max(1, int(setup.workers.share / 2 / _TABLES_IN_A_JOB / table_bytes(rows)))
    )

    def run(job: Job) -> Result:
        with room:
            result = work(job)
        setup.on_round(setup.settings.rounds / 2 / len(jobs))
        return result

    return setup.workers.map(run, jobs)


def _by_view(candidates: Iterable[Candidate]) -> list[list[Candidate]]:
    alike: dict[str, list[Candidate]] = {}
    for candidate in candidates:
        alike.setdefault(candidate.view, []).append(candidate)
    return list(alike.values())


def _margins(svm: SvmBatch, table: KernelTable, rows: Ints, problem: Problem) -> Floats:
    """By rival and row, the decision for the row's own class; or by row, the prediction."""
    decisions = svm.oriented(svm.decisions(table.between(svm.support, rows)))[:, 0]
    if not problem.classes:
        return decisions[0]
    own = problem.targets[rows]
    rivals, pairs = own_pairs(own, problem.classes)
    return decisions[pairs, np.arange(len(rows))] * np.sign(rivals - own)


def held_out_margins(
    setup: TrainingSetup,
    view_learner: ViewLearner,
    candidates: Sequence[Candidate],
    folds: int,
    repeats: int,
) -> Floats:
    """Each candidate's margins for rows that neither its SVM nor its view has seen.

    The last axis has all the rows once for each repeat.
    """
    problem, rng, count = view_learner.problem, setup.rng(0), len(view_learner.problem)
    drawn = [problem.splitter.folds(strata_of(problem), folds, rng) for _ in range(repeats)]
    splits = [(repeat, split) for repeat, one in enumerate(drawn) for split in one]
    shape = (len(candidates), *([problem.classes - 1] if problem.classes else []), repeats * count)
    margins = np.empty(shape, np.float32 if problem.classes else float)

    def judge(job: tuple[list[Candidate], Sequence[int]]) -> None:
        alike, places = job
        parts = [splits[place][1].training for place in places]
        seen = replace(problem, points=view_learner.learn(alike[0].view, parts[0])[1])
        for candidate, part, svm, table in solved(seen, alike, parts, setup.settings):
            (repeat, (_, held_out)), own = (
                splits[places[part]],
                margins[candidates.index(candidate)],
            )
            # A row whose class the SVM never saw says nothing about it.
            counts = np.isin(problem.strata, problem.strata[parts[part]]) | (not problem.classes)
            for rows in (held_out[block] for block in svm.row_blocks(len(held_out))):
                own[..., repeat * count + rows] = _margins(svm, table, rows, problem) * counts[rows]

    every = range(len(splits))
    jobs: list[tuple[list[Candidate], Sequence[int]]] = []
    for alike in _by_view(candidates):
        is_relearned = view_learner.uses_labels(alike[0].view)
        jobs += [(alike, [place]) for place in every] if is_relearned else [(alike, every)]
    _in_parallel(setup, count, judge, sorted(jobs, key=lambda job: -len(job[1])))
    return margins


def _members(
    setup: TrainingSetup, seen: Problem, views: Views, candidates: list[Candidate]
) -> list[Member]:
    settings, rows = setup.settings, np.arange(len(seen))
    return [
        Member(svm, candidate.cost, views=views, label=candidate.label(settings))
        for candidate, _, svm, _ in solved(seen, candidates, [rows], settings)
    ]


def whole_members(
    setup: TrainingSetup, view_learner: ViewLearner, chosen: Sequence[Candidate]
) -> list[Member]:
    problem = view_learner.problem

    def refit(alike: list[Candidate]) -> list[Member]:
        views, points = view_learner.learn(alike[0].view, np.arange(len(problem)))
        return _members(setup, replace(problem, points=points), views, alike)

    by_view = _in_parallel(setup, len(problem), refit, _by_view(chosen))
    return [member for members in by_view for member in members]


def local_members(
    setup: TrainingSetup,
    problem: Problem,
    order: Ints,
    view_learner: ViewLearner,
    chosen: dict[Candidate, int],
) -> list[Member]:
    """Each candidate cuts the rows its own ways, as many as `chosen` says, which smooths borders.

    `order` sorts the rows by class, and supports are places in it. `view_learner` are a sample's.
    """
    workers, sample = setup.workers, np.arange(len(view_learner.problem))
    names = list(dict.fromkeys(candidate.view for candidate in chosen))
    learned = workers.map(lambda name: view_learner.learn(name, sample)[0], names)
    views = dict(zip(names, learned, strict=True))
    ways = [(candidate, number) for candidate, count in chosen.items() for number in range(count)]

    def cut(way: tuple[Candidate, int]) -> tuple[Partition, list[Ints]]:
        rng = setup.rng(zlib.crc32(repr(way).encode()))
        return Partition.learn(problem.points, order, setup.sample_size, rng)

    def refit(job: tuple[Candidate, Partition, int, Ints]) -> Member:
        candidate, partition, part, rows = job
        own, local = views[candidate.view], problem[order[rows]]
        seen = replace(local, points=viewed(local.points, own))
        member = _members(setup, seen, own, [candidate])[0]
        svm = replace(member.svm, support=rows[member.svm.support])
        return replace(member, svm=svm, partition=partition, part=part)

    jobs = [
        (candidate, partition, part, rows)
        for (candidate, _), (partition, parts) in zip(ways, workers.map(cut, ways), strict=True)
        for part, rows in enumerate(parts)
    ]
    return _in_parallel(setup, setup.sample_size, refit, jobs)
