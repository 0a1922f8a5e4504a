"""Files, streams and stores, when things go wrong."""

import os
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from helpers import FIXED, PROGRAM, write

import boostsvm
from boostsvm.api import studies
from boostsvm.cli.main import exit_status
from boostsvm.model.file import codec
from boostsvm.support.files import Unwritable

SVM = ["--method", "svm", *FIXED]
TABLE = "x,class\n" + "1.5,良\n2.5,ok\n1.25,良\n2.75,ok\n"


def shell(line, **environment):
    command = ["bash", "-c", f"{shlex.join(PROGRAM)} {line}"]
    return subprocess.run(command, capture_output=True, env=os.environ | environment, check=False)


def files():
    return sorted(path.name for path in Path().iterdir())


@pytest.mark.parametrize("output", ["/dev/stdout >> log", "/dev/fd/7 7>> log"])
def test_output_to_a_descriptor_appends_to_its_log(cli, output):
    cli("train", write("d", TABLE), *SVM, "-o", "m")
    write("log", "earlier\n")
    assert shell(f"predict m d -o {output}").returncode == 0
    assert Path("log").read_text("utf-8").split() == ["earlier", "良", "ok", "良", "ok"]


def test_a_grid_writes_its_rates_to_a_stream_once():
    shell("grid sample:iris -log2c 1,1,1 -log2g 1,-1,-1 -png null -out /dev/stdout > log")
    assert Path("log").read_text().count("log2c=") == 3
    assert files() == ["log"]


@pytest.mark.parametrize("mode", [0o600, 0o640, 0o444])
def test_a_replaced_file_keeps_its_permissions(cli, mode):
    write("m", "old").chmod(mode)
    cli("train", "sample:iris", *SVM, "-o", "m")
    assert Path("m").stat().st_mode & 0o777 == mode
    assert boostsvm.load_model("m").classes


def test_a_failed_save_leaves_nothing(cli, monkeypatch):
    def full(model):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(codec, "parts_of", full)
    assert "No space" in cli("train", "sample:iris", *SVM, status=1).err
    assert files() == []


def test_sigterm_in_mid_save_leaves_nothing():
    code = (
        "import os, time, boostsvm.model.file.codec as codec, boostsvm.cli.main as main;"
        f"codec.parts_of = lambda model: (os.kill(os.getpid(), {signal.SIGTERM}), time.sleep(9));"
        "main.run()"
    )
    command = [sys.executable, "-c", code, "train", "sample:iris", *map(str, SVM)]
    done = subprocess.run(command, capture_output=True, check=False)
    assert (done.returncode, files()) == (143, [])
    assert b"Traceback" not in done.stderr


def test_a_study_of_bad_data_makes_no_folder(cli):
    cli("compare", write("d", "1 1:\n"), "--out", "study", status=1)
    assert files() == ["d"]


def test_convert_leaves_no_stale_map_and_keeps_a_foreign_one(cli):
    cli("convert", write("d", TABLE), "-o", "out")
    assert files() == ["d", "out", "out.labels"]
    cli("convert", "sample:iris", "-o", "out")
    assert files() == ["d", "out"]
    mine = write("out.labels", "1\n-1\n")
    cli("convert", "sample:iris", "-o", "out")
    assert "out.labels" in cli("convert", "d", "-o", "out", status=1).err
    assert mine.read_text() == "1\n-1\n"


def test_convert_writes_all_of_its_files_or_none(cli):
    write("a", "1 1:1\n2 1:2\n")
    write("out", "old")
    cli("convert", "a", "-o", "out", "--test", "a", "--test-output", "/dev/full", status=1)
    assert (files(), Path("out").read_text()) == (["a", "out"], "old")


def test_redirected_labels_are_utf_8_in_any_locale(cli):
    cli("train", write("d", TABLE), *SVM, "-o", "m")
    done = shell("predict m d", PYTHONIOENCODING="cp1252", LC_ALL="C", PYTHONUTF8="0")
    assert done.stdout.decode().split() == ["良", "ok"] * 2


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("d >&-", 141),
        ("d 2>&-", 0),
        ("- <&-", 1),
        ("d -o out <&- >&- 2>&-", 0),
        ("d 2>/dev/full", 0),
    ],
)
def test_closed_streams_give_no_traceback(cli, line, status):
    cli("train", write("d", TABLE), *SVM, "-o", "m")
    done = shell(f"predict m {line}")
    assert (done.returncode, b"Traceback" in done.stderr) == (status, False)


@pytest.fixture
def study(cli, monkeypatch):
    monkeypatch.setattr(studies, "write_folder", lambda summary, folder: None)
    command = ["compare", "sample:iris", *FIXED, "--methods", "svm,bagging", "--folds", 3]
    return [*command, "--rounds", 2, "--out", "study", "--format", "csv"]


def test_a_damaged_store_never_changes_a_result(cli, study, capfd):
    expected, rng = cli(*study).out, np.random.default_rng(0)
    whole = np.fromfile("study/study.sqlite", np.uint8)
    statuses = []
    for trial, place in enumerate(rng.choice(np.flatnonzero(whole), 400)):
        damaged = whole.copy()
        damaged[place] ^= 1 << rng.integers(8)
        (damaged if trial % 8 else whole[:place]).tofile("study/study.sqlite")
        statuses.append(exit_status(["report", "study", "--format", "csv"]))
        assert (capfd.readouterr().out == expected) == (statuses[-1] == 0)
    assert set(statuses) == {0, 1}


def test_a_damaged_fold_is_computed_again(cli, study):
    expected = [line.split(",")[:6] for line in cli(*study).lines]
    store = Path("study/study.sqlite")
    store.write_bytes(store.read_bytes().replace(b'"accuracy": 9', b'"accuracy": 1'))
    assert "damaged" in cli("report", "study", status=1).err
    assert [line.split(",")[:6] for line in cli(*study).lines] == expected


def test_a_folder_that_cannot_be_written_to_still_reports(cli, study, monkeypatch):
    def refuse(summary, folder):
        raise Unwritable("read-only")

    expected, before = cli(*study).out, Path("study/study.sqlite").read_bytes()
    monkeypatch.setattr(studies, "write_folder", refuse)
    assert cli("report", "study", "--format", "csv").out == expected
    assert Path("study/study.sqlite").read_bytes() == before
