"""The benchmarks' data, in the folder that is the first argument. Scratch files go in the cwd."""

import csv
import lzma
import sys
from functools import cache
from pathlib import Path

import numpy as np
from timing import run_once

FOLDER = Path(sys.argv[1]).resolve() if sys.argv[1:] else sys.exit(sys.modules["__main__"].__doc__)
# Each set with the C and γ that the full grid picks for it.
SPEED_SUITE = {
    "heart_scale": (2048, 2**-13),
    "sonar_scale": (8, 2**-3),
    "vehicle.scale": (32768, 2**-7),
    "segment.scale": (512, 2**-3),
    "a1a": (512, 2**-13),
    "w1a": (128, 2**-7),
    "dna.scale": (0.5, 2**-5),
    "diabetes": (8192, 2**-11),
    "german.numer": (128, 2**-11),
    "splice": (2, 2**-5),
    "svmguide1": (2, 2),
}
LARGE_SETS = {
    "satimage.scale": (8, 2),
    "pendigits": (8, 0.5),
    "phishing": (8, 0.5),
    "letter.scale": (16, 4),
    "a9a": (1, 0.05),
    "shuttle": (512, 8),
    "news20.t": (8, 2**-10),
}
SCALED_FIRST = {
    "australian",
    "breast-cancer",
    "diabetes",
    "german.numer",
    "splice",
    "svmguide1",
    "pendigits",
    "shuttle",
}
# Each set with the options that read it.
REGRESSION_SUITE = {
    "libsvm/bodyfat_scale": {},
    "libsvm/cpusmall": {},
    "raw/Concrete_Data.csv": {"label": 9},
    "raw/yacht_hydrodynamics.data": {"label": 7},
    "raw/ENB2012_data.csv": {"label": "Y1", "drop": "Y2"},
    "raw/auto-mpg.data": {"label": 1, "drop": 9},
    "raw/machine.data": {"label": 9, "drop": "2,10"},
    "raw/student-mat.csv": {"label": "G3"},
    "raw/abalone.data": {"label": 9},
}


def data(name: str) -> Path:
    path, training = FOLDER / "libsvm" / name, name.removesuffix(".t")
    if training not in SCALED_FIRST:
        return path
    if not Path(name).exists():
        run_once(["svm-scale", "-s", "range", path.with_name(training)])
        Path(name).write_text(run_once(["svm-scale", "-r", "range", path]).out)
    return Path(name)


def write_split(name: str, lines: list[str], test_rows: np.ndarray, header: int = 0) -> tuple:
    is_test = np.isin(np.arange(len(lines) - header), test_rows)
    paths = Path(f"{name}.train"), Path(f"{name}.test")
    for path, rows in zip(paths, (~is_test, is_test), strict=True):
        path.write_text("".join(lines[:header] + [lines[header + r] for r in np.flatnonzero(rows)]))
    return paths


def split(path: Path) -> tuple[Path, Path]:
    """A training and a test file: the set's own, or else with a random quarter held out."""
    if (FOLDER / "libsvm" / f"{path.name}.t").exists():
        return path, data(f"{path.name}.t")
    lines = [line for line in path.read_text("utf-8").splitlines(True) if line.strip(";\n")]
    header = int(path.suffix == ".csv")
    rows = np.random.default_rng(0).permutation(len(lines) - header)
    return write_split(path.name, lines, rows[::4], header)


def uci_splits(name: str) -> list[tuple[Path, Path]]:
    """The published benchmark's four splits."""
    lines = lzma.decompress((FOLDER / "uci" / f"{name}.xz").read_bytes()).decode().splitlines(True)
    listed = (FOLDER / "uci" / "splits" / f"{name}.txt").read_text().splitlines()
    return [
        write_split(f"{name}-{number}", lines, np.array(rows.split(), dtype=int))
        for number, rows in enumerate(listed)
    ]


@cache
def uci_peers() -> dict[str, dict[str, str]]:
    """The rivals' accuracies, on the small sets for which they were measured."""
    with (FOLDER / "uci" / "peers.tsv").open() as file:
        return {row["name"]: row for row in csv.DictReader(file, delimiter="\t") if row["svm"]}
