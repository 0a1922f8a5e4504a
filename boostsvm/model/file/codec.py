"""A model as a JSON header and named arrays, and back. Version 1 is migrated on the way in."""

import math
from collections.abc import Iterator
from dataclasses import asdict, fields
from typing import Any, TypeAlias

import numpy as np

from boostsvm.data.preprocessing.coding import Coding
from boostsvm.data.preprocessing.preprocessor import Preprocessor
from boostsvm.data.preprocessing.scaling import Scaling
from boostsvm.methods import method_named
from boostsvm.methods.calibration import Calibration
from boostsvm.methods.ensemble import Member
from boostsvm.methods.margins import Blend, MarginSum, joined
from boostsvm.methods.training import History
from boostsvm.model.file.stored_schema import schema_keys, stored_schema
from boostsvm.model.file.validity import check_model, checked_array
from boostsvm.model.trained import HardRow, Origin, TrainedModel, TunedCell
from boostsvm.options.settings import Settings
from boostsvm.support import limits
from boostsvm.support.arrays import Matrix, assemble, count_nonzero, entries, is_dense
from boostsvm.support.memory import require_memory
from boostsvm.support.records import decoded, require
from boostsvm.svm.batch import SvmBatch
from boostsvm.svm.kernels import Kernel, Points
from boostsvm.version import __version__
from boostsvm.views.forest import Forest
from boostsvm.views.partition import Partition
from boostsvm.views.view import Encoded, Mixed, Standard, Stretch, UnitRows, Whitened

FORMAT = "boostsvm-model"
VERSION = 2
Parts: TypeAlias = dict[str, Any]


_VIEWS: dict[str, Any] = {
    kind.name: kind
    for kind in (Stretch, Standard, Mixed, Whitened, Encoded, UnitRows, Forest, Partition)
}


def _views(model: TrainedModel) -> dict[Any, int]:
    """The place of each view and partition. Members share them."""
    used = (one for m in model.ensemble.members for one in (*m.views, m.partition) if one)
    return {view: place for place, view in enumerate(dict.fromkeys(used))}


def header_of(model: TrainedModel) -> Parts:
    scaling, places = model.preprocessor.scaling, _views(model)
    return {
        "format": FORMAT,
        "version": VERSION,
        "written_by": __version__,
        "method": model.method.name,
        "settings": model.settings.values(),
        "given": list(model.settings.given),
        "origin": asdict(model.origin),
        **schema_keys(model.schema),
        "keeps_zeros": scaling is not None and scaling.keeps_zeros,
        "vectors": model.ensemble.vectors.values.shape,
        "views": [view.name for view in places],
        "members": [
            {
                "cost": member.cost,
                "kernel": asdict(member.svm.kernel),
                "weight": member.weight,
                "capped": bool(member.svm.capped[0]),
                "views": [places[view] for view in member.views],
                "label": member.label,
                "partition": member.partition and places[member.partition],
                "part": member.part,
            }
            for member in model.ensemble.members
        ],
        "history": asdict(model.history),
        "choice": model.tuned and asdict(model.tuned),
        "hardest": [asdict(row) for row in model.hardest],
    }


def _vector_arrays(vectors: Matrix) -> Parts:
    """Whole, or as the entries that differ from 0; or from their column's least, as one-hot do."""
    if is_dense(vectors) and 2 * count_nonzero(vectors) > vectors.size:
        is_above = vectors > (least := vectors.min(axis=0))
        if 2 * count_nonzero(is_above) > vectors.size:
            return {"vector_matrix": np.ascontiguousarray(vectors)}
        rows, columns = np.nonzero(is_above)
        arrays = {"vector_least": least, "vector_above": vectors[is_above]}
    else:
        rows, columns, values = entries(vectors)
        arrays = {"vector_values": values}
    places = {"vector_rows": rows.astype(np.int32), "vector_columns": columns.astype(np.int32)}
    return places | arrays


def _vectors(arrays: Parts, count: int, width: int, memory: int) -> Matrix:
    if "vector_matrix" in arrays:
        return arrays["vector_matrix"].reshape(count, width)
    rows, columns = arrays["vector_rows"], arrays["vector_columns"]
    values = arrays["vector_above" if "vector_least" in arrays else "vector_values"]
    require(len(rows) == len(columns) == len(values))
    if "vector_least" not in arrays:
        return assemble(rows, columns, values, (count, width))
    require_memory(8 * count * width, memory, "the model", "train a smaller one")
    vectors = np.tile(arrays["vector_least"].reshape(width), (count, 1))
    vectors[rows, columns] = values
    return vectors


