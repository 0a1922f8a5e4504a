"""Two classifiers on the same test rows: McNemar's exact test, and an interval that agrees with it.

Only the discordant rows count, which are those that one classifier gets right and the other wrong.
The difference in accuracy is (the discordant share of the rows) × (2 × the first classifier's share
of the discordant rows - 1). The test is the exact binomial test of whether that second share is ½.

The interval melds the exact (Clopper-Pearson) limits of both shares: a limit is a quantile of that
product, with each share drawn from the beta distribution that gives its own limit. The product is
positive just where the second share is over ½, so the interval excludes 0 just when p is below 5%.
"""

import numpy as np
from scipy import special

from boostsvm.study.significance import LEVEL, Difference
from boostsvm.support.arrays import Floats

# The discordant share is averaged over this many of its quantiles, evenly spaced.
_QUANTILES = 400
# A limit is found by halving its range this many times.
_BISECTIONS = 30


def _chance_of_at_least(wins: float, losses: float) -> float:
    """The chance that a fair coin gives so many wins, or more, in wins + losses throws."""
    return float(special.betainc(wins, losses + 1, 0.5)) if wins else 1.0


def _beta_quantiles(a: float, b: float) -> Floats:
    chances = (np.arange(_QUANTILES) + 0.5) / _QUANTILES
    return special.betaincinv(a, b, chances) if b else np.ones(_QUANTILES)


def _lower_limit(wins: float, losses: float, rows: float) -> float:
    """The interval's lower end, as a share of the rows."""
    discordant = wins + losses
    is_positive = _chance_of_at_least(wins, losses) < LEVEL / 2
    # A gain is least where few rows are discordant, and a loss is worst where many are.
    if is_positive:
        discordant_shares = _beta_quantiles(discordant, rows - discordant + 1)
    else:
        discordant_shares = _beta_quantiles(discordant + 1, max(0, rows - discordant))
    if not wins:
        return -float(np.quantile(discordant_shares, 1 - LEVEL / 2, method="hazen"))
    low, high = (0.0, 1.0) if is_positive else (-1.0, 0.0)
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        win_shares = np.clip((1 + middle / discordant_shares) / 2, 0, 1)
        if special.betainc(wins, losses + 1, win_shares).mean() < LEVEL / 2:
            low = middle
        else:
            high = middle
    return (low + high) / 2


def mcnemar_test(only_first_right: float, only_second_right: float, rows: float) -> Difference:
    """The first classifier's accuracy minus the second's, in percentage points.

    The counts are fractions where rows come in groups, and so count for less than one each.
    """
    wins = only_first_right
    losses = only_second_right
    one_sided = min(_chance_of_at_least(wins, losses), _chance_of_at_least(losses, wins))
    return Difference(
        mean=100 * (wins - losses) / rows,
        low=100 * _lower_limit(wins, losses, rows),
        high=-100 * _lower_limit(losses, wins, rows),
        p=min(1.0, 2 * one_sided),
    )
