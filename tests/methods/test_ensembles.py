"""Boosting and bagging against small examples computed independently."""

import math

import numpy as np
import pytest
from helpers import MEMORY, blobs, curve
from libsvm import svmutil

import boostsvm
from boostsvm.methods.boost import Boost
from boostsvm.methods.member_solver import MemberSolver
from boostsvm.methods.setup import TrainingSetup
from boostsvm.methods.training import Training
from boostsvm.options.settings import METHODS, Settings
from boostsvm.predictors.ballots import Ballots
from boostsvm.support.workers import Workers
from boostsvm.svm.kernels import Kernel
from boostsvm.svm.points import Points
from boostsvm.svm.problem import Formulation, Problem


def setup_for(labels, **settings):
    labels, classes = np.array(labels), max(labels) + 1
    points = Points.of(np.linspace(-1, 1, len(labels))[:, None])
    problem = Problem(points, labels, classes, Formulation(), np.ones(classes))
    weights = np.full(len(labels), 1 / len(labels))
    workers = Workers(MEMORY, MEMORY)
    return TrainingSetup(
        problem, Kernel("rbf", 1), 1.0, len(labels), weights, Settings(**settings), workers
    )


@pytest.fixture
def scripted(monkeypatch):
    """Boost members whose predictions are given. Also returns the D that each round drew by."""

    def run(labels, script):
        seen, answers = [], iter(script)
        draw, solve = Training.draw, MemberSolver.solve_one

        def logged_draw(training):
            seen.append(training.weights)
            return draw(training)

        def scripted_solve(solver, request):
            return solve(solver, request)._replace(predictions=np.array(next(answers, labels)))

        monkeypatch.setattr(Training, "draw", logged_draw)
        monkeypatch.setattr(MemberSolver, "solve_one", scripted_solve)
        return Boost().train(setup_for(labels, rounds=len(script))), seen

    return run


def test_two_rounds_worked_by_hand(scripted):
    result, seen = scripted([0, 0, 1, 1, 1], [[1, 0, 1, 1, 1], [0, 0, 0, 0, 1]])
    first, second = result.predictor.history.rounds
    assert (first.error, first.beta) == pytest.approx((1 / 5, math.log(2)))
    assert seen[1] == pytest.approx([1 / 2, 1 / 8, 1 / 8, 1 / 8, 1 / 8])
    assert (second.error, second.beta) == pytest.approx((1 / 4, math.log(3) / 2))
    assert result.final_weights == pytest.approx([1 / 3, 1 / 12, 1 / 4, 1 / 4, 1 / 12])
    assert [first.ensemble_error, second.ensemble_error] == [0.2, 0.2]


def test_a_member_at_chance_is_thrown_away_and_d_is_reset(scripted):
    result, seen = scripted([0, 0, 1, 1], [[1, 0, 1, 1], [1, 0, 1, 1], [0, 0, 1, 1]])
    assert [one.beta is None for one in result.predictor.history.rounds] == [False, True, False]
    assert seen[2].tolist() == [0.25] * 4
    # The faultless third member counts as wrong on half of one of the four rows.
    assert result.predictor.members[1].weight == pytest.approx(math.log(7) / 2)


def test_with_no_member_left_the_model_is_the_plain_svm(scripted):
    result, _ = scripted([0, 0, 1, 1], [[1, 1, 0, 0]] * 3)
    assert len(result.predictor.members) == 1
    assert "plain SVM" in result.predictor.history.stopped


def libsvm_member(points, targets, rows, options):
    model = svmutil.svm_train(targets[rows].tolist(), points[rows].tolist(), f"-q {options}")
    return np.array(svmutil.svm_predict([], points.tolist(), model, "-q")[0])


def drawn(seed, number, weights, size):
    return np.sort(np.random.default_rng([seed, number]).choice(len(weights), size, p=weights))


