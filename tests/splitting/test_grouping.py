"""Rows that must share a fold."""

import numpy as np
import pytest
from helpers import blobs, write_rows
from scipy import sparse
from tables import COUNT, LABELS, cycled, feature_names, noise, table

import boostsvm
from boostsvm import BoostSVMError
from boostsvm.data.sources import samples

pytestmark = pytest.mark.filterwarnings("ignore::boostsvm.errors.DataWarning")
SUBJECTS = [n // 4 for n in range(COUNT)]


def with_ids(name, values, **options):
    columns = {name: values, "x": noise(), "z": noise(1), "class": LABELS}
    return boostsvm.load(table(columns), **options)


@pytest.mark.parametrize(
    ("name", "form"),
    [
        ("name", "rec_B{subject:02}_{take}"),
        ("file", "s{subject}-take{take}.wav"),
        ("v", "S{subject}{letter}"),
        ("v", "p{subject} ({take}).jpg"),
        ("v", "scans/sub-{subject}_ses-{letter}_run-1_bold.nii.gz"),
        ("v", "P{subject}_2020-0{take}-11"),
        ("v", "{take}_{word}.wav"),
        ("v", "{subject}_side{letter}"),
        ("v", "P{subject:03}"),
        ("subject", "{subject}"),
        ("site_id", "{subject}"),
        ("Speaker Name", "{word}"),
    ],
)
def test_ids_that_repeat_group_by_default(name, form):
    ids = [
        form.format(subject=n // 4, take=n % 4, letter="abcd"[n % 4], word="o" * (1 + n // 4))
        for n in range(COUNT)
    ]
    data = with_ids(name, ids)
    assert (feature_names(data), data.grouping().codes.tolist()) == (["x", "z"], SUBJECTS)
    assert f"column 1 ({name})" in data.grouping().how
    assert with_ids(name, ids, drop=1).grouping().codes.tolist() == SUBJECTS
    assert with_ids(name, ids, group="none").grouping() is None


@pytest.mark.parametrize("form", ["row_{n}", "{kind}_{count}"])
def test_counted_rows_and_stems_that_are_the_classes_do_not_group(form):
    kinds = cycled(*"abcdef")
    ids = [form.format(n=n, kind=kinds[n], count=n // 6) for n in range(COUNT)]
    assert boostsvm.load(table({"v": ids, "x": noise(), "class": kinds})).grouping() is None


def test_serial_codes_that_behave_like_subjects_stop_the_run_and_others_are_categories():
    for ids in ([f"S{n}" for n in SUBJECTS], cycled(*(f"S{n:02}" for n in range(12)))):
        with pytest.raises(BoostSVMError, match="group=1, or keep=1"):
            with_ids("v", ids)
    assert "v" in feature_names(with_ids("v", cycled(*(f"S{n:02}" for n in range(15)))))


def test_a_named_column_groups_and_is_no_feature():
    data = with_ids("ward", cycled("east", "west", "?"), group="ward")
    assert feature_names(data) == ["x", "z"]
    assert data.grouping().codes[:6].tolist() == [0, 1, 2, 0, 1, 3]
    assert data[np.array([1, 2, 4])].grouping().codes.tolist() == [0, 1, 0]
    assert data[np.array([0, 1])].grouping() is None


@pytest.mark.parametrize(
    ("group", "message"), [("class", "no other role"), ("ward", "one value"), ([1, 2], "2 IDs")]
)
def test_a_group_that_cannot_work_is_refused(group, message):
    with pytest.raises(BoostSVMError, match=message):
        with_ids("ward", cycled("east"), group=group, label="class")


def test_arrays_and_libsvm_files_take_an_id_for_each_row():
    points, labels = blobs(COUNT)
    file = write_rows("d", points, labels)
    for data in [(points, labels), (file,)]:
        assert (
            boostsvm.load(*data, group=np.array(SUBJECTS) * 7).grouping().codes.tolist() == SUBJECTS
        )
    with pytest.raises(BoostSVMError, match="only a table"):
        boostsvm.load(file, group=2)


@pytest.mark.parametrize("width", [6, 200_000])
def test_copies_of_a_row_are_held_together(width):
    rows = sparse.random_array((15, width), density=6 / width, rng=0, format="csr")[SUBJECTS]
    data = boostsvm.load(rows, LABELS)
    assert (data.grouping().codes.tolist(), data.grouping().how) == (SUBJECTS, "repeated rows")
    assert data[np.arange(0, COUNT, 4)].grouping() is None
    assert boostsvm.load(rows, LABELS, group="none").grouping() is None


def test_copies_with_missing_cells_are_copies():
    columns = {name: np.array(noise(seed))[SUBJECTS] for seed, name in enumerate("uvw")}
    data = boostsvm.load(table({**columns, "gap": ["?"] * 8 + [0.5] * 52, "class": LABELS}))
    assert data.grouping().codes.tolist() == SUBJECTS


def test_copies_join_their_subjects():
    points, labels = blobs(COUNT)
    points[4:6] = points[:2]
    grouping = boostsvm.load(points, labels, group=SUBJECTS).grouping()
    assert grouping.codes.tolist() == [max(0, subject - 1) for subject in SUBJECTS]
    assert grouping.how == "rows of one group, and repeated rows"


@pytest.mark.parametrize("is_one_hot", [False, True])
def test_coincidences_of_coarse_data_stay_apart(is_one_hot):
    answers = np.random.default_rng(0).integers(0, 3, (200, 4))
    rows = np.eye(3)[answers].reshape(200, 12) if is_one_hot else answers
    assert boostsvm.load(rows, np.arange(200) % 2).grouping() is None


def test_copies_in_a_narrow_table_are_told_from_coincidences():
    people = np.random.default_rng(0).integers([0, 18, 30], [2, 70, 150], (100, 3))
    assert boostsvm.load(people[np.arange(400) // 4], np.arange(400) % 2).grouping() is not None
    crowd = np.random.default_rng(0).integers([0, 18, 1], [2, 70, 4], (400, 3))
    assert boostsvm.load(crowd, np.arange(400) % 2).grouping() is None


@pytest.mark.parametrize("name", samples.all_samples())
def test_the_samples_need_no_grouping(name):
    assert boostsvm.load(name).grouping() is None


def with_rare_class_copied(rows, rare, copies):
    """The rows and their labels, and for each the row that it copies."""
    originals = np.concatenate([np.arange(len(rows)), np.tile(np.arange(rare), copies)])
    return rows[originals], originals < rare, originals


def test_few_copies_are_held_together_if_they_fill_a_rare_class():
    points = np.random.default_rng(0).normal(size=(1500, 5))
    rows, labels, originals = with_rare_class_copied(points, rare=12, copies=1)
    assert boostsvm.load(rows, labels).grouping().codes.tolist() == originals.tolist()


@pytest.mark.parametrize(("rare", "copies"), [(30, 1), (50, 6), (120, 2)])
@pytest.mark.parametrize("seed", range(3))
def test_a_class_of_coarse_data_is_held_together_only_if_it_was_copied(rare, copies, seed):
    answers = np.random.default_rng(seed).integers(0, 4, (600, 6))
    assert boostsvm.load(answers, np.arange(600) < rare).grouping() is None
    rows, labels, originals = with_rare_class_copied(answers, rare, copies)
    codes = boostsvm.load(rows, labels).grouping().codes
    assert (codes == codes[originals]).all()


def test_a_slip_in_a_small_class_does_not_group():
    points, labels = blobs(300, classes=10)
    first, second = np.flatnonzero(labels == 0)[:2]
    points[second] = points[first]
    assert boostsvm.load(points, labels).grouping() is None
