"""What an ARFF file's header declares: the label, the inputs, and what omitted values mean."""

import pytest
from helpers import write
from tables import feature_names

import boostsvm
from boostsvm import BoostSVMError

HEAD = "@relation r\n@attribute x real\n@attribute Class {b,a}\n@attribute kind {u,v}\n"
ROWS = "0.5,a,u\n1.5,b,v\n2.5,b,u\n"


@pytest.mark.parametrize(
    ("head", "label", "features"),
    [
        (HEAD, "Class", ["x", "kind"]),
        (HEAD.replace("Class", "sort"), "kind", ["x", "sort"]),
        (HEAD + "# a note\n@inputs x\n@outputs kind\n", "kind", ["x"]),
    ],
)
def test_the_label_is_keels_output_or_the_class_or_the_last(head, label, features):
    data = boostsvm.load(write("d", f"{head}@data\n{ROWS}"))
    assert (data.schema.label.name, feature_names(data)) == (label, features)


def test_an_omitted_value_is_zero_or_the_first_one_declared():
    data = boostsvm.load(write("d", HEAD + "@data\n{0 0.5, 1 a}\n{2 v}\n{0 2.5}\n"))
    assert data.features.tolist() == [[0.5, 0], [0, 1], [2.5, 0]]
    assert [data.schema.classes[code] for code in data.targets] == ["a", "b", "b"]


def test_a_row_above_the_data_line_is_refused():
    with pytest.raises(BoostSVMError, match="line 5: expected @attribute or @data"):
        boostsvm.load(write("d", HEAD + ROWS))
