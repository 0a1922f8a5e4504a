"""Messages and progress on stderr, and reports on stdout."""

import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any

import click

from boostsvm.errors import Question, with_flags
from boostsvm.support.progress import Listener

if TYPE_CHECKING:
    from boostsvm.api.session import Session
    from boostsvm.study.summary import Summary

# A stage that may take longer than this says how to shorten it.
_LONG_SECONDS = 60
# The bar appears after this time, since in a shorter stage it would only flicker.
_BAR_DELAY_SECONDS = 0.5
# After this time, a stage's pace so far tells its length.
_MEASURING_SECONDS = 5
# Without a terminal, a line of progress is printed this often.
_LINE_SECONDS = 30.0
_BAR = "{desc} |{bar}| {percentage:3.0f}%, {remaining} left"


def say(message: str) -> None:
    from boostsvm.report.escaping import printable

    # Work goes on even if nobody reads its messages.
    with suppress(OSError):
        click.echo(printable(with_flags(message)), err=True)


def ask(question: Question, arguments: list[str]) -> None:
    """Print the question, and the user's own command with the likeliest answer added."""
    from boostsvm.report.shell import command_line

    first, *others = question.lines(with_flags)
    answer = with_flags(next(iter(question.answers))).split()
    # Whatever follows "--" is taken for a file.
    end = arguments.index("--") if "--" in arguments else len(arguments)
    command = command_line([*arguments[:end], *answer, *arguments[end:]])
    for line in (f"Error: {first}", *others, "For the first, run:", f"  {command}"):
        say(line)


def print_report(given: Mapping[str, Any], facts: Mapping[str, Any], text: str) -> None:
    import json

    click.echo(json.dumps(facts, indent=2) if wants_json(given) else text)


def wants_json(given: Mapping[str, Any]) -> bool:
    return given.get("output_format") == "json"


def print_study(summary: "Summary", output_format: str) -> int:
    """Print the report, and return the exit status."""
    from boostsvm.report.render import render
    from boostsvm.study.verdict import verdict

    click.echo(render(summary, output_format), nl=False)
    if output_format in ("csv", "latex"):
        say(verdict(summary))
    return 1 if summary.failures else 0


def _duration_text(seconds: float) -> str:
    minutes = seconds / 60
    if minutes < 90:
        return f"{max(1, round(minutes))} min"
    hours = minutes / 60
    if hours < 48:
        return f"{hours:.2g} hours"
    return f"{hours / 24:.0f} days"


class _Stage:
    """Shows a stage's progress: as a bar on a terminal, and otherwise as a line now and then."""

    def __init__(self, label: str, steps: int, remedy: str) -> None:
        self._label = label
        self._steps = steps
        self._remedy = remedy
        self._started = time.monotonic()
        self._done = 0.0
        self.bar: Any = None
        self._lock = threading.Lock()
        self._ended = threading.Event()
        if not sys.stderr.isatty():
            # A thread of its own can speak in the middle of one long solve.
            threading.Thread(target=self._print_lines, daemon=True).start()

    @property
    def _shown_steps(self) -> float:
        """A race's number of steps is a guess, so progress waits just short of the end."""
        return min(self._done, self._steps - 1)

    def _print_lines(self) -> None:
        while not self._ended.wait(_LINE_SECONDS):
            with self._lock:
                share = self._shown_steps / self._steps
                state = f"{int(100 * share)}% done" if share else "still running"
                minutes, seconds = divmod(round(time.monotonic() - self._started), 60)
                if not self._ended.is_set():
                    say(f"{self._label}: {state} after {minutes} min {seconds} s")

    def close(self) -> None:
        with self._lock:
            self._ended.set()
        if self.bar is not None:
            self.bar.close()

    def say(self, message: str) -> None:
        if self.bar is not None:
            self.bar.clear()
        say(message)

    def announce(self, seconds: float) -> None:
        """Say how to shorten a stage that will be long. It is said only once."""
        if self._remedy and seconds > _LONG_SECONDS:
            length = _duration_text(seconds)
            self.say(f"{self._label} may take about {length}; {self._remedy} is quicker.")
            self._remedy = ""

    def advance(self, steps: float) -> None:
        with self._lock:
            self._done += steps
            elapsed = time.monotonic() - self._started
            if elapsed > _MEASURING_SECONDS:
                self.announce(elapsed * self._steps / self._done)
            if self.bar is not None:
                self.bar.update(self._shown_steps - self.bar.n)
            elif elapsed > _BAR_DELAY_SECONDS and sys.stderr.isatty():
                from tqdm import tqdm

                self.bar = tqdm(
                    desc=self._label,
                    total=self._steps,
                    initial=self._shown_steps,
                    bar_format=_BAR,
                    leave=False,
                    smoothing=0,
                )


class Console(Listener):
    """The commands' listener. If it is quiet, it prints only warnings and errors."""

    def __init__(self, quiet: bool) -> None:
        self.shows_notes = not quiet
        self._stage: _Stage | None = None

    def _say(self, message: str) -> None:
        if self._stage:
            self._stage.say(message)
        else:
            say(message)

    def note(self, message: str) -> None:
        if self.shows_notes:
            self._say(message)

    def warn(self, message: str) -> None:
        self._say(f"Warning: {message}")

    def failure(self, message: str) -> None:
        self._say(f"Error: {message}")

    @contextmanager
    def stage(
        self, label: str, steps: int, remedy: str = "", seconds: float = 0.0
    ) -> Iterator[Callable[[float], None]]:
        # A stage inside another one is not shown.
        if not self.shows_notes or self._stage or not steps:
            yield lambda steps: None
            return
        stage = _Stage(label, steps, remedy)
        self._stage = stage
        try:
            stage.announce(seconds)
            yield stage.advance
        finally:
            self._stage = None
            stage.close()


@contextmanager
def command_session(given: Mapping[str, Any]) -> Iterator["Session"]:
    from boostsvm.api.session import open_session

    with open_session(given, Console(given.get("quiet", False))) as session:
        yield session
