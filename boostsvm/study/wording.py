"""Lists and p-values, as a study's sentences and captions give them."""

from collections.abc import Sequence

from boostsvm.study.significance import LEVEL

# A p-value below this is shown only as being below it.
SMALLEST_P = 0.001


def in_words(words: Sequence[str], conjunction: str = "and") -> str:
    """A list as in "a, b and c"."""
    if len(words) == 1:
        return words[0]
    return f"{', '.join(words[:-1])} {conjunction} {words[-1]}"


def p_text(p: float) -> str:
    """Such as "p = 0.12" or "p < 0.001"."""
    if p < SMALLEST_P:
        return f"p < {SMALLEST_P}"
    return f"p = {p:.3f}" if p < 2 * LEVEL else f"p = {p:.2f}"
