import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

ROOT = Path(__file__).parent.parent
PROGRAM = [sys.executable, "-m", "boostsvm"]
MEMORY = 1 << 32
FIXED = ["-c", 4, "-g", 0.25, "--scale", "minmax"]
SMALL_GRID = ["-log2c", "-1,5,3", "-log2g", "-1,-5,-2"]


class Outcome(NamedTuple):
    out: str
    err: str

    @property
    def lines(self):
        return self.out.splitlines()

    @property
    def json(self):
        return json.loads(self.out)


def sample(name):
    return ROOT / "data" / f"{name}.libsvm"


def tool(name, *arguments):
    """Run one of Debian's programs. Without it the test is skipped, except in CI."""
    if shutil.which(name) is None:
        if os.environ.get("CI"):
            pytest.fail(f"{name} is missing")
        pytest.skip(f"needs {name}")
    command = [name, *map(str, arguments)]
    if name == "svm-grid":
        command = [sys.executable, shutil.which(name), "-svmtrain", shutil.which("svm-train")]
        command += ["-gnuplot", "null", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout


def write(name, content):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def write_rows(name, features, labels):
    rows = (
        f"{label} " + " ".join(f"{j + 1}:{value!r}" for j, value in enumerate(row) if value) + "\n"
        for label, row in zip(labels, np.asarray(features).tolist(), strict=True)
    )
    return write(name, "".join(rows))


def scaled(name):
    return write(f"{name}.scale", tool("svm-scale", sample(name)))


def blobs(rows=90, classes=3, features=4, spread=0.35, seed=0):
    """Overlapping classes, with values in [-1, 1]."""
    rng = np.random.default_rng(seed)
    labels = rng.permutation(np.arange(rows) % classes)
    centres = rng.uniform(-0.5, 0.5, (classes, features))
    points = centres[labels] + rng.normal(0, spread, (rows, features))
    return points.clip(-1, 1).round(4), labels


def curve(rows=80, seed=0):
    """A noisy regression, with features in [-1, 1]."""
    rng = np.random.default_rng(seed)
    points = rng.uniform(-1, 1, (rows, 3)).round(4)
    targets = 3 * np.sin(2 * points[:, 0]) + points[:, 1] + rng.normal(0, 0.2, rows)
    return points, targets.round(4)


def compiled(body):
    """pdfLaTeX's log."""
    preamble = "\\documentclass{article}\\usepackage{booktabs}\\begin{document}\n"
    write("paper.tex", preamble + body + "\\end{document}\n")
    tool("pdflatex", "-halt-on-error", "-interaction=batchmode", "paper.tex")
    return Path("paper.log").read_text("latin-1")


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.01)


def start(*arguments):
    command = [*PROGRAM, *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def without_times(rows):
    return [{key: value for key, value in row.items() if "seconds" not in key} for row in rows]


def pinned(name):
    return json.loads(Path(name).read_text("utf-8"))


def without_single_split_intervals(results):
    """Up to 0.2.0, these were a t-test's, and could contradict the p of McNemar's test."""
    interval = ("difference_low", "difference_high")
    return [
        {key: value for key, value in row.items() if row.get("folds") != 1 or key not in interval}
        for row in results
    ]


def assert_holds(found, expected):
    """Later releases may add keys, but keep each value."""
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert_holds(found[key], value)
    elif isinstance(expected, list):
        for pair in zip(found, expected, strict=True):
            assert_holds(*pair)
    elif isinstance(expected, float):
        assert found == pytest.approx(expected, rel=1e-9, abs=1e-12)
    else:
        assert found == expected


def stored_records(folder):
    with (
        suppress(sqlite3.Error),
        closing(sqlite3.connect(f"file:{folder}/study.sqlite?mode=ro", uri=True)) as store,
    ):
        return store.execute("SELECT count(*) FROM records").fetchone()[0]
    return 0


def run_program(*arguments):
    """A command's stdout, from a process of its own. It must succeed."""
    done = subprocess.run([*PROGRAM, *map(str, arguments)], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def example_files(page):
    """Write each of a page's code blocks whose first line is a comment with a file's name."""
    blocks = re.findall(r"^```python\n(# (\w+\.py)\n.*?)^```", page.read_text("utf-8"), re.M | re.S)
    return {name: write(name, block) for block, name in blocks}
