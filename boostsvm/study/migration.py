"""A study store of version 1, brought up to date. No record is lost."""

from typing import Any

import numpy as np

from boostsvm.methods import method_named
from boostsvm.study.packed import PackedArray
from boostsvm.study.resampling import CrossValidation, GivenTest, Resampling
from boostsvm.study.results import MethodColumn


def _with_curves(fold: dict[str, Any]) -> dict[str, Any]:
    errors = np.array(fold.get("curve", []), dtype=float)
    name, values = ("mse", errors) if "mse" in fold["metrics"] else ("accuracy", 100 - 100 * errors)
    return fold | {"curves": {name: PackedArray.of(values)} if len(values) > 1 else {}}


def from_version_1(records: dict[str, Any]) -> dict[str, Any]:
    """The manifest gains what learners and resamplings say, and its folds today's curves."""
    if (manifest := records.get("manifest")) is None:
        return records
    manifest["columns"] = {n: MethodColumn(n, method_named(n).title) for n in manifest["methods"]}
    for dataset in (one for one in manifest["datasets"] if "keys" in one):
        _, *test = dataset["sha256"]
        folds = CrossValidation(manifest["folds"], manifest["repeats"], manifest["seed"])
        resampling: Resampling = GivenTest(*test) if test else folds
        dataset |= {"protocol": resampling.caption, "test_to_train": resampling.test_to_train}
        for key in {key for keys in dataset["keys"].values() for key in keys} & records.keys():
            records[key] = _with_curves(records[key])
    return records
