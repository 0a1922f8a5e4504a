"""Results show themselves briefly at a prompt, and as a table or a picture in a notebook."""

from helpers import blobs

import boostsvm
from boostsvm.api import grid_result


def test_a_comparison_shows_its_verdict_and_table_with_names_as_text():
    data = {"<b>": boostsvm.load(*blobs())}
    found = boostsvm.compare(data, methods="svm,bagging", cost=4, gamma=1, rounds=2, folds=2)
    assert repr(found) == "<Comparison of svm, bagging on 1 data set>"
    shown = found._repr_html_()
    assert f"{found.results[0]['accuracy']:.2f}" in shown
    assert "&lt;b&gt;" in shown
    assert found.verdict in shown
    assert "<b>" not in shown


def test_a_grid_shows_its_picture_or_else_its_table(monkeypatch):
    found = boostsvm.grid_search(*blobs(), log2c=(1, 3, 2), log2g=(-1, 1, 2))
    assert found.rates[found.best] == found.rate
    assert repr(found).startswith(f"<GridResult of 4 cells: C = {found.cost:g}, ")
    assert found._repr_png_().startswith(b"\x89PNG")
    assert found._repr_html_() is None
    monkeypatch.setattr(grid_result, "can_plot", lambda: False)
    assert found._repr_png_() is None
    assert f"*{found.rate:#.3g}" in found._repr_html_()
