"""A model as the files that svm-scale and svm-predict read."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from boostsvm.data.formats.libsvm_writer import label_map, libsvm_labels, sparse_lines
from boostsvm.errors import BoostSVMError, listed, option
from boostsvm.methods.ensemble import Member
from boostsvm.methods.margins import MarginSum
from boostsvm.model.trained import TrainedModel
from boostsvm.options.declaration import number_text
from boostsvm.support.arrays import Ints
from boostsvm.support.files import PathLike, check_outputs, make_folder, write_file
from boostsvm.svm.batch import pair_place

KERNEL_FIELDS = {
    "linear": (),
    "polynomial": ("degree", "gamma", "coef0"),
    "rbf": ("gamma",),
    "sigmoid": ("gamma", "coef0"),
}


def _refuse_inexpressible(model: TrainedModel) -> None:
    categorical = [c.title for c in model.schema.columns if c.categories is not None]
    if categorical:
        raise BoostSVMError(
            f"LIBSVM's files cannot express the one-hot coding of {listed(categorical, 3)}; "
            "run boostsvm convert on the data, and train on its output"
        )
    if isinstance(model.ensemble, MarginSum) or any(one.views for one in model.ensemble.members):
        raise BoostSVMError(
            f"LIBSVM's files cannot express {model.method.title}'s kernels; use another method"
        )


def _member_file(model: TrainedModel, member: Member, labels: list[str], indices: Ints) -> bytes:
    svm, kernel = member.svm, member.svm.kernel
    svm_type = model.settings.svm_type_for(not svm.classes)
    lines = [f"svm_type {svm_type.replace('-', '_')}", f"kernel_type {kernel.name}"]
    lines += [f"{name} {number_text(getattr(kernel, name))}" for name in KERNEL_FIELDS[kernel.name]]
    vectors, coef, rho = svm.support, svm.coef[:, 0].T, svm.rho[:, 0]
    by_class = []
    if svm.classes:
        counts = np.diff(svm.bounds)
        # Classes that the member's draw lacked have no vectors, and rank last.
        order = np.argsort(svm.rank[:, 0])[: max(1, np.count_nonzero(counts))].tolist()
        runs = [np.arange(svm.bounds[own], svm.bounds[own + 1]) for own in order]
        slots = [[other - (other > own) for other in order if other != own] for own in order]
        vectors = vectors[np.concatenate(runs)]
        coef = np.vstack([coef[run][:, slot] for run, slot in zip(runs, slots, strict=True)])
        pairs = [pair_place(min(two), max(two), svm.classes) for two in combinations(order, 2)]
        rho, sigmoids = rho[pairs], {}
        if (calibration := model.calibration) and not model.method.is_ensemble:
            offsets = svm.signs[:, 0] * calibration.offsets
            sigmoids = {"probA": -calibration.slopes, "probB": -offsets}
        by_class = [
            f"label {' '.join(labels[own] for own in order)}",
            *(" ".join([key, *map(number_text, own[pairs])]) for key, own in sigmoids.items()),
            f"nr_sv {' '.join(str(counts[own]) for own in order)}",
        ]
    lines += [f"nr_class {len(order) if svm.classes else 2}", f"total_sv {len(vectors)}"]
    lines += [" ".join(["rho", *map(number_text, rho)]), *by_class, "SV", ""]
    heads = [" ".join(map(number_text, row)) for row in coef.tolist()]
    body = sparse_lines(heads, model.ensemble.vectors.values[vectors], indices)
    return "\n".join(lines).encode() + b"".join(body)


def _exported_files(model: TrainedModel) -> Iterator[tuple[str, bytes]]:
    """The name and content of each file."""
    _refuse_inexpressible(model)
    indices, scaling = model.preprocessor.indices(model.schema.indices), model.preprocessor.scaling
    if scaling is not None and 0 in indices:
        raise BoostSVMError(
            "svm-scale's range file cannot express feature index 0; "
            f"number the features from 1, or train with {option('scale', 'none')}"
        )
    labels, renumbered = libsvm_labels(model.schema.classes or ())
    weights = []
    for number, member in enumerate(model.ensemble.members, 1):
        name = f"member-{number:03}.model"
        weights.append(f"{name} {number_text(member.weight)}\n")
        yield name, _member_file(model, member, labels, indices)
    yield "weights", "".join(weights).encode()
    if renumbered:
        yield "labels", label_map(model.schema.classes or ()).encode()
    if scaling is not None:
        rows = zip(indices.tolist(), scaling.low.tolist(), scaling.high.tolist(), strict=True)
        ranges = (f"{index} {low:.17g} {high:.17g}\n" for index, low, high in rows)
        yield "range", ("x\n-1 1\n" + "".join(ranges)).encode()


def export(model: TrainedModel, folder: PathLike, source: PathLike) -> list[str]:
    """Write the files, and return their names. `source` is the model's own file."""
    files = dict(_exported_files(model))
    target = make_folder(folder)
    check_outputs([target / name for name in files], [source])
    # An earlier export is replaced only whole, and files that are not from one never are.
    ours = [*target.glob("member-*.model"), *(target / n for n in ("weights", "range", "labels"))]
    replaceable = files if (target / "member-001.model").exists() else {}
    if others := sorted(p.name for p in ours if p.exists() and p.name not in replaceable):
        cause = f"{folder} already holds {listed(others, 3)}; export to an empty folder"
        raise BoostSVMError(cause)
    for name, content in files.items():
        write_file(target / name, content)
    return list(files)
