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


def _worths(hessian: Floats, pulls: Floats, kept: list[int]) -> Floats:
    """For each kept term: how much the loss would rise without it, once the others had made up.

    A term whose best weight is negative is worth less than nothing.
    """
    inverse = np.linalg.inv(hessian[np.ix_(kept, kept)])
    betas = inverse @ pulls[kept]
    return betas * abs(betas) / (2 * inverse.diagonal())


def survivors(
    candidates: Sequence[Candidate],
    loop: Stagewise,
    on_trial: Collection[Candidate],
    least_gain: float,
    most_kernels: int,
) -> list[Candidate]:
    """The candidate of least worth goes, again and again, until all that are left earn their place.

    There must not be too many kernels, and those `on_trial` must each lower the loss by the share
    `least_gain`. `loop` has the candidates' held-out outputs, and has not yet run.
    """
    for _ in range(_TRIAL_ROUNDS):
        loop.step()
    hessian = loop.hessian()
    hessian = hessian + _JITTER * np.diag(hessian.diagonal())
    pulls = hessian @ loop.betas + loop.derivatives()[0]
    least_worth = least_gain * loop.loss()
    # The log odds of the classes' sizes always stay, and may take either sign.
    class_sizes = list(range(len(candidates), len(pulls)))[:1]
    kept = list(range(len(candidates)))
    while len(kept) > 1:
        worths = dict(zip(kept, _worths(hessian, pulls, kept + class_sizes), strict=False))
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
