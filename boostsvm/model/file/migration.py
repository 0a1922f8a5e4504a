"""The parts of an older model file, brought up to today's version."""

import numpy as np

from boostsvm.methods.lookup import built_in_method
from boostsvm.support.stored_parts import StoredParts


def _from_version_1(parts: StoredParts) -> None:
    """It had one kernel for all members, and a row of `stretch` for each that had a view."""
    header = parts.header
    settings = parts.header["settings"]
    shared = {"name": settings["kernel"], "degree": settings["degree"], "coef0": settings["coef0"]}
    header["given"] = []
    header["views"] = []
    for member in header["members"]:
        kernel = {**shared, "gamma": member["gamma"]}
        member |= {"kernel": kernel, "views": [], "label": "", "partition": None, "part": 0}
        if member["stretched"]:
            place = len(header["views"])
            member["views"] = [place]
            parts.arrays[f"view{place}_factors"] = parts.arrays["stretch"][place]
            header["views"].append("stretch")


def _from_version_2(parts: StoredParts) -> None:
    """It had only our own methods and no cell members. Its arrays told the kind of predictor."""
    header = parts.header
    arrays = parts.arrays
    header["title"] = built_in_method(header["method"]).title
    kind = "vote"
    if header["method"] == "svm":
        kind = "single"
    elif "blend_path" in arrays:
        kind = "sum"
    header["predictor"] = kind
    header["has_error_bars"] = False
    header |= {"keeps_columns": False, "cell_runs": 0, "column_use": {"cells": [], "metric": []}}
    for member in header["members"]:
        member["partition_views"] = []
    arrays["row_hashes"] = np.empty(0, dtype=np.int64)
    if "calibration_slopes" in arrays:
        header |= {"predictor": "calibrated", "calibrates": kind}
        arrays.setdefault("calibration_fading", np.ones(1))


_MIGRATIONS = {1: _from_version_1, 2: _from_version_2}


def migrate(parts: StoredParts, current: int) -> None:
    for version in range(parts.header["version"], current):
        _MIGRATIONS[version](parts)
