"""Figures as bytes, drawn without pyplot so that no global state is touched."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from boostsvm.report.escaping import printable

# The size of a figure's text.
FONT_POINTS = 8
# Unless a figure says otherwise, it shortens a name to this many characters.
_MAX_NAME_CHARACTERS = 40
# The formats that figures can be saved in. Each has the metadata that it must leave out, so that
# equal figures give equal files.
_FORMATS: dict[str, dict[str, None] | None] = {
    "png": {"Software": None},
    "pdf": {"CreationDate": None},
    "svg": {"Date": None},
    **dict.fromkeys(("eps", "ps", "jpg", "jpeg", "tif", "tiff", "webp")),
}
# These are matplotlib's settings for every figure.
_STYLE: Any = {
    # With math parsing on, a name that holds $ would be typeset, or fail to be.
    "text.parse_math": False,
    "text.usetex": False,
    "font.size": FONT_POINTS,
    "axes.titlesize": "medium",
    "figure.labelsize": "medium",
    "figure.titlesize": "medium",
    "legend.frameon": False,
    # This embeds TrueType fonts. Publishers refuse the default, Type 3.
    "pdf.fonttype": 42,
    "ps.fonttype": 42,
    # Without a fixed salt, the IDs in an SVG file are random.
    "svg.hashsalt": "boostsvm",
}
# Okabe and Ito's colours, which colour-blind readers can tell apart, without the palest.
_COLOURS = ("#000000", "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
# Lines take these dashes in turn.
_DASHES = ("--", "-", "-.", ":", (0, (6, 1, 1, 1, 1, 1)))
# Lines take these markers in turn.
_MARKERS = "os^DvPX*"


def can_plot() -> bool:
    return find_spec("matplotlib") is not None


def format_of(path: str) -> str:
    suffix = Path(path).suffix.lower().removeprefix(".")
    return suffix if suffix in _FORMATS else "png"


def shortened(text: str, longest: int = _MAX_NAME_CHARACTERS) -> str:
    """Users' text for a figure: printable, and with its middle left out if it is too long."""
    text = printable(text)
    if len(text) <= longest:
        return text
    half = (longest - len("...")) // 2
    return f"{text[:half]}...{text[-half:]}"


def line_style(number: int) -> dict[str, Any]:
    """The style of a figure's n-th line. Dashes and markers tell lines apart without colour."""
    return {
        "color": _COLOURS[number % len(_COLOURS)],
        "linestyle": _DASHES[number % len(_DASHES)],
        "marker": _MARKERS[number % len(_MARKERS)],
        "markerfacecolor": "white" if number % 2 else None,
        "markersize": 3.5,
        "linewidth": 1.1,
    }


@contextmanager
def drawing(width: float, height: float, files: dict[str, bytes]) -> Iterator[Any]:
    """Yield an empty figure of that many inches, and save it when the block ends.

    The keys of `files` are the formats to save it in, and their values become the files' bytes.
    """
    import matplotlib
    from matplotlib.figure import Figure

    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", message="Glyph .* missing|constrained_layout not applied")
        figure = Figure(figsize=(width, height), layout="constrained")
        yield figure
        for kind in files:
            details: Any = {"metadata": _FORMATS[kind]} if _FORMATS[kind] else {}
            out = io.BytesIO()
            figure.savefig(out, format=kind, dpi=170, **details)
            files[kind] = out.getvalue()
            # The layout takes longer than the drawing, and holds for every format.
            figure.set_layout_engine(None)
