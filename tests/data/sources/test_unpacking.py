"""Compressed files, the size limits, and files that hold no data."""

import gzip

import pytest
from clean_files import CLEAN
from helpers import write

import boostsvm
from boostsvm import BoostSVMError
from boostsvm.support import limits


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no rows"),
        (" \n\n", "no rows"),
        (b"\0\1\2" * 9, "binary file"),
        (b"PK\3\4abc", "zip"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-9], "damaged"),
    ],
)
def test_what_is_not_data_is_refused(content, cause):
    with pytest.raises(BoostSVMError, match=cause):
        boostsvm.load(write("d", content))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"1" * (20 << 20), "line is over"),
        (b"1\n" * (limits.ROWS + 1), "lines"),
        ((b"1 1:1" + b" " * 999 + b"\n") * 40_000, "raise memory"),
    ],
    ids=["line", "rows", "memory"],
)
def test_limits_hold_for_compressed_files(content, cause):
    with pytest.raises(BoostSVMError, match=cause):
        boostsvm.load(write("d.gz", gzip.compress(content, 1)), memory="256M")
