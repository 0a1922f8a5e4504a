"""The package's layers, as docs/architecture.md lists them."""

import ast
import re
from pkgutil import resolve_name

from helpers import ROOT

PACKAGE = ROOT / "boostsvm"
FILES = [path for path in PACKAGE.rglob("*.py") if not path.name.startswith("__")]


def layer_of(path):
    return path.relative_to(PACKAGE).parts[0].removesuffix(".py")


def imports(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_imports_point_only_to_layers_that_the_architecture_lists_earlier():
    page = (ROOT / "docs" / "architecture.md").read_text("utf-8")
    layers = re.findall(r"^\| `(\w+)(?:\.py|/)` \|", page, re.MULTILINE)
    assert sorted(layers) == sorted({layer_of(path) for path in FILES})
    for path in FILES:
        used = {name.split(".")[1] for name in imports(path) if name.startswith("boostsvm.")}
        assert used <= set(layers[: layers.index(layer_of(path)) + 1]), path


def test_only_the_solver_touches_libsvm_and_only_the_commands_print():
    def users(*modules):
        return {
            path for path in FILES if any(name.split(".")[0] in modules for name in imports(path))
        }

    assert users("ctypes", "libsvm") == {PACKAGE / "svm" / "solver.py"}
    assert {layer_of(path) for path in users("click")} == {"cli"}
    assert not any(re.search(r"\bprint\(", path.read_text("utf-8")) for path in FILES)


def test_formats_know_nothing_of_sources_or_of_guesses():
    later = ("boostsvm.data.sources.", "boostsvm.data.infer.")
    for path in (PACKAGE / "data" / "formats").rglob("*.py"):
        assert not [name for name in imports(path) if name.startswith(later)], path


def test_the_scripts_that_no_test_runs_import_only_what_exists():
    scripts = [ROOT / "data" / "make.py", *(ROOT / "benchmarks").glob("*.py")]
    ours = {name for path in scripts for name in imports(path) if name.startswith("boostsvm.")}
    assert ours
    for name in ours:
        resolve_name(name)
