"""A pandas index names the rows: it holds subjects together, and must match that of y."""

import numpy as np
import pandas as pd
import pytest

import boostsvm
from boostsvm import BoostSVMError, DataWarning

SUBJECT = np.repeat(np.arange(20), 6)
VISIT = np.tile(np.arange(6), 20)


def visits(**index_levels):
    """Each subject has features of their own, and a class that has nothing to do with them."""
    rng = np.random.default_rng(0)
    points = rng.normal(size=(20, 8))[SUBJECT] + rng.normal(0, 0.05, (120, 8))
    frame = pd.DataFrame(points).add_prefix("x")
    frame["class"] = np.array(["ill", "well"])[SUBJECT % 2]
    return frame.assign(**index_levels).set_index(list(index_levels))


def groups(frame, **options):
    subjects = boostsvm.load(frame, **options).subjects
    return subjects and subjects.codes.tolist()


@pytest.mark.parametrize(
    "levels",
    [
        {"subject": SUBJECT},
        {"mouse": [chr(ord("a") + number) for number in SUBJECT]},
        {"file": [f"S{s:02}_run{v}" for s, v in zip(SUBJECT, VISIT, strict=True)]},
        {"subject": SUBJECT, "visit": VISIT},
        {"visit": VISIT, "mouse": SUBJECT},
        {"arm": SUBJECT % 2, "site": SUBJECT // 10, "mouse": SUBJECT, "visit": VISIT},
    ],
)
def test_a_named_index_holds_its_subjects_together_and_is_no_feature(levels):
    with pytest.warns(DataWarning, match="the index .* share a fold"):
        data = boostsvm.load(visits(**levels))
    assert data.subjects.codes.tolist() == SUBJECT.tolist()
    assert data.features.shape == (120, 8)


def test_subjects_in_the_index_do_not_leak():
    def accuracy(**options):
        study = {"methods": "svm", "cost": 10, "gamma": 1, "folds": 5, **options}
        return boostsvm.compare(visits(subject=SUBJECT), **study).results[0]["accuracy"]

    assert accuracy(group="none") > 95
    assert accuracy() == accuracy(group=SUBJECT) < 80


def test_group_can_name_a_level_and_an_id_column_is_not_chained_to_the_index():
    assert groups(visits(subject=SUBJECT, visit=VISIT), group="visit") == VISIT.tolist()
    frame = visits(visit=VISIT)
    frame.insert(0, "patient", SUBJECT)
    assert groups(frame) == SUBJECT.tolist()


def test_an_index_that_names_no_subjects_holds_nothing_together():
    assert groups(visits(row=np.arange(120))) is None
    assert groups(visits(arm=SUBJECT % 2)) is None
    assert groups(visits(subject=SUBJECT).rename_axis(None)) is None


@pytest.mark.parametrize("name", ["y", "weight", "group"])
def test_a_series_with_the_frames_index_in_another_order_is_refused(name):
    frame = visits(subject=SUBJECT, visit=VISIT)
    labels = frame.pop("class")
    given = {"y": labels, "weight": 1 + abs(frame.x0), "group": frame.x1.round()}
    expected = boostsvm.load(frame, **given).fingerprint()
    reversed_series = given[name][::-1]
    with pytest.raises(BoostSVMError, match=f"^{name} has the DataFrame's index in another order"):
        boostsvm.load(frame, **given | {name: reversed_series})
    for matched in (reversed_series.loc[frame.index], given[name].reset_index(drop=True)):
        assert boostsvm.load(frame, **given | {name: matched}).fingerprint() == expected


def test_a_model_is_not_scored_against_labels_in_another_order():
    frame = visits(row=np.arange(120))
    labels = frame.pop("class")
    model = boostsvm.train(frame, labels, method="svm", cost=1, gamma=1)
    with pytest.raises(BoostSVMError, match="another order"):
        model.evaluate(frame, labels.sort_values())


def test_the_index_loses_a_row_of_totals_with_the_table():
    frame = visits(subject=SUBJECT + 1)
    frame.iloc[:, :8] = abs(frame.iloc[:, :8])
    frame.loc[0] = [*frame.iloc[:, :8].sum(), "ill"]
    assert groups(frame) == SUBJECT.tolist()
