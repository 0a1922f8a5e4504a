"""What a round can choose among: the cell members, and SVMs with a view, a kernel and a C."""

from dataclasses import dataclass, replace
from itertools import product

from boostsvm.options.declaration import number_text
from boostsvm.options.settings import Settings
from boostsvm.predictors.cell_sum import CELLS

LEARNED_METRIC = "learned metric"


@dataclass(frozen=True)
class KernelCandidate:
    view: str
    kernel: str
    # The manual's g: γ times the spread of the SVM's rows. None stands for γ = 1, which suits a
    # view that learns its own scale.
    relative_gamma: float | None
    # None stands for the C that the view has learned.
    cost: float | None
    # Whether slack is squared. Its decision values are smoother, and SMO needs fewer steps.
    squared: bool = True

    @property
    def is_costly(self) -> bool:
        """Whether it takes several times as long as most, even on few rows."""
        return self.view == LEARNED_METRIC

    def label(self, settings: Settings) -> str:
        parts = [f"{self.kernel} on {self.view}"]
        if self.relative_gamma and self.kernel not in ("linear", "overlap"):
            gamma = settings.gamma
            parts.append(f"gamma={number_text(gamma)}" if gamma else f"g={self.relative_gamma:g}")
        if settings.svm_type == "nu-svc":
            parts.append(f"nu={settings.nu:g}")
        elif self.cost:
            parts.append(f"C={self.cost:g}")
        if self.squared:
            parts.append("squared")
        return ", ".join(parts)


@dataclass(frozen=True)
class CellCandidate:
    """A whole run of cell members, which counts as one candidate."""

    is_costly = True

    def label(self, settings: Settings) -> str:
        return CELLS


Candidate = KernelCandidate | CellCandidate

# Each entry below gives a view, a kernel, g and C.
_ON_LEARNED_METRIC = (
    KernelCandidate(LEARNED_METRIC, "laplace", None, None),
    KernelCandidate(LEARNED_METRIC, "rbf", 0.5, None),
)
_FOR_CLASSES = (
    KernelCandidate("mixed", "manhattan", 1, 32),
    KernelCandidate("weighted", "manhattan", 0.25, 8),
    KernelCandidate("whitened", "laplace", 0.25, 128),
    KernelCandidate("whitened mixed", "laplace", 0.25, 8),
    KernelCandidate("encoded", "rbf", 0.125, 1),
    KernelCandidate("leaves", "overlap", 1, 2),
)
# These are worth their time only where one SVM takes all the rows.
_FOR_CLASSES_OF_FEW_ROWS = (
    KernelCandidate("mixed", "manhattan", 3, 8),
    KernelCandidate("mixed", "manhattan", 0.25, 4, squared=False),
    KernelCandidate("whitened", "rbf", 0.125, 2),
    KernelCandidate("standard", "rbf", 2, 4),
    KernelCandidate("standard", "polynomial", 1, 30),
)
# Many rows suit a narrow kernel.
_FOR_CLASSES_OF_MANY_ROWS = (KernelCandidate("whitened mixed", "rbf", 1, 16),)
_FOR_NUMBERS = (
    KernelCandidate("mixed", "manhattan", 0.25, 16, squared=False),
    KernelCandidate("mixed", "manhattan", 1, 4, squared=False),
    KernelCandidate("weighted", "manhattan", 0.25, 8),
    KernelCandidate("weighted", "rbf", 0.125, 300),
    KernelCandidate("whitened mixed", "laplace", 0.25, 30),
    KernelCandidate("standard", "rbf", 0.03, 1000),
    KernelCandidate("standard", "linear", 1, 1, squared=False),
    KernelCandidate("leaves", "overlap", 1, 4),
)
_FOR_WIDE_DATA = tuple(
    KernelCandidate(view, "rbf", 0.125, 16) for view in ("plain", "rare", "relevant")
)
# A kernel that the user names is tried on these views.
_VIEWS_FOR_NAMED_KERNEL = ("plain", "mixed", "whitened", "rare", "relevant")
# On each view, it is tried with these values of g and C.
_GAMMAS_AND_COSTS = {
    "rbf": ((0.125, 2), (0.125, 32), (1, 8)),
    "linear": ((1, 1), (1, 30)),
    "polynomial": ((1, 1), (1, 30)),
    "sigmoid": ((0.125, 2), (0.125, 32)),
}


def names_kernel(settings: Settings) -> bool:
    """Whether every member must have the user's kernel or γ."""
    return "kernel" in settings.given or bool(settings.gamma)


def names_slack(settings: Settings) -> bool:
    """Whether every member must have the user's C or ν, and so LIBSVM's usual slack."""
    return bool(settings.cost) or settings.svm_type in ("nu-svc", "nu-svr")


def _obeying_options(candidate: KernelCandidate, settings: Settings) -> KernelCandidate:
    """Candidates that differ only in what an option fixes become equal, and are tried once."""
    if settings.gamma:
        candidate = replace(candidate, relative_gamma=1)
    # Squared slack has no solution unless the kernel is positive semi-definite.
    if names_slack(settings) or settings.kernel == "sigmoid" or settings.coef0 < 0:
        candidate = replace(candidate, squared=False)
    if settings.cost or settings.svm_type == "nu-svc":
        candidate = replace(candidate, cost=settings.cost or 1)
    return candidate


def kernel_candidates(
    settings: Settings, regression: bool, views: set[str], is_partitioned: bool
) -> list[KernelCandidate]:
    """Those that obey the settings, and whose view is among those that suit the data."""
    found: tuple[KernelCandidate, ...]
    if names_kernel(settings):
        shapes = product(_VIEWS_FOR_NAMED_KERNEL, _GAMMAS_AND_COSTS[settings.kernel])
        found = tuple(KernelCandidate(view, settings.kernel, *shape) for view, shape in shapes)
    elif "mixed" not in views:
        # The data is wide and sparse, or no feature varies.
        found = _FOR_WIDE_DATA
    elif regression:
        found = _FOR_NUMBERS + _ON_LEARNED_METRIC
    else:
        by_size = _FOR_CLASSES_OF_MANY_ROWS if is_partitioned else _FOR_CLASSES_OF_FEW_ROWS
        found = _FOR_CLASSES + by_size + _ON_LEARNED_METRIC
    return list(
        dict.fromkeys(_obeying_options(one, settings) for one in found if one.view in views)
    )
