"""The way to split a data set that the options and its rows call for."""

from boostsvm.data.dataset import Dataset
from boostsvm.data.infer.time_guess import check_rows_may_be_shuffled
from boostsvm.errors import DataError, counted, option
from boostsvm.options.settings import Protocol
from boostsvm.study.forward import ForwardFolds, LastShare
from boostsvm.study.given_splits import GivenSplits
from boostsvm.study.resampling import CrossValidation, GivenTest, Holdout, Resampling

# Fewer rows than this cannot be cross-validated at all.
_LEAST_ROWS = 4


def _random_folds(data: Dataset, folds: int, protocol: Protocol, seed: int) -> CrossValidation:
    if len(data) < max(_LEAST_ROWS, folds):
        cause = f"its {len(data)} rows are too few for {folds} folds"
        raise DataError(data.source, f"{cause}; lower {option('folds')}")
    grouping = data.grouping()
    if grouping is not None and (groups := grouping.count) < folds:
        if "folds" in protocol.given or groups < 2:
            cause = f"{grouping.how} make {counted(groups, 'group')}, too few for {folds} folds"
            remedy = f"lower {option('folds')}, or add {option('group', 'none')}"
            raise DataError(data.source, f"{cause}; {remedy}")
        folds = groups
    return CrossValidation(folds, protocol.repeats, seed, grouping)


def resampling_for(
    data: Dataset, test: Dataset | None, protocol: Protocol, seed: int
) -> Resampling:
    if test is not None:
        return GivenTest(test)
    if not isinstance(protocol.folds, int):
        return GivenSplits(protocol.folds, data)
    if data.time_order is not None:
        if protocol.holdout is not None:
            return LastShare(data, protocol.holdout)
        return ForwardFolds(data, protocol.folds, must_be_as_many="folds" in protocol.given)
    check_rows_may_be_shuffled(data)
    if protocol.holdout is not None:
        return Holdout(protocol.holdout, protocol.repeats, seed, data, data.grouping())
    return _random_folds(data, protocol.folds, protocol, seed)
