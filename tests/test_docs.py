"""The manual's examples run, and the manual covers the commands."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import click
import pytest
from helpers import MEMORY, ROOT, example_files, tool, write

from boostsvm.cli.main import COMMANDS, main
from boostsvm.study.config import read_config

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def run(*command):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(command, capture_output=True, text=True, env={**os.environ, "PATH": path})
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "sh")], ids=lambda page: page.name)
def test_shell_examples_run(page):
    """Blocks marked `sh`. Those marked `bash` install software or need data from elsewhere.

    A block marked `output` shows what they print.
    """
    script = "\n".join(blocks(page, "sh"))
    if "svm-predict" in script:
        tool("svm-scale", ROOT / "data" / "iris.libsvm")
    example_files(page)
    shutil.copytree(ROOT / "configs", "configs", ignore=shutil.ignore_patterns("suite"))
    printed = run("bash", "-e", "-c", script)
    assert printed
    for shown in blocks(page, "output"):
        assert shown in printed


def test_python_examples_run():
    for page in PAGES:
        example_files(page)
    assert run(sys.executable, "-c", "\n".join(b for page in PAGES for b in blocks(page, "python")))


def test_the_example_config_is_valid():
    config = read_config(write("c.toml", blocks(ROOT / "docs" / "studies.md", "toml")[0]), MEMORY)
    assert config.settings_for("bagging").sample_size == 0.5


def test_each_help_has_an_example_that_runs(cli):
    order = ["train", "predict", "inspect", "export", "grid", "convert", "compare", "report"]
    assert sorted(order) == sorted(COMMANDS)
    for name in order:
        example = re.search(r"Example:\n\s+boostsvm (.*)", cli(name, "-h").out)[1].split()
        assert example[0] == name
        cli(*example)


def test_every_command_and_option_is_documented():
    manual = "".join(page.read_text("utf-8") for page in PAGES)
    for name in COMMANDS:
        command = main.get_command(None, name)
        assert f"\n## {name}\n" in manual
        for option in command.params:
            if isinstance(option, click.Option):
                assert any(f"`{spelling}" in manual for spelling in option.opts), option.opts


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w-]", "", h.lower().replace(" ", "-")) for h in headings]


def test_the_version_is_stated_alike_everywhere(cli):
    version = cli("--version").out.split()[1]
    assert f"\nversion: {version}\n" in (ROOT / "CITATION.cff").read_text()
    assert f"\n## {version}\n" in (ROOT / "CHANGELOG.md").read_text()
