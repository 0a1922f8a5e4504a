"""A file of labels is paired with the data by the order of its rows."""

import pytest
from tables import COUNT, LABELS, noise, table

import boostsvm
from boostsvm import BoostSVMError

pytestmark = pytest.mark.filterwarnings("ignore::boostsvm.errors.DataWarning")
IDS = [f"S{n:03}" for n in range(COUNT)]
VISITS = [f"S{n // 3}" for n in range(COUNT)]


@pytest.mark.parametrize(
    ("ids", "name", "label_ids"),
    [
        (IDS, "id", [*IDS[1:], "S999"]),
        (IDS, "ID", [f"T{n:03}" for n in range(COUNT)]),
        (IDS, "sample", [*IDS[:0:-1], "S999"]),
        (VISITS, "id", VISITS[::-1]),
    ],
)
def test_ids_that_disagree_stop_the_run(ids, name, label_ids):
    labels = table({name: label_ids, "class": LABELS}, name="labels")
    with pytest.raises(BoostSVMError, match="labels, line 2: its IDs are in another order"):
        boostsvm.load(table({"id": ids, "x": noise()}), labels=labels)


def test_ids_agree_in_any_spelling_of_their_numbers():
    labels = table({"id": [f"{n}.0" for n in range(COUNT)], "class": LABELS}, name="labels")
    assert len(boostsvm.load(table({"id": range(COUNT), "x": noise()}), labels=labels)) == COUNT
