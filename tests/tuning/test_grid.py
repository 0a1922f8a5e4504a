"""`grid` as a replacement for grid.py."""

import ctypes
import platform
import signal
from pathlib import Path

import numpy as np
import pytest
from helpers import (
    SMALL_GRID,
    blobs,
    curve,
    sample,
    scaled,
    start,
    tool,
    wait_until,
    write,
    write_rows,
)
from libsvm import svmutil

import boostsvm
from boostsvm.report import figures

NO_PICTURE = ["-gnuplot", "null"]
on_glibc = pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="needs glibc")


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("wine", []),
        ("sonar", []),
        ("glass", ["-v", 7, *SMALL_GRID]),
        ("ionosphere", ["-t", 0, *SMALL_GRID]),
        ("wine", ["-t", 1, "-d", 2, "-r", 1, *SMALL_GRID]),
        ("vote", ["-t", 3, "-r", -0.5, *SMALL_GRID]),
        ("wdbc", ["-w1", 3, "-w2", 0.5, *SMALL_GRID]),
        ("glass", ["-w3", 5, "-h", 0, "-e", 0.1, "-m", 50, "-q", *SMALL_GRID]),
        ("iris", ["-v", 150, *SMALL_GRID]),
        ("iris", ["-v", 500, "-log2c", "1,1,1", "-log2g", "0,-1,-0.5"]),
        ("iris", ["-v", 70, *SMALL_GRID]),
        ("breast-w", ["-log2c", "null"]),
        ("ionosphere", ["-log2g", "null", "-v", 3]),
        ("sonar", ["-s", 1, "-n", 0.3, *SMALL_GRID]),
        ("wine", ["-s", 1, "-n", 0.2, *SMALL_GRID]),
    ],
)
def test_output_and_file_equal_grid_py(cli, name, options):
    data = scaled(name)
    expected = tool("svm-grid", "-out", "theirs.out", *options, data)
    assert cli("grid", *NO_PICTURE, *options, data).out == expected
    assert Path(f"{data}.out").read_text() == Path("theirs.out").read_text()


def test_minus_one_first_and_unscaled_data_equal_grid_py(cli):
    points, labels = blobs(80, 2, spread=0.6)
    data = write_rows("signs", points * 30, np.where(labels == labels[0], "-1", "+1"))
    outcome = cli("grid", data, "-svmtrain", "/old/svm-train", *NO_PICTURE, "-w-1", 2)
    assert outcome.out == tool("svm-grid", "-w-1", 2, data)
    assert "--scale minmax" in outcome.err


def test_scaling_gives_the_rates_of_svm_scale(cli):
    ours = cli("grid", sample("wine"), "--scale", "minmax", *NO_PICTURE, *SMALL_GRID)
    assert ours.out == tool("svm-grid", *SMALL_GRID, scaled("wine"))


@on_glibc
@pytest.mark.parametrize("options", [["-s", 3, "-p", 0.3], ["-s", 4, "-n", 0.4]])
def test_regression_has_svm_trains_errors_and_picks_the_lowest(cli, options):
    data = write_rows("curve", *curve())
    ranges = ["-log2c", "-2,10,4", "-log2g", "3,-1,-2", "-out", "null"]
    found = cli("grid", data, *options, *ranges, *NO_PICTURE, "--format", "json").json
    for cell in found["cells"]:
        at = ["-c", 2 ** cell["log2c"], "-g", 2 ** cell["log2g"]]
        said = tool("svm-train", "-q", "-v", 5, *options, *at, data)
        # Debian's LIBSVM is an older release, which stops elsewhere within the tolerance.
        assert cell["rate"] == pytest.approx(float(said.split()[6]), rel=2e-3)
        ctypes.CDLL(None).srand(1)
        targets, rows = svmutil.svm_read_problem(data)
        exact = svmutil.svm_train(targets, rows, list(map(str, ["-q", "-v", 5, *options, *at])))
        assert cell["rate"] == float(f"{exact:g}")
    assert found["rate"] == min(cell["rate"] for cell in found["cells"])


def test_a_fractional_range_keeps_its_end(cli):
    cli("grid", "sample:iris", "--log2c", "0,0.3,0.1", "--log2g", "null", *NO_PICTURE)
    exponents = {line.split()[0] for line in Path("iris.out").read_text().splitlines()}
    assert exponents == {"log2c=0.0", "log2c=0.1", "log2c=0.2", "log2c=0.3"}


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        (["-log2c", "1,5,0"], 1, "step of 0"),
        (["-log2g", "1,5,-1"], 1, "positive step"),
        (["-log2c", "1,5"], 1, "BEGIN,END,STEP"),
        (["-log2c", "0,9,1e-9"], 1, "larger step"),
        (["-log2c", "null", "-log2g", "null"], 1, "nothing to search"),
        (["-b", 1], 2, "-b 1"),
        (["-s", 2], 1, "-s 2"),
        (["-t", 4], 1, "-t 4"),
        (["-v", 1], 1, "from 2"),
        (["-w9", 2], 1, "no class '9'"),
        (["-w1", 0], 1, "above 0"),
        (["--metric", "mse"], 1, "does not suit"),
        (["-resume", "nowhere.out"], 1, "cannot resume"),
    ],
)
def test_refusals_name_their_cause(cli, options, status, message):
    assert message in cli("grid", "sample:iris", *options, status=status).err


