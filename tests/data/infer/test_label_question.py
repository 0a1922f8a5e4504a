"""One stop settles both the label and the task."""

import pickle
import shlex
import shutil
import subprocess

import pytest
from helpers import write
from tables import cycled, noise, table

import boostsvm
from boostsvm import BoostSVMError
from boostsvm.report.shell import command_line

pytestmark = pytest.mark.filterwarnings("ignore::boostsvm.errors.DataWarning")


def wide_table():
    return table({"kind": cycled(0, 1), **{f"x{number}": noise(number) for number in range(60)}})


@pytest.mark.parametrize("command", [["train", "--method", "svm"], ["compare", "--methods", "svm"]])
def test_the_command_that_a_short_question_ends_with_runs(cli, command):
    data = write("it's my $file.csv", wide_table().read_bytes())
    lines = cli(*command, "-c", 1, "-g", 1, "--scale", "minmax", "--", data, status=1).err.split(
        "\n"
    )
    assert len(lines) <= 10
    assert max(map(len, lines)) < 130
    program, *arguments = shlex.split(lines[-2])
    assert program == "boostsvm"
    assert arguments[-6:] == ["--label", "61", "--task", "regression", "--", str(data)]
    cli(*arguments)


def test_each_answer_of_the_library_is_keywords_that_load_the_file():
    data = wide_table()
    with pytest.raises(BoostSVMError) as caught:
        boostsvm.load(data)
    lines = str(pickle.loads(pickle.dumps(caught.value))).splitlines()
    answers = [line.partition(" for ")[0].strip() for line in lines if line.startswith("  ")]
    assert answers[:2] == ["label=61, task='regression'", "label=1"]
    assert boostsvm.load(data, label=61, task="regression").is_regression
    assert boostsvm.load(data, label=1).schema.classes == ("0", "1")
    assert "--" not in "".join(lines)


def test_no_control_character_of_a_name_or_a_path_is_printed(cli):
    columns = {"a\x1b[2J": noise(), "b": cycled(0, 1), "c": cycled("x\x1b[1m", "y", "z")}
    data = write("d\x1b[31m.csv", table(columns).read_bytes())
    message = cli("train", data, status=1).err
    assert "the label could be" in message
    assert all(line.isprintable() for line in message.split("\n"))


@pytest.mark.skipif(shutil.which("bash") is None, reason="needs bash")
def test_a_shell_reads_back_the_words_of_a_command():
    words = ["plain", "it's $HOME; `x`", "two\nlines\x1b", "é"]
    script = 'boostsvm() { printf "%s\\0" "$@"; }; ' + command_line(words)
    printed = subprocess.run(["bash", "-c", script], capture_output=True, check=True).stdout
    assert printed.decode().split("\0")[:-1] == words
