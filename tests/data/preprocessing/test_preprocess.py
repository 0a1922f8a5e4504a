import numpy as np
import pytest
from helpers import MEMORY, blobs, write, write_rows
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import boostsvm
from boostsvm.data.preprocessing.preprocessor import Preprocessor, needs_scaling
from boostsvm.data.preprocessing.scaling import six_digits
from boostsvm.support.arrays import dense


@given(
    st.lists(
        st.floats(-1e100, 1e100) | st.integers(-4096, 4096).map(lambda n: n / 4096), min_size=1
    )
)
def test_six_digits_is_what_printf_gives(values):
    assert six_digits(np.array(values)).tolist() == [float(f"{value:g}") for value in values]


def test_everything_is_learned_from_the_training_rows():
    data = boostsvm.load(write("d", "x,c,class\n0,u,a\n?,v,b\n4,u,a\n10,v,b\n1000,w,a\n?,u,b\n"))
    learned = Preprocessor.fitted(data[np.arange(4)], "auto", MEMORY)[0]
    # x has the range 0 to 10 and the median 4; the category w has no feature.
    assert learned.apply(data[np.arange(4, 6)], MEMORY)[0].tolist() == [
        [199, -1, -1],
        [-0.2, 1, -1],
    ]


def test_standard_scaling_gives_mean_zero_and_unit_variance():
    data = boostsvm.load("sample:wine")
    values = Preprocessor.fitted(data, "standard", MEMORY)[1]
    np.testing.assert_allclose(values.mean(axis=0), 0, atol=1e-5)
    np.testing.assert_allclose(values.std(axis=0), 1, atol=1e-5)


@pytest.mark.parametrize("scale", ["minmax", "standard"])
@pytest.mark.parametrize("width", [1500, 60_000])
def test_wide_sparse_data_keeps_its_zeros(scale, width):
    counts = sparse.random_array((200, width), density=30 / width, rng=0, format="csr") * 50
    data = boostsvm.load(counts, np.arange(200) % 2)
    learned = Preprocessor.fitted(data, scale, MEMORY)[0]
    values = dense(learned.apply(data, MEMORY)[0])
    assert np.count_nonzero(values) == counts.nnz
    assert "keeping zeros" in learned.describe()
    assert scale != "minmax" or (values.max(axis=0) == 1).all()


@pytest.mark.parametrize(
    ("factor", "offset", "expected"),
    [(1, 0, False), (2, 0, True), (1e-4, 0, True), (1e-4, 0.5, True)],
)
def test_values_that_leave_the_unit_range_or_fill_a_sliver_of_it_need_scaling(
    factor, offset, expected
):
    points, labels = blobs()
    assert (
        needs_scaling(boostsvm.load(write_rows("d", points * factor + offset, labels))) == expected
    )


@pytest.mark.parametrize("scale", ["minmax", "standard"])
def test_a_wide_category_leaves_the_scaling_of_a_measurement_as_it_is(scale):
    heights = np.random.default_rng(0).normal(170, 5, 2400).round(2)
    rows = (f"{height},town{n % 1200},{n % 2}\n" for n, height in enumerate(heights))
    path = write("d", "height,town,class\n" + "".join(rows))
    with_towns = Preprocessor.fitted(boostsvm.load(path, categorical="town"), scale, MEMORY)
    alone = Preprocessor.fitted(boostsvm.load(path, drop="town"), scale, MEMORY)
    values = dense(with_towns[1])
    np.testing.assert_allclose(values[:, 0], alone[1][:, 0], atol=1e-5)
    assert np.count_nonzero(values[:, 1:]) == len(heights)
