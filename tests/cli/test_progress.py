"""Progress on a pipe and on a terminal, and Ctrl-C. Each needs a process of its own."""

import os
import re
import signal
import subprocess
import termios
import time
from pathlib import Path

import numpy as np
from helpers import (
    PROGRAM,
    sample,
    start,
    write_rows,
)


def test_a_pipe_is_read_and_gets_no_progress_bar():
    done = subprocess.run(
        [*PROGRAM, "train", "-", "--rounds", "3"],
        input=sample("glass").read_bytes(),
        capture_output=True,
        check=True,
    )
    assert b"stdin.boost-plus.boostsvm" in done.stdout
    assert done.stderr.decode().splitlines() == [done.stderr.decode().strip()]
    assert b"\r" not in done.stderr


def test_long_work_is_announced_and_ctrl_c_ends_it_in_mid_solve():
    rng = np.random.default_rng(0)
    data = write_rows("noise", rng.uniform(-1, 1, (9000, 3)).round(3), rng.integers(0, 2, 9000))
    with start(
        "train", data, "--method", "svm", "--search", "full", "--jobs", 1, "--memory", "300M"
    ) as process:
        process.stderr.readline()
        assert "--search fast" in process.stderr.readline()
        time.sleep(0.5)
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=10) == 130
        assert "Traceback" not in process.stderr.read()
    assert [path.name for path in Path().iterdir()] == ["noise"]


def test_a_terminal_gets_a_progress_bar_with_an_estimate():
    rng = np.random.default_rng(0)
    data = write_rows("noise", rng.uniform(-1, 1, (1500, 3)).round(3), rng.integers(0, 2, 1500))
    screen, terminal = os.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    command = [*PROGRAM, "train", data, "-c", "1", "-g", "1", "--rounds", "10000", "--method=boost"]
    with subprocess.Popen(command, stderr=terminal) as process:
        os.close(terminal)
        shown = b""
        while not re.search(rb"Training \|.*\| +\d+%, \d\d:\d\d left", shown):
            shown += os.read(screen, 4096)
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=10) == 130
    os.close(screen)