def arrays_of(model: TrainedModel) -> Parts:
    svms = [member.svm for member in model.ensemble.members]
    coef = np.concatenate([svm.coef.ravel() for svm in svms])
    arrays = {
        "indices": model.schema.indices,
        **_vector_arrays(model.ensemble.vectors.values),
        "support": np.concatenate([svm.support for svm in svms]).astype(np.int32),
        "bounds": np.array([svm.bounds for svm in svms]),
        "coef_used": np.packbits(coef != 0),
        "coef_values": coef[coef != 0],
        "rho": np.array([svm.rho[:, 0] for svm in svms]),
        "rank": np.array([svm.rank[:, 0] for svm in svms]),
    }
    parts: Parts = {"coding": model.preprocessor.coding, "scaling": model.preprocessor.scaling}
    parts["calibration"] = model.calibration
    parts["blend"] = model.ensemble.blend if isinstance(model.ensemble, MarginSum) else None
    for prefix, part in (parts | {f"view{n}": v for v, n in _views(model).items()}).items():
        own = vars(part) if part else {}
        arrays |= {f"{prefix}_{k}": v for k, v in own.items() if isinstance(v, np.ndarray)}
    return arrays


def _from_version_1(header: Parts, arrays: Parts) -> None:
    """It had one kernel for all members, and a row of `stretch` for each that had a view."""
    settings = header["settings"]
    shared = {"name": settings["kernel"], "degree": settings["degree"], "coef0": settings["coef0"]}
    header["given"], header["views"] = [], []
    for member in header["members"]:
        place, kernel = len(header["views"]), {**shared, "gamma": member["gamma"]}
        member |= {"kernel": kernel, "views": [], "label": "", "partition": None, "part": 0}
        if member["stretched"]:
            member["views"] = [place]
            arrays[f"view{place}_factors"] = arrays["stretch"][place]
            header["views"].append("stretch")


def _part(kind: Any, prefix: str, arrays: Parts, **others: Any) -> Any:
    names = {field.name for field in fields(kind)} - others.keys()
    return kind(**{name: arrays[f"{prefix}_{name}"] for name in names}, **others)


def _members(header: Parts, arrays: Parts, slots: int) -> Iterator[Member]:
    views = [_part(_VIEWS[name], f"view{n}", arrays) for n, name in enumerate(header["views"])]
    bounds = arrays["bounds"]
    ends = np.cumsum(bounds[:, -1])
    coef = np.zeros(slots * ends[-1])
    coef[np.unpackbits(arrays["coef_used"])[: len(coef)].view(bool)] = arrays["coef_values"]
    for place, (keys, end) in enumerate(zip(header["members"], ends.tolist(), strict=True)):
        start = end - bounds[place, -1]
        svm = SvmBatch(
            decoded(Kernel, keys["kernel"]),
            arrays["support"][start:end],
            bounds[place],
            coef[slots * start : slots * end].reshape(slots, 1, end - start),
            arrays["rho"][place, :, None],
            arrays["rank"][place, :, None],
            np.array([decoded(bool, keys["capped"])]),
        )
        own = tuple(views[place] for place in decoded(list[int], keys["views"]))
        partition = None if keys["partition"] is None else views[keys["partition"]]
        label, part = decoded(str, keys["label"]), decoded(int, keys["part"])
        yield Member(svm, keys["cost"], keys["weight"], own, label, partition, part)


def model_of(header: Parts, arrays: Parts, memory: int) -> TrainedModel:
    """Raises one of `records.DAMAGE` if the parts do not fit."""
    if header["version"] == 1:
        _from_version_1(header, arrays)
    arrays.setdefault("calibration_fading", np.ones(1))
    arrays = {name: checked_array(name, array) for name, array in arrays.items()}
    settings = Settings.stored(header["settings"], header["given"])
    schema, coding, scaling = stored_schema(header, arrays["indices"]), None, None
    if schema.kind == "table":
        coding = _part(Coding, "coding", arrays)
    if settings.scale != "none":
        scaling = _part(Scaling, "scaling", arrays, keeps_zeros=bool(header["keeps_zeros"]))
    (count, width), stored = header["vectors"], len(arrays["support"])
    require(count <= stored == arrays["bounds"][:, -1].sum() and 0 <= width <= limits.FEATURES)
    slots = max(1, len(schema.classes or ()) - 1)
    require_memory(8 * slots * stored, memory, "the model", "train a smaller one")
    require(math.ceil(slots * stored / 8) == len(arrays["coef_used"]))
    vectors = Points.of(_vectors(arrays, count, width, memory))
    blend = _part(Blend, "blend", arrays) if "blend_path" in arrays else None
    model = TrainedModel(
        method_named(header["method"]),
        settings,
        decoded(Origin, header["origin"]),
        schema,
        Preprocessor(settings.scale, coding, scaling),
        joined(vectors, list(_members(header, arrays, slots)), blend),
        decoded(History, header["history"]),
        None if header["choice"] is None else decoded(TunedCell, header["choice"]),
        decoded(tuple[HardRow, ...], header["hardest"]),
        _part(Calibration, "calibration", arrays) if "calibration_slopes" in arrays else None,
    )
    check_model(model)
    return model
