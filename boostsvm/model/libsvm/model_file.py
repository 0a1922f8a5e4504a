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
from boostsvm.svm.batch import SvmBatch, class_pairs, pair_place, rival_classes, rival_slot
from boostsvm.svm.kernels import Kernel
from boostsvm.svm.points import Points

# These lines of a header mark a model that cannot be used, for the reason given.
_UNSUPPORTED = {
    "svm_type one_class": "it is a one-class SVM",
    "kernel_type precomputed": "its kernel is precomputed",
    "nr_class 1": "it knows only one class",
}
# Those lines come within this many characters of the file's start.
_START_CHARACTERS = 300


def _numbers(words: Any, *shape: int) -> Floats:
    numbers = np.array(words, dtype=float).reshape(shape)
    require(np.isfinite(numbers).all())
    return numbers


class _ModelText:
    """The parts of a model file. If they do not fit together, one of `records.DAMAGE` is raised.

    The file has a header with a key and its values on each line, then the line SV, and then a line
    for each support vector. Its classes are in LIBSVM's order, whereas ours are sorted by label.
    """

    def __init__(self, text: str) -> None:
        head, body = re.split(r"\nSV *\n", text, maxsplit=1)
        self.header = {key: words for key, *words in map(str.split, head.split("\n"))}
        self.kernel, self.settings = self._kernel_and_settings()
        self.classes = int(self._value("nr_class"))
        require(2 <= self.classes <= limits.CLASSES)
        self.vector_count = int(self._value("total_sv"))
        self.coef, self.vectors = self._coefficients_and_vectors(body)
        self.labels = self._labels()
        # For each of our classes: its place in the file.
        self.rank = np.argsort([] if self.labels is None else self.labels)

    def _value(self, key: str) -> str:
        (value,) = self.header[key]
        return value

    def _kernel_and_settings(self) -> tuple[Kernel, Settings]:
        name = self._value("kernel_type")
        parameters: dict[str, Any] = {
            key: int(self._value(key)) if key == "degree" else float(self._value(key))
            for key in KERNEL_FIELDS[name]
        }
        # The linear kernel has no γ.
        kernel = Kernel(name, **{"gamma": 1.0, **parameters})
        require(kernel.is_sound)
        if parameters.get("gamma") == 0:
            # A model can have a γ of 0, but the option cannot.
            del parameters["gamma"]
        return kernel, Settings(svm_type=self._value("svm_type"), kernel=name, **parameters)

    def _coefficients_and_vectors(self, body: str) -> tuple[Floats, SparseRows]:
        """Each line has a coefficient for every other class, and then the vector's features."""
        lines = re.findall(r"(?m)^[^#\s].*\n", body)
        # This notices a truncated file, from which LIBSVM itself would predict wrongly.
        require(len(lines) == self.vector_count)
        slots = self.classes - 1
        coefficients = []
        rows = []
        for line in lines:
            words = line.split(None, slots)
            coefficients.append(words[:slots])
            features = words[slots] if len(words) > slots else "\n"
            # With a label in front, the features are a row of a data file.
            rows.append(f"0 {features}")
        coef = _numbers(coefficients, self.vector_count, slots)
        return coef, read_libsvm("".join(rows) or "0\n", "")

    def _labels(self) -> Ints | None:
        """A regression has no labels, although its file states two classes."""
        if self.settings.implied_task != "classification":
            require(self.classes == 2)
            return None
        labels = np.array(self.header["label"], dtype=np.int64).reshape(self.classes)
        require(len(distinct(labels)) == self.classes)
        return labels

    def _by_pair(self, key: str) -> Floats:
        """The header's values for the pairs of classes, in our order of the pairs."""
        values = _numbers(self.header[key], math.comb(self.classes, 2))
        if self.labels is None:
            return values
        low, high = np.sort(self.rank[np.array(class_pairs(self.classes))], axis=0)
        return values[pair_place(low, high, self.classes)]

    def _grouped_by_class(self) -> tuple[Ints, Ints, Floats]:
        """An SvmBatch's support and bounds, and the coefficients by slot and vector."""
        if self.labels is None:
            return np.arange(self.vector_count), np.array([0, self.vector_count]), self.coef.T
        class_sizes = np.array(self.header["nr_sv"], dtype=np.int64)
        require(sum(class_sizes.tolist()) == self.vector_count)
        codes = np.repeat(np.argsort(self.rank), class_sizes)
        order, bounds = group_rows(codes, self.classes)
        own = codes[order]
        rivals = rival_classes(own, self.classes)
        slots_in_file = rival_slot(self.rank[rivals], self.rank[own])
        return order, bounds, self.coef[order, slots_in_file]

    def svm(self) -> SvmBatch:
        support, bounds, coef = self._grouped_by_class()
        return SvmBatch(
            kernel=self.kernel,
            support=support,
            bounds=bounds,
            coef=coef[:, None],
            rho=self._by_pair("rho")[:, None],
            rank=self.rank[:, None],
            capped=np.array([False]),
        )

    def sigmoids(self, svm: SvmBatch) -> Sigmoids | None:
        """LIBSVM's log odds are −(probA · f + probB), for the pair's earlier class in the file."""
        if self.labels is None or "probA" not in self.header:
            return None
        offsets = -svm.signs[:, 0] * self._by_pair("probB")
        return Sigmoids(-self._by_pair("probA"), offsets)


def _refuse_missing_features(used: Ints, scaled: Ints, range_path: str) -> None:
    missing = used[~np.isin(used, scaled)]
    if len(missing):
        cause = f"it lacks feature {missing[0]}, which the model uses"
        remedy = f"give {option('range')} the file that scaled the training data"
        raise DataError(range_path, f"{cause}; {remedy}")


def read_libsvm_model(path: str, range_path: str | None, memory: int) -> TrainedModel:
    text = read_text(path, memory).text
    first_lines = text[:_START_CHARACTERS].split("\n")
    for line, cause in _UNSUPPORTED.items():
        if line in first_lines:
            raise DataError(path, f"{cause}, which is not supported; use svm-predict")
    try:
        file = _ModelText(text)
        svm = file.svm()
        sigmoids = file.sigmoids(svm)
    except DAMAGE:
        cause = "it is a truncated or damaged LIBSVM model; copy or train it again"
        raise DataError(path, cause) from None

    rows = file.vectors
    if range_path is None:
        indices = distinct(rows.indices)
        span = overall_span(rows.values)
        scaling = None
    else:
        indices, scaling, span = read_range(range_path, memory)
        _refuse_missing_features(distinct(rows.indices), indices, range_path)
    columns = indices.searchsorted(rows.indices)
    vectors = assemble(rows.rows, columns, rows.values, (file.vector_count, len(indices)))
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
