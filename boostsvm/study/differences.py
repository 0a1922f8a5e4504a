"""One column's score minus another's on one data set, by the test that suits the protocol."""

import numpy as np

from boostsvm.metrics import ACCURACY, MSE, R2, RMSE, Metric
from boostsvm.study.mcnemar import mcnemar_test
from boostsvm.study.pooling import fold_row_values, held_out_lines, pooled_rows, pooled_tally
from boostsvm.study.results import FoldResult, SetRecord
from boostsvm.study.significance import Difference, corrected_t_test, is_significant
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


def difference(
    own: MethodResult, other: MethodResult, metric: Metric, record: SetRecord
) -> Difference | None:
    """None if either of the two lacks the metric."""
    ours = own.scores[metric.name]
    theirs = other.scores[metric.name]
    if ours.mean is None or theirs.mean is None:
        return None
    if metric == RMSE:
        # Since a - b = (a² - b²) / (a + b), this is the test of MSE in another unit.
        in_mse = difference(own, other, MSE, record)
        return in_mse and in_mse.scaled(1 / (ours.mean + theirs.mean or 1))
    untested = Difference(ours.mean - theirs.mean, None, None, None)
    if record.test_to_train is None:
        return _on_one_split(own.folds[0], other.folds[0], metric, record) or untested
    if ours.pooled or theirs.pooled:
        return untested
    differences = np.array(ours.by_fold) - np.array(theirs.by_fold)
    return corrected_t_test(differences, record.test_to_train)


def difference_from_baseline(
    own: MethodResult, baseline: MethodResult, metric: Metric, record: SetRecord
) -> Difference | None:
    """As `difference`, but a significant win in accuracy must also hold against one fixed class.

    Holding out a row or a subject can make its class the minority. With a fold for each, the
    baseline is then always wrong, and even guessing would beat it.
    """
    found = difference(own, baseline, metric, record)
    is_win = found is not None and found.mean > 0 and is_significant(found.p)
    if not is_win or metric != ACCURACY or record.test_to_train is None:
        return found
    commonest = int(np.argmax(record.class_rows))
    shares = [100 * pooled_tally([fold]).actual[commonest] / fold.test_rows for fold in own.folds]
    gains = np.array(own.scores[metric.name].by_fold) - shares
    stricter = corrected_t_test(gains, record.test_to_train)
    return found if stricter.mean > 0 and is_significant(stricter.p) else stricter
