"""One column's score minus another's on one data set, by the test that suits the protocol."""

import numpy as np

from boostsvm.metrics import ACCURACY, MSE, R2, RMSE, Metric
from boostsvm.study.mcnemar import mcnemar_test
from boostsvm.study.pooling import fold_row_values, held_out_lines, pooled_rows, pooled_tally
from boostsvm.study.results import FoldResult, SetRecord
from boostsvm.study.scores import Scorer
from boostsvm.study.significance import (
    Difference,
    corrected_t_test,
    is_significant,
    more_cautious,
    t_test,
)
from boostsvm.study.summary import MethodResult
from boostsvm.support.arrays import Floats, Ints


def _test_groups(fold: FoldResult, record: SetRecord) -> Ints:
    """The group of each test row, numbered from 0. A row that has none is its own."""
    lines = held_out_lines([fold])
    if record.groups is None or lines is None:
        return np.arange(fold.test_rows)
    return np.unique(record.groups.codes_at(lines)[0], return_inverse=True)[1]


def _grouped_mcnemar_test(gains: Floats, groups: Ints) -> Difference:
    """McNemar's test, where each row's gain is 1, 0 or -1.

    Rows of a group tend to be won or lost together. So, as in Durkalski's test, the counts are
    divided by the factor by which that raises the variance. Without groups the factor is 1.
    """
    wins = int((gains > 0).sum())
    losses = int((gains < 0).sum())
    group_gains = np.bincount(groups, gains)
    design_effect = max(1.0, float(group_gains @ group_gains) / max(1, wins + losses))
    return mcnemar_test(wins / design_effect, losses / design_effect, len(gains) / design_effect)


def _grouped_t_test(differences: Floats, groups: Ints) -> Difference:
    """The t-test of the rows' mean, with a term for each group. Without groups it is the usual."""
    mean = differences.mean()
    group_sums = np.bincount(groups, differences - mean)
    terms = mean + group_sums * len(group_sums) / len(differences)
    return corrected_t_test(terms, test_to_train=0)


def _on_one_split(
    own: FoldResult, other: FoldResult, metric: Metric, record: SetRecord
) -> Difference | None:
    """By a test that pairs the test rows, if the metric has one."""
    if metric == R2:
        rows = pooled_rows([own], with_scores=False)
        in_mse = _on_one_split(own, other, MSE, record)
        return in_mse.scaled(-1 / float(rows.truth.var())) if rows and in_mse else None
    ours = fold_row_values(metric, own)
    theirs = fold_row_values(metric, other)
    if ours is None or theirs is None:
        return None
    groups = _test_groups(own, record)
    if metric == ACCURACY:
        return _grouped_mcnemar_test(np.sign(ours - theirs), groups)
    return _grouped_t_test(ours - theirs, groups)


def _over_splits(by_split: Floats, by_row: Floats | None, scorer: Scorer) -> Difference:
    """The corrected t-test of the splits' differences, which the test rows must bear out.

    A few splits can agree by luck, as when each is won by one row. Their spread is then near 0,
    and the least lead would be significant. `by_row` is each row's influence on the difference.
    """
    assert scorer.record.test_to_train is not None
    of_splits = corrected_t_test(by_split, scorer.record.test_to_train)
    sample = scorer.sample
    if sample is None or by_row is None or not np.ptp(by_row):
        return of_splits
    error = sample.standard_error(by_row)
    if not error:
        return of_splits
    return more_cautious(of_splits, t_test(of_splits.mean, error, sample.effective_groups - 1))


def difference(
    own: MethodResult, other: MethodResult, metric: Metric, scorer: Scorer
) -> Difference | None:
    """None if either of the two lacks the metric."""
    ours = own.scores[metric.name]
    theirs = other.scores[metric.name]
    if ours.mean is None or theirs.mean is None:
        return None
    if metric == RMSE:
        # Since a - b = (a² - b²) / (a + b), this is the test of MSE in another unit.
        in_mse = difference(own, other, MSE, scorer)
        return None if in_mse is None else in_mse.scaled(1 / (ours.mean + theirs.mean or 1))
    untested = Difference(ours.mean - theirs.mean, None, None, None)
    if scorer.record.test_to_train is None:
        return _on_one_split(own.folds[0], other.folds[0], metric, scorer.record) or untested
    if ours.pooled or theirs.pooled:
        return untested
    our_rows = scorer.influences(metric, own.folds)
    their_rows = scorer.influences(metric, other.folds)
    by_row = None if our_rows is None or their_rows is None else our_rows - their_rows
    return _over_splits(np.array(ours.by_fold) - np.array(theirs.by_fold), by_row, scorer)


def _over_commonest_class(own: MethodResult, scorer: Scorer) -> Difference:
    """The column's accuracy minus that of always predicting the whole file's commonest class."""
    commonest = int(np.argmax(scorer.record.class_rows))
    shares = [100 * pooled_tally([fold]).actual[commonest] / fold.test_rows for fold in own.folds]
    by_row = None
    if rows := pooled_rows(own.folds, with_scores=False):
        by_row = 100.0 * (rows.truth == rows.outcome) - 100.0 * (rows.truth == commonest)
    return _over_splits(np.array(own.scores[ACCURACY.name].by_fold) - shares, by_row, scorer)


def _is_significant_gain(found: Difference | None) -> bool:
    return found is not None and found.mean > 0 and is_significant(found.p)


def difference_from_baseline(
    own: MethodResult, baseline: MethodResult, metric: Metric, scorer: Scorer
) -> Difference | None:
    """As `difference`, but a significant win in accuracy must also hold against one fixed class.

    Holding out a row or a subject can make its class the minority. With a fold for each, the
    baseline is then always wrong, and even guessing would beat it.
    """
    found = difference(own, baseline, metric, scorer)
    if metric != ACCURACY or len(own.folds) == 1 or not _is_significant_gain(found):
        return found
    stricter = _over_commonest_class(own, scorer)
    return found if _is_significant_gain(stricter) else stricter
