"""The Splitter on rows in time order."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import KFold, TimeSeriesSplit

from boostsvm.splitting.splitter import Splitter

RNG = np.random.default_rng(0)
TIMES_AND_GROUPS = st.lists(st.tuples(st.integers(0, 12), st.integers(0, 30)), min_size=2)


def forward_splits(splitter, count, learnable_at=-1):
    cuts = [*splitter.forward_cuts(count, learnable_at), np.inf]
    return [splitter.forward_split(*cuts[fold : fold + 2]) for fold in range(len(cuts) - 1)]


def as_lists(splits):
    return [(training.tolist(), test.tolist()) for training, test in splits]


def test_distinct_times_give_the_splits_of_scikit_learn():
    splitter = Splitter(times=np.arange(60.0))
    strata = np.arange(60) % 2
    assert as_lists(forward_splits(splitter, 5)) == as_lists(TimeSeriesSplit(5).split(strata))
    assert as_lists(splitter.folds(strata, 4, RNG)) == as_lists(KFold(4).split(strata))
    assert as_lists(splitter.tuning_folds(strata, [0, 1], 4, 0)) == as_lists(KFold(4).split(strata))


@given(TIMES_AND_GROUPS, st.integers(2, 6), st.integers(0, 6))
def test_every_test_row_is_later_than_its_training_rows_and_of_another_group(rows, count, wait):
    times, groups = np.array(rows).T
    learnable = times.min() + wait
    splits = forward_splits(Splitter(groups, times.astype(float)), count, learnable)
    for training, test in splits:
        assert times[training].max() < times[test].min()
        assert times[test].min() > learnable
        assert not np.ptp(groups) or not set(groups[training]) & set(groups[test])
    tested = [row for _, test in splits for row in test]
    assert len(tested) == len(set(tested))


@given(st.lists(st.integers(0, 12), min_size=2).filter(np.ptp), st.integers(2, 6))
def test_inner_folds_are_whole_blocks_of_time(times, count):
    times = np.array(times, dtype=float)
    folds = Splitter(times=times).folds(np.zeros(len(times), dtype=int), count, RNG)
    assert len(folds) == min(count, len(set(times)))
    assert sorted(np.concatenate(folds.tests)) == list(range(len(times)))
    for earlier, later in zip(folds.tests, folds.tests[1:], strict=False):
        assert times[earlier].max() < times[later].min()


def test_a_member_has_seen_every_block_that_it_drew_from():
    unseen = Splitter(times=np.arange(50.0)).unseen_by(np.array([3, 25, 26, 49]), 50)
    assert np.flatnonzero(unseen).tolist() == [*range(10, 20), *range(30, 40)]
