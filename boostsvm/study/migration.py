"""A study store of version 1, brought up to date. No record is lost."""

from typing import Any

import numpy as np

from boostsvm.methods.lookup import built_in_method
from boostsvm.study.packed import PackedArray
from boostsvm.study.resampling import CrossValidation, GivenTest
from boostsvm.study.results import MethodColumn


def _with_curves(fold: dict[str, Any]) -> dict[str, Any]:
    """Version 1 had one `curve`: the MSE, or the share of rows misclassified, after each round."""
    errors = np.array(fold.get("curve", []), dtype=float)
    if len(errors) < 2:
        return fold | {"curves": {}}
    if "mse" in fold["metrics"]:
        return fold | {"curves": {"mse": PackedArray.of(errors)}}
    return fold | {"curves": {"accuracy": PackedArray.of(100 - 100 * errors)}}


def from_version_1(records: dict[str, Any]) -> dict[str, Any]:
    """The records by key, with the columns, protocols and curves that version 1 did not store."""
    manifest = records.get("manifest")
    if manifest is None:
        return records
    manifest["columns"] = {
        name: MethodColumn(name, built_in_method(name).title) for name in manifest["methods"]
    }
    folds = CrossValidation(manifest["folds"], manifest["repeats"], manifest["seed"], grouping=None)
    for dataset in manifest["datasets"]:
        if "keys" not in dataset:
            # This data set could not be read.
            continue
        # A second fingerprint is that of a test file.
        has_test_file = len(dataset["sha256"]) > 1
        resampling = GivenTest if has_test_file else folds
        dataset |= {"protocol": resampling.caption, "test_to_train": resampling.test_to_train}
        for key in {key for keys in dataset["keys"].values() for key in keys} & records.keys():
            records[key] = _with_curves(records[key])
    return records
