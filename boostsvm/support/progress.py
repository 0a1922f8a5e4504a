"""How work reports on itself without printing."""

import sys
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import takewhile

from boostsvm.errors import DataWarning, with_keywords


class Listener:
    """Receives notes, warnings and progress. The library uses this one, which only warns.

    The commands use a subclass that prints everything to stderr.
    """

    # If not, nobody need spend time on composing a note.
    shows_notes = False

    def note(self, message: str) -> None:
        """Something worth knowing, but not worth a warning."""

    def warn(self, message: str) -> None:
        # The warning is to point at the first frame outside this package.
        frames = traceback.walk_stack(sys._getframe())
        modules = (frame.f_globals.get("__name__", "") for frame, _ in frames)
        own_frames = len(list(takewhile(lambda name: name.startswith("boostsvm."), modules)))
        warnings.warn(with_keywords(message), DataWarning, stacklevel=own_frames + 1)

    def failure(self, message: str) -> None:
        """An error that ends only one part of the work."""
        self.warn(message)

    @contextmanager
    def stage(
        self, label: str, steps: int, remedy: str = "", seconds: float = 0.0
    ) -> Iterator[Callable[[float], None]]:
        """Yield a function to call with the steps just done.

        `remedy` says how to shorten the stage; `seconds` is a first guess at its length.
        """
        yield lambda steps: None
