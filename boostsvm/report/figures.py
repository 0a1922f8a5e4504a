"""Figures as PNG bytes, drawn without pyplot so that no global state is touched."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any

from boostsvm.report.escaping import printable

_LONGEST_NAME = 40


def can_plot() -> bool:
    return find_spec("matplotlib") is not None


def label(text: str) -> str:
    text = printable(text)
    return text if len(text) <= _LONGEST_NAME else "..." + text[3 - _LONGEST_NAME :]


@contextmanager
def drawing(width: float, height: float, out: io.BytesIO) -> Iterator[Any]:
    """A figure of that many inches, written to `out` once the block ends."""
    import matplotlib
    from matplotlib.figure import Figure

    # With math parsing on, a name that holds $ would be typeset, or fail to be.
    style: Any = {"text.parse_math": False, "text.usetex": False, "font.size": 9}
    with matplotlib.rc_context(style), warnings.catch_warnings():
        warnings.filterwarnings("ignore", message="Glyph .* missing")
        figure = Figure(figsize=(width, height), layout="constrained")
        yield figure
        figure.savefig(out, format="png", dpi=130, metadata={"Software": None})
