"""Runs a method's rounds: takes its members, solves them, and records how their vote does.

This is the other side of `Training` and `Svm`, and the only file that uses their private parts.
"""

from collections.abc import Callable, Generator, Iterable, Iterator, Sized
from dataclasses import replace
from numbers import Real
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from boostsvm.errors import BoostSVMError, option
from boostsvm.methods.member_solver import SolvedSvm
from boostsvm.methods.setup import TrainingResult, TrainingSetup
from boostsvm.methods.training import Svm, Training
from boostsvm.predictors.ballots import Ballots, mean_error
from boostsvm.predictors.history import History, Round
from boostsvm.predictors.member import Member
from boostsvm.predictors.vote import Vote
from boostsvm.support import limits
from boostsvm.support.arrays import Floats, Ints, Targets

# Each SVM with its weight in the vote. A weight of 0 throws it away, though its round counts.
Members: TypeAlias = Iterable[tuple[Svm, float]]

# Errors that are only reported are measured on at most this many rows. On large data, predicting
# all the rows would take longer than training on small samples.
_MOST_MEASURED_ROWS = 4000
# So many SVMs are solved side by side before their vote is counted.
_BATCH = 100
# With --target-error, a smaller batch wastes less on members past the one that reaches it.
_BATCH_WITH_TARGET = 8


class _Proposal(NamedTuple):
    """What a method gave in one round."""

    svm: Svm
    weight: float
    # D as the round left it, if the method had read the SVM's answers.
    row_weights: Floats | None


def _checked(item: Any, training: Training) -> _Proposal:
    is_pair = isinstance(item, tuple | list) and len(item) == 2
    if not (is_pair and isinstance(item[0], Svm) and item[0]._training is training):
        raise TypeError(
            f"members() must give pairs of training.fit(...) and a weight, not {item!r}"
        )
    svm, weight = item
    if not (isinstance(weight, Real) and 0 <= float(weight) <= limits.MAGNITUDE):
        raise ValueError(f"a member's weight must be a finite number from 0, not {weight!r}")
    return _Proposal(svm, float(weight), training._weights.copy() if svm._solved else None)


class _Rounds:
    """The method's proposals, up to --rounds. Afterwards, it knows why they ended early."""

    def __init__(self, members: Members, training: Training) -> None:
        if not isinstance(members, Iterable):
            raise TypeError(f"members() must yield its SVMs, but it returned {members!r}")
        self._members = members
        self._training = training
        self.stopped = "the method gave no more members"

    def __iter__(self) -> Iterator[_Proposal]:
        training = self._training
        setup = training._setup
        # The weights of a whole list may depend on one another, so it is never cut. Reading
        # `training.rounds` keeps a sweep from cutting it either.
        if isinstance(self._members, Sized) and len(self._members) > training.rounds:
            cause = f"the method gave {len(self._members)} members"
            raise BoostSVMError(f"{cause}; raise {option('rounds')}, or give training.rounds")
        members = iter(self._members)
        for number in range(1, setup.settings.rounds + 1):
            try:
                item = next(members)
            except StopIteration as ending:
                self.stopped = str(ending.value or self.stopped)
                return
            training.rng = setup.rng(number + 1)
            yield _checked(item, training)


def _batches(proposals: Iterable[_Proposal], size: int) -> Generator[list[_Proposal], None, None]:
    """A batch also ends at an SVM that is solved already, as nothing is gained by waiting."""
    batch: list[_Proposal] = []
    for proposal in proposals:
        batch.append(proposal)
        if proposal.svm._solved or len(batch) == size:
            yield batch
            batch = []
    if batch:
        yield batch


def _measured_rows(training: Training) -> Ints:
    setup = training._setup
    rows = len(training)
    needs_all = training._has_seen_labels or setup.settings.target_error is not None
    if needs_all or rows <= _MOST_MEASURED_ROWS:
        return np.arange(rows)
    return np.sort(setup.rng(0).choice(rows, _MOST_MEASURED_ROWS, replace=False))


