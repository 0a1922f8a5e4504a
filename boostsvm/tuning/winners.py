"""What models and studies keep of a search. Opening a model needs no more of tuning than this."""

from dataclasses import dataclass


@dataclass(frozen=True)
class TunedCell:
    """A search's winner, as far as training needs it."""

    cost: float
    gamma: float
    metric: str
    rate: float | None
    # How many rows it was tested on.
    rows: int
    # In how many of the search's cells LIBSVM gave up at its iteration cap.
    capped_cells: int


@dataclass(frozen=True)
class Tuned:
    """The two winners of a search. With them, one search serves every method."""

    best: TunedCell
    best_for_members: TunedCell
