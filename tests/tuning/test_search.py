"""Which search runs, and what keeps it and the members' draws bounded."""

import numpy as np
import pytest
from helpers import blobs, curve, sample, write_rows

import boostsvm
from boostsvm.methods import method
from boostsvm.methods.lookup import built_in_method
from boostsvm.model.trainer import Trainer
from boostsvm.options.settings import Settings
from boostsvm.support.progress import Listener
from boostsvm.support.workers import Threads
from boostsvm.tuning import effort, validation
from boostsvm.tuning.search import search
from boostsvm.tuning.validation import Validation


@pytest.mark.parametrize(
    ("rows", "regression", "given", "expected"),
    [
        (699, False, {}, "full"),
        (700, False, {}, "fast"),
        (2000, False, {"gamma": 1}, "full"),
        (4001, False, {}, "growing"),
        (9000, False, {"tune_rows": 500}, "full"),
        (9000, False, {"tune_rows": 5000}, "fast"),
        (100, False, {"kernel": "linear"}, "fast"),
        (100, False, {"kernel": "linear", "log2c": (-5, 5, 2)}, "full"),
        (100, True, {}, "fast"),
        (9000, False, {"search": "full"}, "full"),
    ],
)
def test_the_default_search_follows_the_datas_shape(rows, regression, given, expected):
    strata = np.arange(rows) % (1 if regression else 2)
    assert (
        built_in_method("svm").with_defaults(Settings(**given), strata, regression).search
        == expected
    )


def test_the_output_names_the_search_and_grid_stays_exact(cli):
    data = write_rows("d", *blobs(720, spread=0.1))
    assert "by the fast search" in cli("train", data, "--method", "svm").out
    assert "by the full search" in cli("train", "sample:iris", "--method", "svm").out
    assert len(boostsvm.grid_search(data).rates) == 110
    assert len(boostsvm.grid_search(data, search="auto").rates) < 55


@pytest.fixture
def solved(monkeypatch):
    """The number of rows and the cell of each fold that a search runs."""
    log, run = [], Validation.run

    def logged(self, wanted):
        wanted = list(wanted)
        log.extend((len(self.shared.problem), cell) for cell, _ in wanted)
        return run(self, wanted)

    monkeypatch.setattr(Validation, "run", logged)
    return log


@pytest.mark.parametrize("kernel", ["linear", "polynomial"])
def test_the_race_does_not_climb_to_a_c_that_cannot_win(solved, kernel):
    options = {"kernel": kernel, "scale": "minmax"}
    fast = boostsvm.grid_search(*blobs(200, 2, spread=0.9), search="fast", **options)
    degree = 3 * (kernel == "polynomial")
    assert max(cell.log2c + degree * cell.log2g for _, cell in solved) <= 7
    cheap = {"log2c": (-5, 5, 2), "log2g": (-1, -7, -2)}
    full = boostsvm.grid_search(*blobs(200, 2, spread=0.9), **cheap, **options)
    assert fast.rate >= full.rate - 1
    shared = fast.rates.keys() & full.rates.keys()
    assert [fast.rates[cell] for cell in shared] == [full.rates[cell] for cell in shared] != []


def test_the_race_climbs_while_c_pays():
    points, _ = curve(150)
    targets = 3 * np.sin(2 * points[:, 0]) + points[:, 1]
    found = boostsvm.train(points, targets, method="svm", task="regression", epsilon=0.001)
    assert found.evaluate(points, targets, metric="r2") > 0.9999


@pytest.mark.parametrize("given", [{}, {"cost": 8}, {"gamma": 32}])
def test_the_race_finds_a_narrow_kernel(given):
    points = np.random.default_rng(0).uniform(-1, 1, (800, 2))
    board = np.floor(2.5 * points).sum(axis=1) % 2
    assert boostsvm.grid_search(points, board, search="fast", log2g=(7, -15, -2), **given).rate > 82


def test_idle_cores_run_ahead_without_changing_the_race(monkeypatch):
    jobs_run = []
    run_fold_job = validation.run_fold_job

    def logged(shared, job, workers):
        jobs_run.append(job)
        return run_fold_job(shared, job, workers)

    monkeypatch.setattr(validation, "run_fold_job", logged)

    def tuning(jobs):
        jobs_run.clear()
        with Threads(jobs, None, Listener()) as workers:
            trainer = Trainer(boostsvm.load(*blobs(300, 3, spread=0.9)), "none", "rbf", workers)
            settings = Settings().updated(search="fast")
            return search(trainer.problem(settings), trainer.grid(settings), settings, workers)

    alone = tuning(1)
    needed = set(jobs_run)
    assert tuning(7) == alone
    assert needed < set(jobs_run)
    assert len(set(jobs_run)) == len(jobs_run)


def test_a_growing_search_tries_few_cells_on_its_largest_sample(solved, monkeypatch):
    monkeypatch.setattr(effort, "FIRST_SAMPLE", 100)
    monkeypatch.setattr(effort, "_LAST_PAIR", 500)
    found = boostsvm.train("sample:breast-w", method="svm", search="growing", jobs=1).inspect()
    sizes = [rows for rows, _ in set(solved)]
    assert sorted(set(sizes)) == [125, found["tuning"]["rows"]] == [125, 500]
    assert found["tuning"]["rate"] > 96
    again = boostsvm.train("sample:breast-w", method="svm", search="growing", jobs=3)
    assert again.inspect() == found


@pytest.mark.parametrize(("name", "size"), [("wdbc", 200), ("wine", None), ("ionosphere", 200)])
def test_the_default_draw_is_bounded_by_its_largest_pair(cli, monkeypatch, name, size):
    monkeypatch.setattr(method, "_MOST_ROWS_IN_A_PAIR", 200)
    train = ["train", sample(name), "--method", "bagging", "--rounds", 2, "--format", "json"]
    found = cli(*train, "--search", "fast", "-o", "m").json
    assert boostsvm.load_model("m").inspect()["settings"]["sample_size"] == size
    assert ("--sample-size 200" in found["options"]) == bool(size)


@pytest.mark.parametrize(
    ("rows", "expected"),
    [(900, [900]), (4100, [2050]), (10_000, [2000, 5000]), (10**5, [2000, 8000])],
)
def test_a_regression_grows_to_half_of_its_rows(rows, expected):
    assert effort.sample_sizes(Settings(search="growing"), np.zeros(rows, int), True) == expected
