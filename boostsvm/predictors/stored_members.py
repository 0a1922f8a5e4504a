"""Members, with their views and support vectors, as a model file holds them."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from boostsvm.predictors.member import Member
from boostsvm.predictors.predictor import ModelShape
from boostsvm.predictors.stored_vectors import read_vectors, write_vectors
from boostsvm.support.arrays import Floats
from boostsvm.support.memory import require_memory
from boostsvm.support.records import decoded, require
from boostsvm.support.stored_parts import StoredParts, require_below
from boostsvm.svm.batch import SvmBatch
from boostsvm.svm.kernels import Kernel
from boostsvm.svm.points import Points
from boostsvm.views.partition import Partition
from boostsvm.views.view import VIEWS, View, Views

# Partitions are stored in the same list as the views, under this name.
_PARTITION = "partition"


def write_members(vectors: Points, members: Sequence[Member], parts: StoredParts) -> None:
    write_vectors(vectors.values, parts)
    places = _write_views(members, parts)
    parts.header["members"] = [
        {
            "cost": member.cost,
            "kernel": asdict(member.svm.kernel),
            "weight": member.weight,
            "capped": bool(member.svm.capped[0]),
            "views": [places[view] for view in member.views],
            "label": member.label,
            "partition": member.partition and places[member.partition],
            "part": member.part,
            "partition_views": [places[view] for view in member.partition_views],
        }
        for member in members
    ]
    svms = [member.svm for member in members]
    coefficients = np.concatenate([np.empty(0), *(svm.coef.ravel() for svm in svms)])
    parts.arrays |= {
        "support": np.concatenate([np.empty(0), *(svm.support for svm in svms)]).astype(np.int32),
        "bounds": np.array([svm.bounds for svm in svms]),
        "coef_used": np.packbits(coefficients != 0),
        "coef_values": coefficients[coefficients != 0],
        "rho": np.array([svm.rho[:, 0] for svm in svms]),
        "rank": np.array([svm.rank[:, 0] for svm in svms]),
    }


def _write_views(members: Sequence[Member], parts: StoredParts) -> dict[View | Partition, int]:
    """Store each view and partition once, however many members share it, and return its place."""
    places: dict[View | Partition, int] = {}
    names = parts.header["views"] = []
    for member in members:
        views = member.views + member.partition_views
        named: list[tuple[str, View | Partition]] = [(view.name, view) for view in views]
        if member.partition is not None:
            named.append((_PARTITION, member.partition))
        for name, one in named:
            if one not in places:
                places[one] = len(names)
                parts.add_record(f"view{len(names)}", one)
                names.append(name)
    return places


def read_members(parts: StoredParts, shape: ModelShape) -> tuple[Points, tuple[Member, ...]]:
    count, width = decoded(tuple[int, ...], parts.header["vectors"])
    require(width == shape.features and 0 <= count <= len(parts.arrays["support"]))
    vectors = Points.of(read_vectors(parts, count, width, shape.memory))
    views, partitions = _read_views(parts)
    members = []
    svms = _read_svms(parts, shape, count)
    for keys, svm in zip(parts.header["members"], svms, strict=True):
        member = Member(
            svm,
            decoded(float, keys["cost"]),
            decoded(float, keys["weight"]),
            tuple(views[place] for place in decoded(list[int], keys["views"])),
            decoded(str, keys["label"]),
            None if keys["partition"] is None else partitions[keys["partition"]],
            decoded(int, keys["part"]),
            tuple(views[place] for place in decoded(list[int], keys["partition_views"])),
        )
        require(member.cost > 0)
        members.append(member)
    for chain in {member.views for member in members}:
        _checked_width(chain, vectors)
    for partition, chain in {(one.partition, one.partition_views) for one in members}:
        if partition is not None:
            partition.check(_checked_width(chain, vectors))
    return vectors, tuple(members)


def _read_views(parts: StoredParts) -> tuple[dict[int, View], dict[int, Partition]]:
    """Both by their place in the file's list."""
    views = {}
    partitions = {}
    for place, name in enumerate(decoded(list[str], parts.header["views"])):
        if name == _PARTITION:
            partitions[place] = parts.record(f"view{place}", Partition)
        else:
            views[place] = parts.record(f"view{place}", VIEWS.named(name))
    return views, partitions


def _checked_width(chain: Views, vectors: Points) -> int:
    """The width after the views. Each must fit what the one before it gives, as one row shows."""
    sample = vectors[:1]
    for view in chain:
        view.check(sample.values.shape[1])
        sample = view.apply(sample)
    return int(sample.values.shape[1])


def _read_coefficients(parts: StoredParts, count: int, memory: int) -> Floats:
    require_memory(8 * count, memory, "the model", "train a smaller one")
    bits = parts.arrays["coef_used"]
    require(bits.shape == (math.ceil(count / 8),))
    is_used = np.unpackbits(bits)[:count].view(bool)
    values = parts.floats("coef_values")
    require(len(values) == np.count_nonzero(is_used))
    coefficients = np.zeros(count)
    coefficients[is_used] = values
    return coefficients


def _read_svms(parts: StoredParts, shape: ModelShape, vectors: int) -> Iterator[SvmBatch]:
    members: list[dict[str, Any]] = parts.header["members"]
    if not members:
        return
    classes = shape.classes
    support = parts.indices("support")
    bounds = parts.indices("bounds", 2)
    rho = parts.floats("rho", 2)
    rank = parts.indices("rank", 2)
    require_below(support, vectors)
    require(bounds.shape == (len(members), max(1, classes) + 1))
    require(not bounds[:, 0].any() and (np.diff(bounds) >= 0).all())
    require(sum(bounds[:, -1].tolist()) == len(support))
    require(rho.shape == (len(members), max(1, math.comb(classes, 2))))
    require(rank.shape == (len(members), classes) and (np.sort(rank) == np.arange(classes)).all())
    # A vector has a coefficient for each other class.
    rivals = max(1, classes - 1)
    coefficients = _read_coefficients(parts, rivals * len(support), shape.memory)
    end = 0
    for place, keys in enumerate(members):
        start = end
        end = end + int(bounds[place, -1])
        kernel = decoded(Kernel, keys["kernel"])
        require(kernel.is_sound)
        yield SvmBatch(
            kernel,
            support[start:end],
            bounds[place],
            coefficients[rivals * start : rivals * end].reshape(rivals, 1, end - start),
            rho[place, :, None],
            rank[place, :, None],
            np.array([decoded(bool, keys["capped"])]),
        )
