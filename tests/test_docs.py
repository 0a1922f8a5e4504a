"""The manual's examples run, and the manual covers the commands."""

import re
from decimal import Decimal
from pathlib import Path

import click
import pytest
from examples import FIGURES, PAGES, code_blocks, examples, output_of, prepare_folder, run
from helpers import MEMORY, ROOT, example_files, tool, write

from boostsvm.cli.main import COMMANDS, main
from boostsvm.study.config import read_config

# A number of two or more digits, which could have been rounded.
NUMBER = re.compile(r"\d+\.\d+(?:e-\d+)?|\d\d+")
# Boost-plus works in single precision, so its numbers differ a little between processors.
TOLERANCE = 0.01
STALE = "the page shows other output; `python tests/examples.py` refreshes it"


def assert_shows(shown, printed):
    """The words must be the same, and each number within the tolerance or its last digit."""
    assert NUMBER.sub("#", shown).split() == NUMBER.sub("#", printed).split(), STALE
    for on_page, now in zip(NUMBER.findall(shown), NUMBER.findall(printed), strict=True):
        last_digit = 10.0 ** Decimal(on_page).as_tuple().exponent
        assert float(on_page) == pytest.approx(float(now), TOLERANCE, 1.5 * last_digit), STALE


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_examples_run_and_print_what_the_page_shows(page):
    if any("svm-predict" in example.code for example in examples(page)):
        tool("svm-scale", ROOT / "data" / "iris.libsvm")
    prepare_folder(page)
    for example in examples(page):
        printed = output_of(example)
        if example.shown is not None:
            assert_shows(example.shown, printed)
    if page.stem == "tutorial":
        assert all(Path(source).exists() for source in FIGURES.values())


def test_the_other_python_examples_run():
    """They run as one program, since later ones use the names of earlier ones."""
    program = []
    for page in PAGES:
        example_files(page)
        blocks = code_blocks(page)
        program += [one.code for one in blocks if one.language == "python" and one.shown is None]
    done = run("python", "\n".join(program))
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_no_output_is_shown_without_its_example(page):
    assert "output" not in [block.language for block in code_blocks(page)]


def test_the_example_config_is_valid():
    [example] = [one for one in code_blocks(ROOT / "docs" / "studies.md") if one.language == "toml"]
    config = read_config(write("c.toml", example.code), MEMORY)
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
