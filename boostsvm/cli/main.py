"""The boostsvm command, and the one place where errors become messages and exit statuses."""

import io
import os
import signal
import sys
from contextlib import suppress
from importlib import import_module

import click

from boostsvm.cli.console import ask, say
from boostsvm.errors import BoostSVMError, OutsideCodeError, Question
from boostsvm.version import __version__

# By the shell's convention, a process that a signal ends exits with this plus the signal's number.
_SIGNAL_STATUS = 128
# This is the exit status for SIGINT.
INTERRUPTED = 130
# This is the exit status for SIGPIPE.
BROKEN_PIPE = 141
COMMANDS = ("compare", "convert", "export", "grid", "inspect", "predict", "report", "train")


class _Commands(click.Group):
    """A command is imported when it is asked for, which spares the others' start-up."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        # An unknown name needs them all, for click to suggest one.
        for name in [cmd_name] if cmd_name in COMMANDS else COMMANDS:
            self.add_command(import_module(f"boostsvm.cli.commands.{name}").command)
        return self.commands.get(cmd_name)


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, prog_name="boostsvm", message="%(prog)s %(version)s")
def main() -> None:
    """Does bagging or boosting an SVM beat the plain SVM on your data?

    DATA is a file (LIBSVM, CSV, a workbook and more), - for standard input, or sample:NAME.

    \b
    Example:
      boostsvm compare sample:sonar sample:wine --rounds 20
    """


def exit_status(arguments: list[str] | None) -> int:
    """Run a command line, or with None the process's own, and report any error."""
    try:
        status = main.main(arguments, "boostsvm", standalone_mode=False)
        sys.stdout.flush()
        return status or 0
    except click.ClickException as error:
        with suppress(OSError):
            error.show()
        return error.exit_code
    except (click.Abort, KeyboardInterrupt):
        return INTERRUPTED
    except BrokenPipeError:
        return BROKEN_PIPE
    except SystemExit as ending:
        # click exits with 1 on a closed pipe. Shell completion and signals have their own status.
        is_pipe = ending.code == 1 and "_BOOSTSVM_COMPLETE" not in os.environ
        return BROKEN_PIPE if is_pipe else int(ending.code or 0)
    except Question as question:
        ask(question, sys.argv[1:] if arguments is None else arguments)
    except BoostSVMError as error:
        say(f"Error: {error.message}")
    except OutsideCodeError as error:
        for line in f"Error: {error}".split("\n"):
            say(line)
    except MemoryError:
        say("Error: out of memory; lower --memory or --jobs, or use less data")
    except OSError as error:
        say(f"Error: {error}")
    return 1


def _end_by_signal(number: int, frame: object) -> None:
    # Ending by an exception lets unfinished files be removed.
    raise SystemExit(_SIGNAL_STATUS + number)


def _prepare_streams() -> None:
    """Replace any stream that the shell closed, which Python has as None. Set the encoding."""
    if sys.stdout is None:
        # A pipe without a reader makes output fail in the usual way.
        reading, writing = os.pipe()
        os.close(reading)
        sys.stdout = os.fdopen(writing, "w")
    for name, mode in (("stdin", "r"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115, PTH123
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Redirected output is UTF-8, like every file that boostsvm writes.
        encoding = None if sys.stdout.isatty() else "utf-8"
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace")


def run() -> None:
    """The entry point of the process."""
    # NumPy reads these as it loads, and then starts no BLAS threads, which would go unused.
    os.environ.update(OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1", VECLIB_MAXIMUM_THREADS="1")
    _prepare_streams()
    for number in (signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)):
        # A signal that is ignored already, as under nohup, stays ignored.
        if signal.getsignal(number) is signal.SIG_DFL:
            signal.signal(number, _end_by_signal)
    status = exit_status(None)
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):
            stream.flush()
    # A normal exit would wait for solves under way, which nothing can interrupt.
    os._exit(status)
