"""Which columns a model makes most of, for `inspect`."""

from dataclasses import asdict, dataclass
from typing import Any

from boostsvm.predictors.predictor import Listing


@dataclass(frozen=True)
class ColumnShare:
    # The titles of one column, or of a set that is used together.
    columns: tuple[str, ...]
    share: float


@dataclass(frozen=True)
class ColumnUse:
    """Both have the largest share first."""

    # By the columns of a grid: their share of what all cell members took off the training loss.
    cells: tuple[ColumnShare, ...] = ()
    # By column: its share of the squared distances between rows in the learned metric.
    metric: tuple[ColumnShare, ...] = ()

    def values(self) -> dict[str, Any]:
        return {
            "cell_columns": [asdict(one) for one in self.cells],
            "metric_weights": [asdict(one) for one in self.metric],
        }

    def listings(self) -> list[Listing]:
        titled = {
            "Columns of the cell members, by their share of the gain:": self.cells,
            "Weights of the learned metric, as shares of the squared distance:": self.metric,
        }
        return [
            Listing(
                title,
                ["Columns", "Share"],
                [{"columns": " with ".join(one.columns), "share": one.share} for one in shares],
            )
            for title, shares in titled.items()
            if shares
        ]
