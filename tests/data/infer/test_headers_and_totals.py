"""Rows that are no data: those of a header, and a row of sums."""

import numpy as np
import pandas as pd
import pytest
from helpers import write
from tables import COUNT, LABELS, cycled, feature_names, noise, table

import boostsvm
from boostsvm import BoostSVMError, DataWarning

pytestmark = pytest.mark.filterwarnings("ignore::boostsvm.errors.DataWarning")
SVM = {"method": "svm", "cost": 10, "gamma": 1, "scale": "minmax"}
BODY = "".join(f"{u},{v},{label}\n" for u, v, label in zip(noise(), noise(1), LABELS, strict=True))


@pytest.mark.parametrize("label_place", [0, 1111, 2400])
def test_a_header_of_thousands_of_numbers(label_place):
    spectra = np.random.default_rng(0).normal(size=(2400, 12)).round(3)
    columns = [(900 + 2 * place, values) for place, values in enumerate(spectra)]
    columns.insert(label_place, ("class", LABELS[:12]))
    data = boostsvm.load(table(dict(columns)))
    assert (len(data), data.schema.classes, data.notes) == (12, ("a", "b"), ())


def test_a_header_of_numbers_alone_is_told_from_rows_that_rise_too():
    spectra = np.random.default_rng(0).normal(size=(80, COUNT)).round(3)
    labels = write("l", "\n".join(LABELS))
    named = {400 + 1.5 * place: values for place, values in enumerate(spectra)}
    assert feature_names(boostsvm.load(table(named), labels=labels))[0] == "400.0"
    rising = (abs(spectra) + 0.01).cumsum(axis=0).round(3)
    assert feature_names(boostsvm.load(table(list(rising)), labels=labels))[0] is None


@pytest.mark.parametrize(
    ("head", "skipped"),
    [
        ("u,v,class\nHow far?,How long?,Which?\n{u},{v},{c}\n", "2, 3"),
        ("u,v,class\nkg,cm,\n", "2"),
        ("u,v,class\nkg,kg,name\n", "2"),
        ("u,v,class\nkg,cm,-\n", "2"),
        ("size,size,outcome\nu,v,class\n", "1"),
        (",1,2\nu,v,class\n", "1"),
        ("7,3,12\nu,v,class\nkg,cm,\n", "1, 3"),
    ],
)
def test_several_header_rows(head, skipped):
    data = boostsvm.load(write("d", head + BODY))
    assert (feature_names(data), data.features[:, 0].tolist()) == (["u", "v"], noise())
    assert data.notes == (f"skipped as a title or comment: line {skipped}",)
    assert len(boostsvm.train(data, **SVM).predict("d")) == COUNT


@pytest.mark.parametrize(
    "rows", ["n.d.,n.d.,a\n" + BODY, "low,0.5,c\n" + BODY, f"n.d.,n.d.,\n{BODY}n.d.,1,a\n"]
)
def test_a_first_row_with_stray_text_is_no_header(rows):
    with pytest.raises(BoostSVMError, match=r"line 2: .* not a plain number"):
        boostsvm.load(write("d", f"u,v,class\n{rows}"))


def costs():
    cost = [round(20 + 3 * value, 2) for value in noise()]
    return pd.DataFrame({"site": cycled("x", "y"), "u": noise(1), "n": cycled(1, 2, 5), "y": cost})


def summary(name, values):
    return pd.DataFrame([{"site": name, **values.round(2)}])


def with_totals(layout):
    body = costs()
    numbers = body.drop(columns="site")
    parts = {
        "body": body,
        "total": summary("Total", numbers.sum()),
        "unnamed": summary(None, numbers.sum()),
        "partial": summary(None, numbers[["y"]].sum()),
        "mean": summary("Mean", numbers.mean()),
    }
    return pd.concat([parts[name] for name in layout.split()], ignore_index=True)


@pytest.mark.parametrize(
    ("layout", "lines"),
    [
        ("body total", "62"),
        ("body unnamed", "62"),
        ("body partial", "62"),
        ("total body", "2"),
        ("body mean total", "62, 63"),
        ("body total mean", "62, 63"),
    ],
)
def test_a_row_of_sums_is_left_out(layout, lines):
    clean = boostsvm.load(costs(), task="regression")
    frame = with_totals(layout)
    frame.to_csv("d.csv", index=False)
    data = boostsvm.load("d.csv", task="regression")
    assert data.fingerprint() == clean.fingerprint()
    assert f"line {lines} holds the sums" in data.notes[0]
    assert boostsvm.load(frame, task="regression").fingerprint() == clean.fingerprint()


def test_a_workbooks_row_of_sums_is_left_out_beyond_its_first_rows():
    body = pd.concat([costs()] * 3).drop(columns="site")
    pd.concat([body, body.sum().to_frame().T]).to_excel("d.xlsx", index=False)
    assert len(boostsvm.load("d.xlsx", task="regression")) == 3 * COUNT


def test_a_frame_keeps_its_classes_and_subjects_below_a_row_of_sums():
    frame = with_totals("total body").drop(columns="site")
    frame["class"] = [30, *cycled(0, 1)]
    frame.index = pd.Index(["all", *(f"P{n // 4}" for n in range(COUNT))], name="patient")
    data = boostsvm.load(frame, label="class")
    assert (data.schema.classes, data.targets.tolist()) == ((0, 1), cycled(0, 1))
    assert data.grouping().codes.tolist() == [n // 4 for n in range(COUNT)]


def test_a_test_files_row_of_sums_is_not_scored():
    model = boostsvm.train(costs(), task="regression", **SVM)
    with pytest.warns(DataWarning, match="is not scored"):
        assert model.evaluate(with_totals("body unnamed")) == model.evaluate(costs())


def test_no_row_of_random_small_numbers_is_taken_for_sums():
    rng = np.random.default_rng(0)
    for _ in range(100):
        columns = {"u": rng.choice([-1, 1], 12), "v": rng.poisson(1, 12), "class": LABELS[:12]}
        assert len(boostsvm.load(table(columns), keep="u,v")) == 12
