"""Which held-out rows are not independent, so that intervals and tests count them as one."""

import math
from copy import copy

import numpy as np

from boostsvm.data.dataset import Dataset
from boostsvm.data.loading import load_training
from boostsvm.errors import BoostSVMError
from boostsvm.splitting.grouping import Grouping
from boostsvm.splitting.splitter import Splitter
from boostsvm.study.plan import Source
from boostsvm.study.results import RowGroups
from boostsvm.support.progress import Listener
from boostsvm.support.workers import Workers

# Neighbours in time are alike, so test rows in time order are counted as about this many blocks.
_TESTED_BLOCKS = 10


class _Silent(Listener):
    def warn(self, message: str) -> None:
        """The file has been read once already, and its warnings given then."""


def row_groups(data: Dataset, grouping: Grouping | None, tested_share: float) -> RowGroups | None:
    """The groups; or for rows in time order, blocks of time that keep those groups whole."""
    if data.time_order is None:
        return None if grouping is None else RowGroups.of(data.lines, grouping.codes)
    count = math.ceil(_TESTED_BLOCKS / tested_share)
    blocks = Splitter.of(grouping, data.time_order).folds(
        data.strata, count, np.random.default_rng(0)
    )
    codes = np.repeat(np.arange(len(blocks)), list(map(len, blocks.tests)))
    return RowGroups.of(data.lines[np.concatenate(blocks.tests)], codes)


def groups_in_test_file(
    source: Source, training: Dataset, test: Dataset, workers: Workers
) -> RowGroups | None:
    """Where the training rows have subjects or times, those of the test file.

    Reading rows for a model leaves such columns out, so the file is read again as training data.
    """
    if source.test is None or (training.subjects is None and training.time_order is None):
        return None
    reader = copy(workers)
    reader.listener = _Silent()
    task = "regression" if training.is_regression else "classification"
    try:
        again = load_training(source.test, None, source.read.for_test.updated(task=task), reader)
    except BoostSVMError:
        # A test file need not have those columns. Its rows then count as independent.
        return None
    if not np.isin(test.lines, again.lines).all():
        return None
    return row_groups(again, again.subjects, tested_share=1)
