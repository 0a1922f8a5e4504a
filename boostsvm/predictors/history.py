"""What happened in each round of training."""

from dataclasses import asdict, dataclass, replace
from typing import Any


@dataclass(frozen=True)
class Round:
    # E_k: the member's error on the training rows. For a regression, it is the MSE.
    error: float
    # β_k: the member's weight, or None if it was thrown away.
    beta: float | None
    support_vectors: int
    # The error of all the members so far.
    ensemble_error: float | None
    # Where rounds choose among kinds of member: the label of the chosen kind.
    kernel: str | None = None


@dataclass(frozen=True)
class History:
    # Why training ended.
    stopped: str
    rounds: tuple[Round, ...] = ()
    # The accuracy in percent, or the MSE, when members vote only on rows that they did not draw.
    out_of_bag: float | None = None
    # How many rows the errors were measured on, if not all.
    measured_rows: int | None = None

    def numbered_rounds(self) -> list[dict[str, Any]]:
        return [{"round": number, **asdict(one)} for number, one in enumerate(self.rounds, 1)]

    def first_rounds(self, rounds: int) -> "History":
        if rounds >= len(self.rounds):
            return self
        stopped = ran_all(rounds)
        return replace(self, stopped=stopped, rounds=self.rounds[:rounds], out_of_bag=None)


def ran_all(rounds: int) -> str:
    """The reason for a stop at the last round."""
    return f"it ran all {rounds} rounds"
