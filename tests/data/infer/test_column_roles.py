"""Which column is the label, and which must not be features."""

import numpy as np
import pytest
from helpers import write
from tables import COUNT, LABELS, cycled, feature_names, noise, table, with_feature, with_label

import boostsvm
from boostsvm import BoostSVMError

pytestmark = pytest.mark.filterwarnings("ignore::boostsvm.errors.DataWarning")
CODES = np.random.default_rng(0).integers(100_000, 999_999, COUNT).tolist()
NAMES = [f"{'abcdefghi'[n % 9]} {'vwxyz'[n % 5]}" for n in range(COUNT)]


@pytest.mark.parametrize(
    ("columns", "candidates"),
    [
        ([noise(), cycled(4, 6), cycled(1, 2, 3), NAMES], [1, 3]),
        ([cycled(*"abcdef"), noise(), noise(1)], [1, 3]),
        ({"age": noise(), "survived": cycled(0, 1), "sex": LABELS}, [2, 3]),
        ({"age": noise(), "flag": cycled(0, 1), "port": cycled(*"CQS")}, [2, 3]),
        ({"X1": noise(), "X2": cycled(1, 2), "Y1": noise(1), "Y2": noise(2)}, [3, 4]),
    ],
)
def test_weak_evidence_stops_with_the_candidates_and_their_values(columns, candidates):
    with pytest.raises(BoostSVMError, match=r"(?s)the label could be .* values \(") as caught:
        boostsvm.load(table(columns))
    assert all(f"label={number}" in str(caught.value) for number in candidates)


def test_of_two_last_columns_that_agree_neither_is_taken_for_the_target():
    columns = [cycled(*"abc"), noise(), noise(1)]
    assert boostsvm.load(table(columns), task="regression").schema.label.position == 2
    with pytest.raises(BoostSVMError, match=r"(?s)label=4 .* label=3 "):
        boostsvm.load(table([*columns, [2 * x for x in noise(1)]]), task="regression")


@pytest.mark.parametrize("values", [range(20, 45), range(40)])
def test_many_whole_targets_are_not_taken_for_classes(values):
    rows = list(values) * 4
    with pytest.raises(BoostSVMError, match="task='regression'"):
        boostsvm.load(table({"x": np.sin(range(len(rows))), "target": rows}))


def test_letters_numbered_from_one_are_classes():
    assert len(with_label(cycled(*range(1, 27))).schema.classes) == 26


@pytest.mark.parametrize(
    ("values", "place"),
    [(CODES, 0), (CODES[:15] * 4, 0), (CODES[:20] * 3, 1), ([f"{c % 999:04}" for c in CODES], 1)],
    ids=["leading", "leading and repeated", "deciding the label", "padded"],
)
def test_record_codes_stop_the_run_whatever_their_header(values, place):
    columns = [("x", noise()), ("class", LABELS)]
    columns.insert(place, ("mrn", values))
    with pytest.raises(
        BoostSVMError, match=rf"\(mrn\) looks like an ID .* (drop|group)={place + 1}"
    ):
        boostsvm.load(table(dict(columns)))
    assert "mrn" in feature_names(boostsvm.load("d", keep="mrn"))


@pytest.mark.parametrize(
    ("name", "values"),
    [("patient", CODES), ("v", NAMES), ("v", [f"P{n // 4:02}" for n in range(COUNT)])],
)
def test_sure_identifiers_are_left_out(name, values):
    data = boostsvm.load(table({name: values, "x": noise(), "class": LABELS}))
    assert (feature_names(data), "keep=1" in data.notes[0]) == (["x"], True)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("price", CODES),
        ("v", [code // 100 * 100 for code in CODES]),
        ("subject", cycled("art", "law", "maths", "music")),
        ("patient", [0] * 50 + list(range(10))),
    ],
)
def test_quantities_and_categories_are_features(name, values):
    assert with_feature(values, name).notes == ()


@pytest.mark.parametrize("words", [(0, 1), (-1, 1), (2, 1), (False, True), ("nein", "ja")])
@pytest.mark.parametrize("order", ["x a b c", "a x b c"])
def test_one_hot_columns_never_predict_each_other(words, order):
    columns = {name: [words[n % 3 == k] for n in range(COUNT)] for k, name in enumerate("abc")}
    data = table({name: columns.get(name, noise()) for name in order.split()})
    for dropped in ([], ["a"]):
        with pytest.raises(BoostSVMError, match="spell one label"):
            boostsvm.load(data, label="c", drop=dropped)
    assert feature_names(boostsvm.load(data, label="c", drop="a,b")) == ["x"]
    assert len(feature_names(boostsvm.load(data, label="c", keep="a,b"))) == 3