@pytest.mark.parametrize("classes", [2, 4])
def test_boosting_follows_the_papers_steps_with_libsvm_itself(classes):
    points, labels = blobs(18 + classes // 2, classes, spread=0.9)
    model = boostsvm.train(points, labels, method="boost", cost=3, gamma=1, rounds=5, seed=3)
    report, weights = model.inspect(), np.full(len(labels), 1 / len(labels))
    votes = np.zeros((len(labels), classes))
    for number, reported in enumerate(report["rounds"], 1):
        said = libsvm_member(points, labels, drawn(3, number, weights, len(labels)), "-c 3 -g 1")
        error = weights[said != labels].sum()
        beta = (math.log((1 - error) / error) + math.log(classes - 1)) / 2
        assert (reported["error"], reported["beta"]) == pytest.approx((error, beta))
        votes[np.arange(len(labels)), said.astype(int)] += beta
        assert reported["ensemble_error"] == np.mean(votes.argmax(axis=1) != labels)
        weights = weights * np.exp(np.where(said != labels, beta, -beta))
        weights /= weights.sum()
    final = {row["line"] - 1: row["weight"] for row in report["hardest_rows"]}
    assert final == pytest.approx(dict(enumerate(weights)))
    assert model.predict(points).tolist() == votes.argmax(axis=1).tolist()
    np.testing.assert_allclose(model.scores(points), votes / votes.sum(axis=1, keepdims=True))


def test_bagging_is_a_majority_vote_with_an_out_of_bag_score():
    points, labels = blobs(60, 3)
    model = boostsvm.train(
        points, labels, method="bagging", cost=2, gamma=1, rounds=9, sample_size=40
    )
    votes, unseen_votes = np.zeros((60, 3)), np.zeros((60, 3))
    for number in range(1, 10):
        rows = drawn(0, number, np.full(60, 1 / 60), 40)
        ballots = np.eye(3)[libsvm_member(points, labels, rows, "-c 2 -g 1").astype(int)]
        votes += ballots
        unseen_votes += ballots * ~np.isin(np.arange(60), rows)[:, None]
    assert model.predict(points).tolist() == votes.argmax(axis=1).tolist()
    right = (unseen_votes.argmax(axis=1) == labels)[unseen_votes.any(axis=1)]
    assert model.inspect()["out_of_bag"] == pytest.approx(100 * right.mean())


def test_bagging_svr_is_the_members_mean():
    points, targets = curve(50)
    model = boostsvm.train(points, targets, method="bagging", svm_type=3, cost=4, gamma=1, rounds=4)
    draws = [drawn(0, number, np.full(50, 0.02), 50) for number in range(1, 5)]
    members = [libsvm_member(points, targets, rows, "-s 3 -c 4 -g 1") for rows in draws]
    np.testing.assert_allclose(model.predict(points), np.mean(members, axis=0), atol=1e-9)


def test_a_tied_vote_goes_to_the_class_that_sorts_first():
    vote = Ballots(3, 2)
    vote.add(np.array([2, 1]), 0.5)
    vote.add(np.array([1, 0]), 0.5)
    assert vote.outcome().tolist() == [1, 0]


@pytest.mark.parametrize("method", ["boost", "bagging"])
def test_the_target_error_stops_the_rounds(method):
    points, labels = blobs(90, 2, spread=0.5)
    options = {"method": method, "cost": 50, "gamma": 8}
    errors = [
        r["ensemble_error"] for r in boostsvm.train(points, labels, **options).inspect()["rounds"]
    ]
    report = boostsvm.train(points, labels, target_error=0.02, **options).inspect()
    assert 1 < report["members"] == 1 + np.argmax(np.array(errors) <= 0.02) < 50
    assert "--target-error" in report["stopped"]


def test_a_tuned_c_grows_for_smaller_members_and_a_given_one_does_not():
    options = {"method": "bagging", "rounds": 2, "sample_size": 0.25}
    tuned = boostsvm.train("sample:sonar", **options).inspect()
    assert tuned["cost"] == 4 * tuned["tuning"]["cost"]
    assert boostsvm.train("sample:sonar", cost=3, **options).inspect()["cost"] == 3


def test_balance_evens_out_the_starting_weights_and_the_draws():
    setup = setup_for([0] * 36 + [1] * 4, balance=True)
    training = Training(setup)
    assert training.weights[36:].sum() == pytest.approx(0.5)
    assert np.bincount(training.targets[training.draw()]).tolist() == [20, 20]


@pytest.mark.parametrize("method", [method for method in METHODS if method != "svm"])
def test_balance_finds_more_of_a_rare_class(method):
    points, labels = blobs(1500, 10, spread=0.4, seed=4)
    rare = (labels == 0).astype(int)
    options = {"method": method, "cost": 1, "gamma": 0.5, "rounds": 10}
    g_means = [
        boostsvm.train(points[:400], rare[:400], balance=balance, **options).evaluate(
            points[400:], rare[400:], metric="g-mean"
        )
        for balance in (False, True)
    ]
    assert g_means[1] > g_means[0] + 5


def test_a_mislabelled_row_is_the_hardest():
    points, labels = blobs(80, 2, spread=0.08, seed=1)
    labels[17] = 1 - labels[17]
    report = boostsvm.train(points, labels, method="boost", cost=0.3, gamma=0.1, rounds=1).inspect()
    assert report["hardest_rows"][0]["line"] == 18


def test_the_margin_of_two_points_is_their_distance():
    points = np.array([[0.0, 0.0], [0.6, 0.8]])
    model = boostsvm.train(points, [0, 1], method="svm", kernel="linear", cost=1000)
    assert model.inspect()["margin"] == pytest.approx(1.0, rel=1e-5)


def test_adaboost_svm_narrows_its_kernel_after_each_failure_and_needs_no_search():
    rng = np.random.default_rng(0)
    points = rng.uniform(-1, 1, (300, 2))
    board = (np.floor(2 * points).sum(axis=1) % 2).astype(int)
    model = boostsvm.train(points, board, method="adaboost-svm")
    report, members = model.inspect(), iter(model._trained.predictor.members)
    assert report["tuning"] is None
    gamma, failed = None, False
    for one in report["rounds"]:
        if one["beta"] is None:
            failed = True
            continue
        previous, gamma = gamma, next(members).svm.kernel.gamma
        assert previous is None or (gamma > previous if failed else gamma == previous)
        failed = False
    assert gamma > model._trained.predictor.members[0].svm.kernel.gamma
    assert report["rounds"][-1]["ensemble_error"] < 0.2


@pytest.mark.parametrize("search", ["full", "fast"])
@pytest.mark.parametrize("classes", [2, 3])
def test_members_do_not_inherit_a_c_that_needs_equal_classes(search, classes):
    # Every cell scores 100%, so grid.py's tie rule gives the plain SVM the smallest C.
    points, labels = blobs(60, classes, spread=0.05)
    for method in ("bagging", "boost"):
        model = boostsvm.train(points, labels, method=method, rounds=15, search=search)
        assert model.evaluate(points, labels) == 100
    assert boostsvm.train(points, labels, method="svm").inspect()["cost"] == 2**-5
