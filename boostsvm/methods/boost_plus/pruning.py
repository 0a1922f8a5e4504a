"""Dropping the candidates that cannot matter, before more time is spent on them."""

from collections.abc import Collection, Sequence

import numpy as np

from boostsvm.methods.boost_plus.candidates import Candidate, CellCandidate
from boostsvm.methods.boost_plus.stagewise import Stagewise
from boostsvm.support.arrays import Floats

# This many rounds come near enough to the best sum for the loss to be about quadratic there.
_TRIAL_ROUNDS = 30
# The Hessian's diagonal grows by this share, so that it can be inverted where candidates agree.
_JITTER = 1e-6


def _worths(hessian: Floats, slopes_at_zero: Floats, kept: list[int]) -> Floats:
    """For each kept term: how much the loss would rise without it, once the others had made up.

    A term whose best weight is negative is worth less than nothing.
    """
    inverse = np.linalg.inv(hessian[np.ix_(kept, kept)])
    betas = inverse @ slopes_at_zero[kept]
    return betas * abs(betas) / (2 * inverse.diagonal())


def survivors(
    candidates: Sequence[Candidate],
    rounds: Stagewise,
    on_trial: Collection[Candidate],
    least_gain: float,
    most_kernels: int,
) -> list[Candidate]:
    """The candidates that are left when those of least worth have been dropped, one by one.

    At most `most_kernels` kernel candidates are left, and each one `on_trial` must lower the loss
    by the share `least_gain`. `rounds` have the candidates' held-out outputs, and have not yet run.
    """
    for _ in range(_TRIAL_ROUNDS):
        rounds.step()
    hessian = rounds.hessian()
    hessian = hessian + _JITTER * np.diag(hessian.diagonal())
    # Were the loss quadratic, it would fall this fast along each term where all β are 0.
    slopes, _ = rounds.derivatives()
    slopes_at_zero = hessian @ rounds.betas + slopes
    least_worth = least_gain * rounds.loss()
    # For classes, the term after the candidates is the log odds of their sizes. It always stays.
    class_sizes = [len(candidates)] if len(slopes) > len(candidates) else []
    kept = list(range(len(candidates)))
    while len(kept) > 1:
        worths = dict(zip(kept, _worths(hessian, slopes_at_zero, kept + class_sizes), strict=False))
        kernels = [place for place in kept if not isinstance(candidates[place], CellCandidate)]
        if len(kernels) > most_kernels:
            failing = kernels
        else:
            failing = [
                place
                for place in kept
                if candidates[place] in on_trial and worths[place] < least_worth
            ]
        if not failing:
            break
        kept.remove(min(failing, key=worths.__getitem__))
    return [candidates[place] for place in kept]