class _Record:
    """The members so far, and how they vote on the measured rows."""

    def __init__(self, training: Training) -> None:
        self._training = training
        self._setup = training._setup
        self._classes = self._setup.problem.classes
        self._measured = _measured_rows(training)
        self._truth = self._setup.problem.targets[self._measured]
        self._ballots = Ballots(self._classes, len(self._measured))
        self._out_of_bag_ballots = Ballots(self._classes, len(self._measured))
        self._out_of_bag_rows: list[NDArray[Any]] = []
        self._members: list[Member] = []
        self._rounds: list[Round] = []
        self._final_weights: Floats | None = None

    def add_batch(self, batch: list[_Proposal]) -> str | None:
        """Solve and count the batch's SVMs. If training is to end, return the reason."""
        known = [proposal.svm._solved for proposal in batch]
        requests = [proposal.svm._request for proposal in batch if not proposal.svm._solved]
        fresh = self._training._solver.solve_many(requests, self._measured)
        for proposal, solved in zip(batch, known, strict=True):
            if solved is None:
                self._add(proposal, next(fresh))
            else:
                self._add(proposal, SolvedSvm(solved.member, solved.predictions[self._measured]))
                self._setup.on_round(1)
            vote_error = self._rounds[-1].ensemble_error
            if stopped := self._setup.stop_after(len(self._rounds), vote_error):
                return stopped
        return None

    def _add(self, proposal: _Proposal, solved: SolvedSvm) -> None:
        member, predictions = solved
        if proposal.weight:
            self._members.append(replace(member, weight=proposal.weight))
            self._ballots.add(predictions, proposal.weight)
            self._final_weights = proposal.row_weights
            if not self._training._has_seen_labels:
                self._add_out_of_bag(proposal, predictions)
        error = proposal.svm._last_error
        if error is None:
            error = mean_error(predictions, self._truth, self._classes)
        vote_error = self._ballots.error(self._truth)
        # An SVM that is thrown away has no β.
        beta = proposal.weight or None
        self._rounds.append(Round(error, beta, len(member.svm.support), vote_error))

    def _add_out_of_bag(self, proposal: _Proposal, predictions: Targets) -> None:
        """The member votes a second time, on only those rows that it has not seen."""
        problem = self._setup.problem
        is_out = problem.splitter.unseen_by(proposal.svm._request.rows, len(problem))
        weights = np.where(is_out[self._measured], proposal.weight, 0.0)
        self._out_of_bag_ballots.add(predictions, weights)
        if self._setup.settings.probabilities:
            self._out_of_bag_rows.append(np.packbits(is_out))

    def _out_of_bag_score(self) -> float | None:
        error = self._out_of_bag_ballots.error(self._truth)
        if error is None or self._training._has_seen_labels:
            return None
        return 100 * (1 - error) if self._classes else error

    def result(self, stopped: str) -> TrainingResult:
        training = self._training
        members = self._members
        # Members that were chosen by the labels have seen even the rows that they did not draw.
        has_out_of_bag = self._out_of_bag_rows and not training._has_seen_labels
        out_of_bag = self._out_of_bag_rows if has_out_of_bag else None
        if not members:
            members = [training._solver.solve_one(training.fit()._request).member]
            stopped = "no member was kept, so the model is the plain SVM"
        measured = len(self._measured) if len(self._measured) < len(training) else None
        history = History(stopped, tuple(self._rounds), self._out_of_bag_score(), measured)
        vote = Vote(self._setup.problem.points, tuple(members), history).compacted()
        final_weights = self._final_weights
        starting_weights = self._setup.starting_weights()
        if final_weights is not None and np.array_equal(final_weights, starting_weights):
            # Weights that never changed say nothing of which rows are hard.
            final_weights = None
        return TrainingResult(
            vote,
            final_weights,
            out_of_bag,
            depends_on_rounds=training._has_seen_rounds,
            has_drawn=training._has_drawn,
            has_read_weights=training._has_seen_weights,
        )


def train_vote(members_of: Callable[[Training], Members], setup: TrainingSetup) -> TrainingResult:
    training = Training(setup)
    rounds = _Rounds(members_of(training), training)
    size = _BATCH if setup.settings.target_error is None else _BATCH_WITH_TARGET
    record = None
    for batch in _batches(rounds, size):
        # The first batch shows whether the method judges its members on all the rows.
        record = record or _Record(training)
        if stopped := record.add_batch(batch):
            return record.result(stopped)
    if record is None:
        raise ValueError("members() gave no member")
    return record.result(rounds.stopped)
