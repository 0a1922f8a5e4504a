"""Runs the manual's examples. To refresh the output and figures that the pages show:

    python tests/examples.py [PAGE ...]

A page's `sh` blocks run in turn, in one folder. Blocks marked `bash` are not run, since they
install software or need data from elsewhere. An `output` block shows what the block just above it
prints on a terminal, and that one may also be `python`. If it ends in a line of three dots, it
shows only the first paragraphs.
"""

import os
import re
import shutil
import subprocess
import sys
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from helpers import ROOT, example_files

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
TUTORIAL_FOLDER = ROOT / "docs" / "tutorial"
# The tutorial's figures, and the files of its commands that they are copies of.
FIGURES = {
    "differences.png": "glass-study/differences.png",
    "predicted.png": "rentals-study/predicted-regression.png",
}

_BLOCK = re.compile(
    r"^```(?P<language>\w+)\n(?P<code>.*?)^```\n(?:\n```output\n(?P<shown>.*?)^```\n)?", re.M | re.S
)
_CUT = "...\n"
# These lines appear only on a slow or busy machine.
_PROGRESS = re.compile(r"^.*( after \d+ min \d+ s| may take about .* is quicker\.)\n", re.M)


class Example(NamedTuple):
    language: str
    code: str
    # The `output` block below it, if it has one, and where that text starts in the page.
    shown: str | None
    shown_at: int


def code_blocks(page):
    return [
        Example(found["language"], found["code"], found["shown"], found.start("shown"))
        for found in _BLOCK.finditer(page.read_text("utf-8"))
    ]


def examples(page):
    return [one for one in code_blocks(page) if one.language == "sh" or one.shown is not None]


def prepare_folder(page):
    """Put the files that a page's examples read in the current folder."""
    example_files(page)
    shutil.copytree(ROOT / "configs", "configs", ignore=shutil.ignore_patterns("suite"))
    if page.stem == "tutorial":
        shutil.copytree(TUTORIAL_FOLDER, ".", dirs_exist_ok=True)


def run(language, code):
    """Run code with this clone's boostsvm, and merge its two streams as a terminal does."""
    program = {"sh": ["bash", "-e"], "python": [sys.executable]}[language]
    environment = {
        **os.environ,
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "PYTHONPATH": str(ROOT),
        "PYTHONUNBUFFERED": "1",
    }
    return subprocess.run(
        [*program, "-c", code],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        env=environment,
    )


def output_of(example):
    """What the example's `output` block should hold. It may fail only if the page shows that."""
    done = run(example.language, example.code)
    shown = example.shown or ""
    if (done.returncode != 0) != shown.startswith("Error:"):
        raise AssertionError(f"{example.code}ended with status {done.returncode}:\n{done.stdout}")
    printed = _PROGRESS.sub("", done.stdout)
    if not shown.endswith(_CUT):
        return printed
    paragraphs = shown.count("\n\n") + 1
    return "\n\n".join(printed.split("\n\n")[:paragraphs]).rstrip("\n") + "\n" + _CUT


def refresh(page):
    text = page.read_text("utf-8")
    with TemporaryDirectory() as folder, chdir(folder):
        prepare_folder(page)
        outputs = [(example, output_of(example)) for example in examples(page)]
        if page.stem == "tutorial":
            for name, source in FIGURES.items():
                shutil.copyfile(source, TUTORIAL_FOLDER / name)
    # The last block is replaced first, so that the earlier ones keep their places.
    for example, output in reversed(outputs):
        if example.shown is not None:
            end = example.shown_at + len(example.shown)
            text = text[: example.shown_at] + output + text[end:]
    page.write_text(text, "utf-8")


if __name__ == "__main__":
    for page in [Path(name).resolve() for name in sys.argv[1:]] or PAGES:
        if any(example.shown is not None for example in examples(page)):
            refresh(page)
            print(f"Refreshed {page.relative_to(ROOT)}")
