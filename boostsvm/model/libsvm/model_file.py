"""A model file of svm-train's, as a plain SVM."""

import math
import re
from pathlib import Path
from typing import Any

import numpy as np

from boostsvm.data.dataset import Schema
from boostsvm.data.formats.libsvm.reader import SparseRows, read_libsvm
from boostsvm.data.infer.drift import overall_span
from boostsvm.data.preprocessing.preprocessor import Preprocessor
from boostsvm.data.sources.unpacking import read_text
from boostsvm.errors import DataError, option
from boostsvm.methods.svm import METHOD
from boostsvm.model.libsvm.export import KERNEL_FIELDS
from boostsvm.model.libsvm.range_file import read_range
from boostsvm.model.trained import Origin, TrainedModel
from boostsvm.options.settings import Settings
from boostsvm.predictors.calibrated import Calibrated
from boostsvm.predictors.history import History
from boostsvm.predictors.member import Member
from boostsvm.predictors.predictor import Sigmoids
from boostsvm.predictors.single import SingleSvm
from boostsvm.support import limits
from boostsvm.support.arrays import Floats, Ints, assemble, distinct, group_rows
from boostsvm.support.records import DAMAGE, require
from boostsvm.svm.batch import SvmBatch, class_pairs, pair_place
from boostsvm.svm.kernels import Kernel
from boostsvm.svm.points import Points

_UNSUPPORTED = {
    "svm_type one_class": "it is a one-class SVM",
    "kernel_type precomputed": "its kernel is precomputed",
    "nr_class 1": "it knows only one class",
}


def _numbers(words: Any, *shape: int) -> Floats:
    numbers = np.array(words, dtype=float).reshape(shape)
    require(np.isfinite(numbers).all())
    return numbers


class _File:
    """Raises one of `records.DAMAGE` if the parts do not fit."""

    def __init__(self, text: str) -> None:
        head, body = re.split(r"\nSV *\n", text, maxsplit=1)
        self.header = header = {key: words for key, *words in map(str.split, head.split("\n"))}
        (svm_type,), (kernel,) = header["svm_type"], header["kernel_type"]
        given: dict[str, Any] = {
            k: (int if k == "degree" else float)(*header[k]) for k in KERNEL_FIELDS[kernel]
        }
        self.kernel = Kernel(kernel, **{"gamma": 1.0, **given})
        require(self.kernel.is_sound)
        # svm-train also takes a γ of 0, which as an option would mean none.
        self.settings = Settings(
            svm_type=svm_type, kernel=kernel, **given | {"gamma": given.get("gamma") or None}
        )
        self.classes, self.count = int(*header["nr_class"]), int(*header["total_sv"])
        require(2 <= self.classes <= limits.CLASSES)
        # LIBSVM itself would predict from whatever lines are left.
        lines = re.findall(r"(?m)^[^#\s].*\n", body)
        require(len(lines) == self.count)
        slots = self.classes - 1
        parts = [line.split(None, slots) for line in lines]
        self.coef = _numbers([words[:slots] for words in parts], self.count, slots)
        rows = "".join("0 " + ("".join(words[slots:]) or "\n") for words in parts)
        self.vectors: SparseRows = read_libsvm(rows or "0\n", "")
        self.labels = None
        if self.settings.implied_task == "classification":
            self.labels = np.array(header["label"], dtype=np.int64).reshape(self.classes)
            require(len(distinct(self.labels)) == self.classes)
        require(self.labels is not None or self.classes == 2)
        # Each class's place in the file, with the classes in sorted order.
        self.rank = np.argsort([] if self.labels is None else self.labels)

    def _by_pair(self, key: str) -> Floats:
        values = _numbers(self.header[key], math.comb(self.classes, 2))
        if self.labels is None:
            return values
        first, second = np.sort(self.rank[np.array(class_pairs(self.classes))], axis=0)
        return values[pair_place(first, second, self.classes)]

    def _grouped(self) -> tuple[Ints, Ints, Floats]:
        """The vectors in the order of the sorted classes, each class's start, and αy by slot."""
        if self.labels is None:
            return np.arange(self.count), np.array([0, self.count]), self.coef.T
        sizes = np.array(self.header["nr_sv"], dtype=np.int64)
        require(sum(sizes.tolist()) == self.count)
        owners = np.repeat(np.argsort(self.rank), sizes)
        order, bounds = group_rows(owners, self.classes)
        slots, own = np.arange(self.classes - 1)[:, None], owners[order]
        rivals = self.rank[slots + (slots >= own)]
        return order, bounds, self.coef[order, rivals - (rivals > self.rank[own])]

    def svm(self) -> SvmBatch:
        support, bounds, coef = self._grouped()
        rho, rank = self._by_pair("rho")[:, None], self.rank[:, None]
        return SvmBatch(self.kernel, support, bounds, coef[:, None], rho, rank, np.array([False]))

    def sigmoids(self, svm: SvmBatch) -> Sigmoids | None:
        if self.labels is None or "probA" not in self.header:
            return None
        offsets = -svm.signs[:, 0] * self._by_pair("probB")
        return Sigmoids(-self._by_pair("probA"), offsets)


def read_libsvm_model(path: str, range_path: str | None, memory: int) -> TrainedModel:
    text = read_text(path, memory).text
    for line, cause in _UNSUPPORTED.items():
        if line in text[:300].split("\n"):
            raise DataError(path, f"{cause}, which is not supported; use svm-predict")
    try:
        file = _File(text)
        svm = file.svm()
        sigmoids = file.sigmoids(svm)
    except DAMAGE:
        cause = "it is a truncated or damaged LIBSVM model; copy or train it again"
        raise DataError(path, cause) from None
    rows, scaling = file.vectors, None
    indices, span = distinct(rows.indices), overall_span(rows.values)
    if range_path is not None:
        used, (indices, scaling, span) = indices, read_range(range_path, memory)
        for index in used[~np.isin(used, indices)][:1]:
            remedy = f"give {option('range')} the file that scaled the training data"
            raise DataError(range_path, f"it lacks feature {index}, which the model uses; {remedy}")
    columns = indices.searchsorted(rows.indices)
    vectors = assemble(rows.rows, columns, rows.values, (file.count, len(indices)))
    classes = None if file.labels is None else tuple(map(str, np.sort(file.labels).tolist()))
    scale = "minmax" if scaling else "none"
    # The file does not record C, and nothing reads this one.
    member = Member(svm, cost=1.0)
    single = SingleSvm(Points.of(vectors), (member,), History("svm-train wrote the model"))
    return TrainedModel(
        METHOD,
        file.settings.updated(scale=scale, probabilities=sigmoids is not None),
        Origin(Path(path).name, "", 0),
        Schema("libsvm", classes, indices, span=span),
        Preprocessor(scale, None, scaling),
        single if sigmoids is None else Calibrated(single, sigmoids),
    )
