"""What commands make of a text file as a whole."""

import pytest
from helpers import write
from tables import COUNT, LABELS, noise, table

SVM = ["--method", "svm", "-c", 1, "-g", 1]


@pytest.mark.parametrize("padding", ["", ",,"])
def test_footnotes_are_neither_learned_from_nor_answered(cli, padding):
    rows = "".join(
        f"R{n},{x},{label}\n" for n, (x, label) in enumerate(zip(noise(), LABELS, strict=True))
    )
    notes = f"{padding}\nWeighed twice{padding}\nSource: our lab{padding}\n"
    path = write("d.csv", f"Results{padding}\nid,x,class\n{rows}{notes}")
    assert f"{COUNT} rows, 1 feature," in cli("train", path, *SVM, "-o", "m").err
    assert len(cli("predict", "m", path).lines) == COUNT
    lone = cli("predict", "m", write("new.csv", "id,x\nR1,0.5\nR2,\n"))
    assert len(lone.lines) == 2 and "the answer is a guess: line 3" in lone.err


def test_a_column_dropped_from_unlike_sets_is_pointed_out(cli):
    table({"x": noise(), "y": noise(1), "Class": LABELS}, name="a")
    table({"x": noise(), "y": noise(1), "z": noise(2), "Class": LABELS}, name="b")
    options = ["--methods", "svm", "-c", 1, "-g", 1, "--scale", "minmax", "--folds", 2]
    assert "from every set" in cli("compare", "a", "b", "--drop", 1, *options).err
