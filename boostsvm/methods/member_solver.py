"""Solves the SVMs that a method asks for: many side by side, or one on all cores."""

import math
import threading
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

import numpy as np

from boostsvm.methods.setup import TrainingSetup
from boostsvm.predictors.member import Member
from boostsvm.support.arrays import Ints, Targets, spans
from boostsvm.support.workers import Workers
from boostsvm.svm.batch import Keep, SvmBatch, pool, pool_size
from boostsvm.svm.fit import fit
from boostsvm.svm.gram import GramCache, Workload, tables_that_fit
from boostsvm.svm.kernels import Kernel
from boostsvm.views.subset import Subset


class SvmRequest(NamedTuple):
    # Positions of training rows. They are sorted, so that the copies of a row are neighbours.
    rows: Ints
    kernel: Kernel
    cost: float
    # None stands for all the features.
    subset: Subset | None


class SolvedSvm(NamedTuple):
    member: Member
    # The SVM's answer for each of the rows that the caller asked about.
    predictions: Targets


class MemberSolver:
    """SVMs on all the features share one kernel table. One on a subset needs its own."""

    def __init__(self, setup: TrainingSetup) -> None:
        self._setup = setup
        self._grams: GramCache | None = None

    def solve_one(self, request: SvmRequest) -> SolvedSvm:
        """With predictions for all the training rows."""
        setup = self._setup
        all_rows = np.arange(len(setup.problem))
        if request.subset is not None:
            return self._solve_on_subset(request, all_rows, setup.workers)
        # Each round solves on m rows and predicts all n. That costs about as much as two solves
        # on √(m·n) rows, which is what decides whether a table pays.
        rows = math.isqrt(setup.sample_size * len(all_rows))
        grams = self._shared_grams(Workload(2 * setup.settings.rounds, rows))
        with grams.open(request.kernel, setup.workers) as gram:
            svm = fit(gram, request.rows, [request.cost], setup.workers)
            outputs = gram.evaluate(svm, all_rows, setup.workers)
        return SolvedSvm(Member(svm, request.cost), outputs.predictions[0])

    def solve_many(self, requests: Sequence[SvmRequest], asked: Ints) -> Iterator[SolvedSvm]:
        """In the order of the requests, with predictions for the `asked` rows."""
        # Neighbouring requests with one kernel share its table. Those on a subset of the features
        # are grouped under None, and get a table each.
        runs = groupby(requests, lambda request: None if request.subset else request.kernel)
        for kernel, run in runs:
            if kernel is None:
                yield from self._solve_on_subsets(list(run), asked)
            else:
                yield from self._solve_on_shared_table(kernel, list(run), asked)

    def _shared_grams(self, workload: Workload) -> GramCache:
        """The first request's workload decides whether a table for all rows pays."""
        if self._grams is None:
            self._grams = GramCache(self._setup.problem, workload, self._setup.workers)
        return self._grams

    def _solve_on_shared_table(
        self, kernel: Kernel, requests: list[SvmRequest], asked: Ints
    ) -> Iterator[SolvedSvm]:
        setup = self._setup
        workers = setup.workers
        grams = self._shared_grams(Workload(setup.settings.rounds, setup.sample_size))
        with grams.open(kernel, workers) as gram:

            def solve(request: SvmRequest) -> SvmBatch:
                svm = fit(gram, request.rows, [request.cost], workers.single())
                setup.on_round(1)
                return svm

            svms = workers.map(solve, requests)
            predictions: list[Targets] = []
            # Pooled, the SVMs share the kernel values of their common support vectors.
            for part in spans(len(svms), pool_size(svms[0], len(setup.problem))):
                predictions.extend(gram.evaluate(pool(svms[part]), asked, workers).predictions)
        for request, svm, predicted in zip(requests, svms, predictions, strict=True):
            yield SolvedSvm(Member(svm, request.cost), predicted)

    def _solve_on_subsets(self, requests: list[SvmRequest], asked: Ints) -> list[SolvedSvm]:
        setup = self._setup
        workers = setup.workers
        most_rows = min(len(setup.problem), max(len(request.rows) for request in requests))
        room = threading.Semaphore(tables_that_fit(most_rows, workers))

        def solve(request: SvmRequest) -> SolvedSvm:
            with room:
                solved = self._solve_on_subset(request, asked, workers.single())
            setup.on_round(1)
            return solved

        return workers.map(solve, requests)

    def _solve_on_subset(self, request: SvmRequest, asked: Ints, workers: Workers) -> SolvedSvm:
        assert request.subset is not None
        problem = self._setup.problem
        drawn, places = np.unique(request.rows, return_inverse=True)
        # This is the problem of the drawn rows alone, each once, with only the chosen features.
        own = problem[drawn]
        own = replace(own, points=request.subset.apply(own.points))
        grams = GramCache(own, Workload(1, len(places)), workers)
        with grams.open(request.kernel, workers) as gram:
            svm = fit(gram, places, [request.cost], workers)
        support = own.points[svm.support]
        points = request.subset.apply(problem.points[asked])
        outputs = svm.evaluate(
            lambda rows: svm.kernel.between(support, points[rows]),
            len(asked),
            Keep.PREDICTIONS,
            workers,
        )
        # A member's support vectors are positions among all the training rows.
        svm = replace(svm, support=drawn[svm.support])
        return SolvedSvm(Member(svm, request.cost, views=(request.subset,)), outputs.predictions[0])