def test_columns_that_merely_exclude_the_label_are_features_unless_named_alike():
    on, other = cycled(1, 0, 0), cycled(0, 1, 0)
    assert (
        len(boostsvm.load(table({"x": noise(), "u": other, "v": on}), label="v").schema.columns)
        == 2
    )
    with pytest.raises(BoostSVMError, match="spell one label"):
        boostsvm.load(table({"x": noise(), "kind_u": other, "kind_v": on}), label="kind_v")


def test_long_measurements_are_features():
    columns = {"Schritte": [10_000 + code % 9_000 for code in CODES], "Blut": CODES, "y": LABELS}
    data = boostsvm.load(table(columns))
    assert feature_names(data) == ["Schritte", "Blut"]
    assert "(Blut) is a feature; if it is an ID" in data.notes[-1]


def test_all_doubtful_columns_are_named_at_once():
    padded = [f"{code % 999:04}" for code in CODES]
    with pytest.raises(BoostSVMError, match="drop='1,3', or keep='1,3'"):
        boostsvm.load(table({"u": CODES, "x": noise(), "v": padded, "class": LABELS}))


@pytest.mark.parametrize("spelled", [lambda n: n + 1, lambda n: 3001 + 7 * n, "o".__mul__])
def test_a_column_that_behaves_like_subjects_is_never_a_silent_feature(spelled):
    subjects = np.arange(COUNT) // 4 + 1
    mixed = np.random.default_rng(0).permutation(subjects)

    def load(subjects, labels):
        ids = [spelled(int(subject)) for subject in subjects]
        return boostsvm.load(table({"Proband": ids, "x": noise(), "class": labels}))

    with pytest.raises(BoostSVMError, match="group=1, or keep=1"):
        load(subjects, subjects % 2)
    assert "group=1" in load(subjects, LABELS).notes[0]
    assert "group=1" in load(mixed, mixed % 2).notes[0]
    assert load(mixed, LABELS).notes == ()


def test_a_label_that_looks_like_an_id_is_taken_or_offered():
    numbered, flag = cycled(*range(12)), cycled(0, 1, 1, 0, 1)
    data = boostsvm.load(table({"x": noise(), "flag": flag, "class_id": numbered}))
    assert (data.schema.label.name, data.notes) == ("class_id", ())
    assert boostsvm.load(table({"x": noise(), "writer": numbered})).schema.label.name == "writer"
    for columns in (
        {"x": noise(), "flag": flag, "writer": numbered},
        {"x": noise(), "flag": flag, "fault": [f"F{n // 5:02}" for n in range(COUNT)]},
        {"class_id": numbered, "x": noise(), "flag": flag},
    ):
        with pytest.raises(BoostSVMError, match=r"(?s)the label could be .* with 12 values"):
            boostsvm.load(table(columns))


def test_a_sex_is_no_rival_of_the_last_column():
    data = boostsvm.load(table({"age": noise(), "s": cycled(*"FM"), "Drug": cycled(*"ABC")}))
    assert data.schema.label.name == "Drug"


def test_the_label_under_other_names_is_pointed_out():
    data = boostsvm.load(table({"x": noise(), "v": cycled(7, 8, 9), "class": cycled(*"abc")}))
    assert "label again; if so, add drop=2" in data.notes[0]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("train", cycled(0, 1, 1)),
        ("is_test", cycled(False, True)),
        ("fold", cycled(1, 2, 3)),
        ("Usage", cycled("Training", "Test", "val")),
    ],
)
def test_a_split_flag_is_never_guessed_to_be_the_label(name, values):
    data = table({"u": noise(), "v": noise(1), name: values})
    with pytest.raises(BoostSVMError, match=rf"\({name}\) seems to mark a split"):
        boostsvm.load(data)
    assert boostsvm.load(data, label=name).schema.label.name == name


@pytest.mark.parametrize("last", ["call", "call.1"])
def test_a_repeated_name_is_never_guessed_to_be_the_label(last):
    calls = cycled("on", "off", "on")
    rows = table([noise(), LABELS, noise(1), calls]).read_text("utf-8")
    data = write("d", f"u,call,v,{last}\n{rows}")
    with pytest.raises(BoostSVMError, match="the label could be"):
        boostsvm.load(data)
    assert boostsvm.load(data, label=4).schema.classes == ("off", "on")


def test_an_exact_name_goes_before_one_in_another_case_which_must_be_the_only_one():
    data = table({"Temp": noise(), "temp": noise(1), "Mass": noise(2), "class": LABELS})
    assert feature_names(boostsvm.load(data, drop="temp, mass")) == ["Temp"]
    with pytest.raises(BoostSVMError, match="'TEMP' does not name one column; give a number"):
        boostsvm.load(data, drop="TEMP")
