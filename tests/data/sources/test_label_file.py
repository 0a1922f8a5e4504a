"""Labels in a file of their own."""

import pytest
from helpers import write
from tables import COUNT, LABELS, cycled, feature_names, noise, table

import boostsvm
from boostsvm import BoostSVMError

SVM = ["--method", "svm", "-c", 1, "-g", 1]
IDS = [f"S{n:03}" for n in range(COUNT)]
VISITS = [f"S{n // 3}" for n in range(COUNT)]


def lines(name, values):
    return write(name, "".join(f"{value}\n" for value in values))


@pytest.mark.parametrize("header", [[], ["kind"]])
@pytest.mark.parametrize("form", ["{} {} ", "1:{} 2:{}"])
def test_labels_may_come_apart(cli, header, form):
    labels = ["very high" if x > 0 else "low" for x in noise()]
    for name, count in (("d", COUNT), ("t", 20)):
        lines(name, map(form.format, noise()[:count], noise(1)))
        lines(f"{name}.labels", header + labels[:count])
    data = boostsvm.load("d", labels="d.labels")
    assert [data.schema.classes[code] for code in data.targets] == labels
    apart = ["--labels", "d.labels", "--test", "t", "--test-labels", "t.labels", "--scale", "none"]
    assert "/20)" in cli("train", "d", *apart, *SVM, "-o", "m").out
    assert "/20)" in cli("predict", "m", "t", "--labels", "t.labels").err
    assert len(cli("predict", "m", "t").lines) == 20
    assert "lines for 60 rows" in cli("train", "d", "--labels", "t.labels", status=1).err
    assert "also an input" in cli("train", "d", *apart, "-o", "d.labels", status=1).err


def test_a_table_of_labels_gives_its_label_and_must_be_in_order():
    ids = [f"row_{n}" for n in range(COUNT)]
    table({"id": ids, "x": noise()})
    data = boostsvm.load("d", labels=table({"id": ids, "Class": LABELS}, name="l"))
    assert (feature_names(data), data.targets.tolist()) == (["x"], cycled(0, 1))
    with pytest.raises(BoostSVMError, match="another order"):
        boostsvm.load("d", labels=table({"id": ids[::-1], "Class": LABELS}, name="l"))
    table({"x": noise(), "id": ids}, name="e")
    with pytest.raises(BoostSVMError, match="another order"):
        boostsvm.load("e", labels=table({"Class": LABELS, "id": ids[::-1]}, name="l"))
    with pytest.raises(BoostSVMError, match="61 lines for 60 rows"):
        boostsvm.load("d", labels=lines("l", [*LABELS, "a"]))


def test_a_config_finds_labels_beside_itself():
    table([noise(), noise(1)], name="study/d")
    lines("study/l", LABELS)
    keys = "path = 'd'\nlabels = 'l'\ntest = 'd'\ntest_labels = 'l'"
    config = write("study/c.toml", f"[[datasets]]\n{keys}")
    assert boostsvm.compare(config=config, methods="svm", cost=1, gamma=1).failures == {}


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
