"""The SVMs that a round can choose among: each a view, a kernel, a width and a C."""

from itertools import product
from typing import NamedTuple

from boostsvm.options.declaration import number_text
from boostsvm.options.settings import Settings


class Candidate(NamedTuple):
    view: str
    kernel: str
    # γ, in units of the spread of the rows that the member is trained on.
    width: float
    cost: float
    # Whether slack is squared. Its decision values are smoother, and SMO needs fewer steps.
    squared: bool = True

    def label(self, settings: Settings) -> str:
        parts, gamma = [f"{self.kernel} on {self.view}"], settings.gamma
        if self.kernel not in ("linear", "overlap"):
            parts.append(f"gamma={number_text(gamma)}" if gamma else f"g={self.width:g}")
        parts.append(f"nu={settings.nu:g}" if settings.svm_type == "nu-svc" else f"C={self.cost:g}")
        return ", ".join(parts + ["squared"] * self.squared)


_FOR_CLASSES = (
    Candidate("mixed", "manhattan", 0.25, 4, squared=False),
    Candidate("mixed", "manhattan", 1, 32),
    Candidate("mixed", "manhattan", 3, 8),
    Candidate("weighted", "manhattan", 0.25, 8),
    Candidate("whitened", "laplace", 0.25, 128),
    Candidate("whitened", "rbf", 0.125, 2),
    Candidate("whitened mixed", "laplace", 0.25, 8),
    Candidate("plain", "rbf", 2, 4),
    Candidate("standard", "polynomial", 1, 30),
    Candidate("encoded", "rbf", 0.125, 1),
    Candidate("leaves", "overlap", 1, 2),
)
# Many rows suit a narrow kernel, and make the quadratic one slow.
_FOR_MANY_ROWS = Candidate("whitened mixed", "rbf", 1, 16)
_FOR_NUMBERS = (
    Candidate("mixed", "manhattan", 0.25, 16, squared=False),
    Candidate("mixed", "manhattan", 1, 4, squared=False),
    Candidate("weighted", "manhattan", 0.25, 8),
    Candidate("weighted", "manhattan", 1, 2, squared=False),
    Candidate("weighted", "rbf", 0.125, 300),
    Candidate("whitened mixed", "laplace", 0.25, 8),
    Candidate("whitened mixed", "laplace", 0.25, 100),
    Candidate("plain", "rbf", 0.03, 1000),
    Candidate("standard", "linear", 1, 1, squared=False),
    Candidate("leaves", "overlap", 1, 4),
)
_FOR_WIDE_DATA = tuple(Candidate(view, "rbf", 0.125, 16) for view in ("plain", "rare", "relevant"))
# For one of LIBSVM's kernels that the user names.
_VIEWS = ("plain", "mixed", "whitened", "rare", "relevant")
_WIDTHS_AND_COSTS = {
    "rbf": ((0.125, 2), (0.125, 32), (1, 8)),
    "linear": ((1, 1), (1, 30)),
    "polynomial": ((1, 1), (1, 30)),
    "sigmoid": ((0.125, 2), (0.125, 32)),
}


def candidates(
    settings: Settings, regression: bool, views: set[str], many_rows: bool
) -> list[Candidate]:
    """Those that obey the settings, and whose view is among those that suit the data."""
    found: tuple[Candidate, ...]
    found = _FOR_WIDE_DATA if "rare" in views else _FOR_NUMBERS if regression else _FOR_CLASSES
    if many_rows:
        found = (*(one for one in found if one.kernel != "polynomial"), _FOR_MANY_ROWS)
    if "kernel" in settings.given or settings.gamma:
        shapes = product(_VIEWS, _WIDTHS_AND_COSTS[settings.kernel])
        found = tuple(
            Candidate(view, settings.kernel, width, cost) for view, (width, cost) in shapes
        )
    changes: dict[str, float | bool] = {"width": 1} if settings.gamma else {}
    # Squared slack has no solution unless the kernel is positive semi-definite.
    is_indefinite = settings.kernel == "sigmoid" or settings.coef0 < 0
    if settings.cost or is_indefinite or settings.svm_type in ("nu-svc", "nu-svr"):
        changes["squared"] = False
    if settings.cost or settings.svm_type == "nu-svc":
        changes["cost"] = settings.cost or 1
    return list(dict.fromkeys(one._replace(**changes) for one in found if one.view in views))  # type: ignore[arg-type]
