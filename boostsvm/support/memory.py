"""The memory budget."""

import re

from boostsvm.errors import BoostSVMError, option, quoted

# No budget is smaller than this.
LEAST_MEMORY = 1 << 20
# A tiny budget is a way to ask for the low-memory paths, so work of this size is never refused.
_ALWAYS_ALLOWED = 256 << 20
_UNIT_BYTES = {"k": 1 << 10, "m": 1 << 20, "g": 1 << 30, "t": 1 << 40}


class OverBudget(BoostSVMError):
    """Sound input that needs more memory than is allowed."""


def memory_bytes(size: str | float) -> int:
    """A size such as 4G or 500M. A bare number is megabytes, as in svm-train's -m."""
    match = re.fullmatch(
        r"(\d{1,15}(?:\.\d*)?|\.\d+) ?([kmgt]?)(?:i?b)?", str(size).strip().lower()
    )
    amount = int(float(match[1]) * _UNIT_BYTES[match[2] or "m"]) if match else 0
    if amount < LEAST_MEMORY:
        raise BoostSVMError(
            f"{option('memory')} must be a size such as 500M or 4G, not {quoted(size)}"
        )
    return amount


def size_text(size: float) -> str:
    return f"{size / 2**30:.3g}G" if size >= 1000 * 2**20 else f"{size / 2**20:.3g}M"


def fits(needed: float, budget: int) -> bool:
    return needed <= max(budget, _ALWAYS_ALLOWED)


def require_memory(needed: float, budget: int, what: str, remedy: str = "use less data") -> None:
    if not fits(needed, budget):
        # The need is raised a little, so that it is still enough when rounded to three digits.
        raise OverBudget(
            f"{what} needs about {size_text(1.005 * needed)} of memory, over the budget of "
            f"{size_text(budget)}; raise {option('memory')} or {remedy}"
        )
