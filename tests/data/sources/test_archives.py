"""Zips, and the choice of their data file."""

import gzip
from pathlib import Path

import pytest
from helpers import write
from tables import COUNT, cycled, noise, table
from workbooks import rows_of, workbook, zipped

import boostsvm
from boostsvm import BoostSVMError

COLUMNS = {
    "x": noise(),
    "n": cycled(1.598, 321, None),
    "v": cycled("1.0", "b"),
    "class": cycled(1, 2, 3),
}


def test_a_zip_gives_its_one_data_file_or_the_one_named(cli):
    text, book = table(COLUMNS).read_bytes(), Path(workbook(data=rows_of(COLUMNS))).read_bytes()
    extras = {"README.txt": "Hello", "d.names": "x", "__MACOSX/._d.csv": "?", "Index": "d"}
    expected = boostsvm.load("d").fingerprint()
    for content in (text, gzip.compress(text), book, zipped({"inner.csv": text})):
        file = write("d.zip", zipped({"set/d": content, **extras}))
        assert boostsvm.load(file).fingerprint() == expected
    write("d.zip", zipped({"a.csv": text, "more/b.csv": text}))
    assert "a.csv, more/b.csv; name one, as in d.zip/a.csv" in cli("train", "d.zip", status=1).err
    assert boostsvm.load("d.zip/more/b.csv").name == "b"
    assert "has no 'c.csv'; it holds a.csv" in cli("train", "d.zip/c.csv", status=1).err
    assert "also an input" in cli("convert", "d.zip/a.csv", "-o", "d.zip", status=1).err


@pytest.mark.parametrize("member", ["d.csv", "xl/workbook.xml"])
def test_limits_hold_after_unpacking(member, monkeypatch):
    monkeypatch.setattr("boostsvm.support.limits.FILE_BYTES", 1 << 20)
    with pytest.raises(BoostSVMError, match="it is over 1M"):
        boostsvm.load(write("d", zipped({member: "1,2\n" * 300_000})))


def test_damaged_zips_and_workbooks_get_a_message():
    whole = Path(workbook(data=rows_of(COLUMNS))).read_bytes()
    for content, message in [
        (whole[:-200], "damaged zip"),
        (zipped({"xl/workbook.xml": "<no"}), "cannot be read as a workbook"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "cannot be read as a workbook"),
        (zipped({"paper.pdf": "%PDF"}), "no data file"),
    ]:
        with pytest.raises(BoostSVMError, match=message):
            boostsvm.load(write("d", content))


@pytest.mark.parametrize(
    "name",
    ["./d.csv", "./set/d.csv", "set\\d.csv", "license_plates.csv", "citations", "readmes.txt"],
)
def test_a_data_file_is_found_whatever_its_name_starts_like(name):
    others = [
        "./",
        "./.DS_Store",
        "./LICENSE",
        "License-CC.txt",
        "READ_ME first.txt",
        "CITATION.cff",
    ]
    members = {name: table(COLUMNS).read_bytes(), **dict.fromkeys(others, "")}
    assert len(boostsvm.load(write("d.zip", zipped(members)))) == COUNT


def test_a_member_is_named_without_its_leading_dot():
    text = table(COLUMNS).read_bytes()
    write("d.zip", zipped({"./a.csv": text, "./b.csv": text}))
    with pytest.raises(BoostSVMError, match=r"as in d\.zip/a\.csv"):
        boostsvm.load("d.zip")
    assert len(boostsvm.load("d.zip/b.csv")) == len(boostsvm.load("d.zip/./b.csv")) == COUNT
