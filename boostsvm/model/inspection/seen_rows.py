"""Short hashes of a model's training rows, by which it knows them again in any order."""

import numpy as np

from boostsvm.data.dataset import Dataset
from boostsvm.errors import option
from boostsvm.model.trained import TrainedModel
from boostsvm.splitting.row_hashes import cell_hashes, column_salts, row_hashes
from boostsvm.support.arrays import Ints, distinct
from boostsvm.support.progress import Listener

# A model keeps at most this many hashes. They are the smallest, and so of a random sample of rows.
_MOST_HASHES = 5000
# It keeps this many of a hash's 64 bits.
_HASH_BITS = 31
# A smaller share of training rows than this gets no warning, since rows can be equal by chance.
_NOTABLE_SHARE = 0.05


def _short_hashes(data: Dataset) -> Ints:
    target_salt = column_salts(data.features.shape[1] + 1)[-1:]
    hashes = row_hashes(data.features) + cell_hashes(data.targets.astype(float), target_salt)
    return (hashes >> np.uint64(64 - _HASH_BITS)).astype(np.int64)


def kept_hashes(training: Dataset) -> Ints:
    return distinct(_short_hashes(training))[:_MOST_HASHES]


def _training_share(model: TrainedModel, data: Dataset) -> float:
    """The share of these rows that equal a training row, as far as the model can tell."""
    kept = model.row_hashes
    if not len(kept):
        # A model from release 0.2.0 or before knows only its training file as a whole.
        return float(data.fingerprint() == model.origin.fingerprint)
    hashes = _short_hashes(data)
    if len(kept) >= _MOST_HASHES:
        hashes = hashes[hashes <= kept.max()]
    return float(np.isin(hashes, kept).mean()) if len(hashes) else 0.0


def warn_of_training_rows(model: TrainedModel, data: Dataset, listener: Listener) -> float:
    """For rows that importance is measured on. Returns the share that training saw."""
    share = _training_share(model, data)
    if share >= _NOTABLE_SHARE:
        which = "these rows are" if share == 1 else f"about {share:.0%} of these rows are"
        listener.warn(
            f"{which} among the training rows, where what a model has memorised looks important; "
            f"give other rows, or run compare with {option('importance', True)}"
        )
    return share
