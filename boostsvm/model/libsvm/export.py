"""A model as the files that svm-scale and svm-predict read."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import combinations
from typing import NamedTuple

import numpy as np

from boostsvm.data.formats.libsvm.writer import label_map, libsvm_labels, sparse_lines, spelled
from boostsvm.data.preprocessing.scaling import Scaling
from boostsvm.errors import BoostSVMError, listed, option
from boostsvm.model.trained import TrainedModel
from boostsvm.options.declaration import number_text
from boostsvm.predictors.member import Member
from boostsvm.predictors.predictor import PlainSvms, Sigmoids
from boostsvm.support.arrays import Floats, Ints
from boostsvm.support.files import PathLike, check_outputs, make_folder, write_file
from boostsvm.svm.batch import SvmBatch, pair_place, rival_slot

# The parameters that a model file lists for each kernel.
KERNEL_FIELDS = {
    "linear": (),
    "polynomial": ("degree", "gamma", "coef0"),
    "rbf": ("gamma",),
    "sigmoid": ("gamma", "coef0"),
}


class _Layout(NamedTuple):
    """An SVM's parts in the order of LIBSVM's file."""

    # Places in the pool of support vectors.
    support: Ints
    # By vector and rival class.
    coef: Floats
    # The header's lines from nr_class on.
    header: list[str]


def _numbers_line(key: str, numbers: Iterable[float]) -> str:
    return " ".join([key, *map(number_text, numbers)])


def _regression_layout(svm: SvmBatch) -> _Layout:
    header = ["nr_class 2", f"total_sv {len(svm.support)}", _numbers_line("rho", svm.rho[:, 0])]
    return _Layout(svm.support, svm.coef[:, 0].T, header)


def _class_layout(svm: SvmBatch, labels: list[str], sigmoids: Sigmoids | None) -> _Layout:
    counts = np.diff(svm.bounds)
    # Classes that the member's draw lacked have no vectors, rank last, and are left out.
    order = np.argsort(svm.rank[:, 0])[: max(1, np.count_nonzero(counts))].tolist()
    places = []
    coef = []
    for own in order:
        vectors = np.arange(svm.bounds[own], svm.bounds[own + 1])
        slots = [rival_slot(other, own) for other in order if other != own]
        places.append(vectors)
        coef.append(svm.coef[:, 0].T[vectors][:, slots])
    support = svm.support[np.concatenate(places)]
    pairs = [pair_place(min(two), max(two), svm.classes) for two in combinations(order, 2)]
    header = [
        f"nr_class {len(order)}",
        f"total_sv {len(support)}",
        _numbers_line("rho", svm.rho[pairs, 0]),
        f"label {' '.join(labels[own] for own in order)}",
    ]
    if sigmoids is not None:
        # LIBSVM's sigmoid is 1 / (1 + exp(A f + B)), for the class that it ranks first.
        header.append(_numbers_line("probA", -sigmoids.slopes[pairs]))
        header.append(_numbers_line("probB", -(svm.signs[:, 0] * sigmoids.offsets)[pairs]))
    header.append(_numbers_line("nr_sv", counts[order]))
    return _Layout(support, np.vstack(coef), header)


def _vector_lines(svms: PlainSvms, indices: Ints) -> list[bytes]:
    """Each support vector's features as text, which all the members that have it share."""
    no_heads = [""] * len(svms.vectors)
    blocks = sparse_lines(no_heads, svms.vectors.values, indices)
    return [line for block in blocks for line in block.splitlines(keepends=True)]


def _member_file(
    model: TrainedModel, svm: SvmBatch, sigmoids: Sigmoids | None, vector_lines: list[bytes]
) -> bytes:
    if model.schema.classes is None:
        layout = _regression_layout(svm)
    else:
        layout = _class_layout(svm, libsvm_labels(model.schema.classes)[0], sigmoids)
    kernel = svm.kernel
    svm_type = model.settings.svm_type_for(regression=not svm.classes)
    lines = [f"svm_type {svm_type.replace('-', '_')}", f"kernel_type {kernel.name}"]
    lines += [_numbers_line(name, [getattr(kernel, name)]) for name in KERNEL_FIELDS[kernel.name]]
    lines += [*layout.header, "SV", ""]
    pieces = ["\n".join(lines).encode()]
    for coefficients, vector in zip(spelled(layout.coef).tolist(), layout.support, strict=True):
        pieces += [" ".join(coefficients).encode(), vector_lines[vector]]
    return b"".join(pieces)


def _range_file(scaling: Scaling, indices: Ints) -> bytes:
    if 0 in indices:
        raise BoostSVMError(
            "svm-scale's range file cannot express feature index 0; "
            f"number the features from 1, or train with {option('scale', 'none')}"
        )
    rows = zip(indices.tolist(), scaling.low.tolist(), scaling.high.tolist(), strict=True)
    ranges = (f"{index} {low:.17g} {high:.17g}\n" for index, low, high in rows)
    return ("x\n-1 1\n" + "".join(ranges)).encode()


def _plain_svms(model: TrainedModel) -> PlainSvms:
    columns = model.schema.columns
    categorical = [one.title for one in columns if one.categories is not None or one.date_part]
    if categorical:
        raise BoostSVMError(
            f"LIBSVM's files cannot express the coding of {listed(categorical, 3)}; "
            "run boostsvm convert on the data, and train on its output"
        )
    svms = model.predictor.plain_svms()
    if svms is None:
        raise BoostSVMError(
            f"LIBSVM's files cannot express {model.method.title}'s kernels; use another method"
        )
    return svms


def _side_files(
    model: TrainedModel, members: Mapping[str, Member], indices: Ints
) -> Iterator[tuple[str, bytes]]:
    """The name and content of each file beside the members'."""
    weights = (f"{name} {number_text(member.weight)}\n" for name, member in members.items())
    yield "weights", "".join(weights).encode()
    classes = model.schema.classes or ()
    _, is_renumbered = libsvm_labels(classes)
    if is_renumbered:
        yield "labels", label_map(classes).encode()
    if model.preprocessor.scaling is not None:
        yield "range", _range_file(model.preprocessor.scaling, indices)


def export(model: TrainedModel, folder: PathLike, source: PathLike) -> list[str]:
    """Write the files, and return their names. `source` is the model's own file."""
    svms = _plain_svms(model)
    indices = model.preprocessor.indices(model.schema.indices)
    members = {f"member-{number:03}.model": one for number, one in enumerate(svms.members, 1)}
    # All that can be refused is made before the first file is written.
    vector_lines = _vector_lines(svms, indices)
    side_files = dict(_side_files(model, members, indices))
    files = [*members, *side_files]
    target = make_folder(folder)
    check_outputs([target / name for name in files], [source])
    # An earlier export is replaced if none of its files would be left over. Files that have an
    # export's names but lie beside no first member are the user's own, and are never replaced.
    possible = [
        *target.glob("member-*.model"),
        *(target / n for n in ("weights", "range", "labels")),
    ]
    replaceable = files if (target / "member-001.model").exists() else []
    in_the_way = sorted(
        one.name for one in possible if one.exists() and one.name not in replaceable
    )
    if in_the_way:
        cause = f"{folder} already holds {listed(in_the_way, 3)}; export to an empty folder"
        raise BoostSVMError(cause)
    for name, member in members.items():
        write_file(target / name, _member_file(model, member.svm, svms.sigmoids, vector_lines))
    for name, content in side_files.items():
        write_file(target / name, content)
    return files