def test_the_seed_changes_the_folds_and_jobs_do_not(cli):
    search = ["grid", "sample:sonar", *SMALL_GRID, *NO_PICTURE]
    assert cli(*search, "--jobs", 1).out == cli(*search, "--jobs", 3).out
    assert cli(*search, "--seed", 1).out != cli(*search).out


def test_resuming_drops_a_torn_line_and_ignores_other_cells(cli):
    search = ["grid", *SMALL_GRID, *NO_PICTURE]
    whole = cli(*search, "sample:sonar")
    lines = Path("sonar.out").read_text().splitlines(keepends=True)
    Path(".sonar.out.json").unlink()
    write("sonar.out", "log2c=99 log2g=1 rate=100.0\n" + "".join(lines[:4]) + lines[4][:-5])
    resumed = cli(*search, "-resume", "sample:sonar")
    assert resumed.out == whole.out.replace("[local]", "[resumed]", 4)
    assert Path("sonar.out").read_text() == "".join(lines)


def test_resuming_trusts_a_plain_file_and_reads_its_exponents(cli):
    write("old.out", "log2c=5.55e-17 log2g=-1.0 rate=99.5\n")
    found = cli("grid", "sample:sonar", "-log2c", "0,1,1", "-resume", "old.out", *NO_PICTURE)
    assert found.lines[-1] == "1.0 0.5 99.5"


@pytest.mark.parametrize("change", [["sample:vote"], ["sample:sonar", "-v", 3]])
def test_resuming_refuses_our_results_for_another_search(cli, change):
    cli("grid", "sample:sonar", *SMALL_GRID, *NO_PICTURE, "-out", "r.out")
    before = Path("r.out").read_text()
    refused = cli("grid", *change, *SMALL_GRID, "-out", "r.out", "-resume", status=1)
    assert "other data or settings" in refused.err
    assert Path("r.out").read_text() == before


def test_a_killed_search_resumes_to_the_unbroken_result(cli):
    search = ["grid", "sample:glass", "--scale", "minmax", "--jobs", 1, *NO_PICTURE]
    with start(*search) as process:
        wait_until(Path("glass.out").exists)
        process.send_signal(signal.SIGKILL)
    assert 0 < len(Path("glass.out").read_text().splitlines()) < 110
    resumed = cli(*search, "-resume")
    assert resumed.out.replace("[resumed]", "[local]") == cli(*search, "-out", "whole.out").out
    assert Path("glass.out").read_text() == Path("whole.out").read_text()


@on_glibc
def test_the_iteration_cap_is_reported_once(cli):
    rng = np.random.default_rng(0)
    data = write_rows("raw", rng.normal(0, 1e4, (30, 2)).round(), rng.integers(0, 2, 30))
    err = cli(
        "grid", data, "-t", 0, "-log2c", "15,15,1", "-log2g", "null", "-v", 2, *NO_PICTURE
    ).err
    assert err.count("iteration cap") == 1
    assert "scale" in err
    assert "WARNING" not in err


def test_the_picture_and_the_edge_hint(cli):
    outcome = cli("grid", "sample:sonar", "-log2c", "-3,1,2", "-log2g", "-1,-5,-2")
    assert "edge of -log2c" in outcome.err
    assert Path("sonar.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("options", [["-log2g", "null"], ["--search", "fast"]])
def test_partial_grids_have_a_picture_too(cli, options):
    cli("grid", "sample:sonar", "-png", "p.png", *options)
    assert Path("p.png").stat().st_size > 5000


def test_a_search_needs_no_matplotlib(cli, monkeypatch):
    monkeypatch.setattr(figures, "can_plot", lambda: False)
    assert "plot extra" in cli("grid", "sample:iris", *SMALL_GRID, "-png", "p.png").err
    assert not Path("p.png").exists()


@pytest.mark.parametrize("metric", ["accuracy", "balanced-accuracy", "f1", "g-mean", "mcc", "auc"])
def test_the_race_reports_true_rates_near_the_best(metric):
    full = boostsvm.grid_search("sample:ionosphere", metric=metric)
    fast = boostsvm.grid_search("sample:ionosphere", metric=metric, search="fast", jobs=1)
    assert fast == boostsvm.grid_search("sample:ionosphere", metric=metric, search="fast", jobs=3)
    assert fast.rates.items() <= full.rates.items()
    assert len(fast.rates) < 55
    assert fast.rate >= 0.985 * full.rate


def test_the_race_handles_regression():
    options = {"task": "regression", "log2c": (-3, 9, 2)}
    full = boostsvm.grid_search(*curve(), **options)
    assert boostsvm.grid_search(*curve(), search="fast", **options).rate <= 1.1 * full.rate


@pytest.mark.parametrize("memory", ["1M", "3M"])
def test_a_small_budget_gives_the_same_rates(memory):
    options = {"log2c": (-1, 5, 3), "log2g": (1, -3, -2)}
    points, labels = blobs(500, 4)
    assert boostsvm.grid_search(points, labels, memory=memory, **options) == boostsvm.grid_search(
        points, labels, **options
    )


def test_balanced_weights_are_inverse_class_frequencies(cli):
    search = ["grid", "sample:ionosphere", *SMALL_GRID, *NO_PICTURE]
    by_hand = cli(*search, "-w1", 351 / (2 * 126), "-w2", 351 / (2 * 225))
    assert cli(*search, "--class-weight", "balanced").out == by_hand.out != cli(*search).out
