"""The only file that touches LIBSVM or ctypes. Every SVM is solved by its `svm_train`."""

import ctypes
import os
import platform
import sys
import threading
from collections.abc import Generator, Iterable, Mapping
from contextlib import ExitStack
from ctypes import POINTER, c_char_p, c_double, c_int, c_size_t, c_ssize_t, c_void_p
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from boostsvm.errors import BoostSVMError
from boostsvm.options.settings import KERNELS, SVM_TYPES
from boostsvm.support.arrays import (
    Floats,
    Matrix,
    count_nonzero,
    entries,
    is_dense,
    row_entries,
    spans,
)
from boostsvm.support.workers import SharedSetting
from boostsvm.svm.kernels import Kernel
from boostsvm.svm.problem import Formulation

Addresses = NDArray[np.uintp]

# LIBSVM's svm_node.
NODE = np.dtype([("index", np.int32), ("value", np.float64)], align=True)
# Feature nodes are made in blocks of about this many, since making them takes thrice their room.
_BLOCK_NODES = 1 << 18
# This index marks the node that ends a row.
_END_OF_ROW = -1
_INT_BYTES = ctypes.sizeof(c_int)
_DOUBLE_BYTES = ctypes.sizeof(c_double)


class _Problem(ctypes.Structure):
    """svm_problem: the number of rows, their targets and their addresses."""

    _fields_ = (("l", c_int), ("y", c_void_p), ("x", c_void_p))


class _Parameter(ctypes.Structure):
    """svm_parameter."""

    _fields_ = (
        ("svm_type", c_int),
        ("kernel_type", c_int),
        ("degree", c_int),
        ("gamma", c_double),
        ("coef0", c_double),
        ("cache_size", c_double),
        ("eps", c_double),
        ("C", c_double),
        ("nr_weight", c_int),
        ("weight_label", POINTER(c_int)),
        ("weight", POINTER(c_double)),
        ("nu", c_double),
        ("p", c_double),
        ("shrinking", c_int),
        ("probability", c_int),
    )


class _Model(ctypes.Structure):
    """The leading fields of svm_model, up to the last one that is read here."""

    _fields_ = (
        ("param", _Parameter),
        ("nr_class", c_int),
        ("l", c_int),
        ("SV", c_void_p),
        ("sv_coef", POINTER(c_void_p)),
        ("rho", c_void_p),
        ("probA", c_void_p),
        ("probB", c_void_p),
        ("prob_density_marks", c_void_p),
        ("sv_indices", c_void_p),
    )


class _Library:
    """LIBSVM's binary, loaded directly: its Python module would import SciPy, at 0.2 s."""

    def __init__(self) -> None:
        package = find_spec("libsvm")
        folders = (package and package.submodule_search_locations) or []
        paths = [str(path) for folder in folders for path in Path(folder).glob("clib.*")]
        if not paths:
            raise BoostSVMError("LIBSVM is missing; run: pip install libsvm-official==3.37.0")
        self.train = ctypes.CDLL(paths[0]).svm_train
        self.train.restype = POINTER(_Model)
        # Short calls keep the GIL: handing it over would cost more than they do.
        self.with_gil = ctypes.PyDLL(paths[0])
        openmp = ctypes.PyDLL("vcomp140") if sys.platform == "win32" else self.with_gil
        # A build without OpenMP lacks this function.
        self.set_threads = getattr(openmp, "omp_set_num_threads", lambda threads: None)


_library = cache(_Library)
_this_thread = threading.local()


def _on_c_stderr(cookie: int, start: int, size: int) -> int:
    """Note LIBSVM's warning about its iteration cap, and pass any other text on."""
    text = ctypes.string_at(start, size)
    if b"max number of iterations" in text:
        _this_thread.capped = True
    else:
        os.write(2, text)
    return size


_stderr_writer = ctypes.CFUNCTYPE(c_ssize_t, c_void_p, c_void_p, c_size_t)(_on_c_stderr)


class _StreamFunctions(ctypes.Structure):
    """glibc's cookie_io_functions_t, which defines a custom stream."""

    _fields_ = (("read", c_void_p), ("write", c_void_p), ("seek", c_void_p), ("close", c_void_p))


@cache
def _stderr_filter() -> tuple[c_void_p, int] | None:
    """C's `stderr` variable, and a stream to put in it that notices LIBSVM's iteration cap.

    No model field records the cap; only a line on stderr does. A glibc custom stream gets that
    line in the thread that wrote it. On other systems the line reaches the user as it is.
    """
    if platform.libc_ver()[0] != "glibc":
        return None
    libc = ctypes.CDLL(None)
    libc.fopencookie.restype = c_void_p
    functions = _StreamFunctions(write=ctypes.cast(_stderr_writer, c_void_p))
    stream = libc.fopencookie(None, c_char_p(b"w"), functions)
    libc.setbuf(c_void_p(stream), None)
    return c_void_p.in_dll(libc, "stderr"), stream


def _silence(undo: ExitStack) -> None:
    """Keep LIBSVM from printing, until `undo` is closed."""
    library = _library().with_gil
    # A print hook written in Python would take the GIL in mid-solve. svm_get_svm_type serves as a
    # C hook that does nothing: it reads the first four bytes of the text and returns.
    library.svm_set_print_string_function(library.svm_get_svm_type)
    undo.callback(library.svm_set_print_string_function, None)
    stderr_filter = _stderr_filter()
    if stderr_filter is not None:
        c_stderr, stream = stderr_filter
        undo.callback(setattr, c_stderr, "value", c_stderr.value)
        c_stderr.value = stream


_silenced = SharedSetting(_silence)


class FeatureNodes(NamedTuple):
    """Rows in LIBSVM's sparse form. Their addresses are valid as long as the nodes exist."""

    nodes: NDArray[Any]
    addresses: Addresses


def feature_nodes(values: Matrix) -> FeatureNodes:
    """Each row gets a node for every nonzero value, and then one that ends it."""
    count = values.shape[0]
    nonzeros = count_nonzero(values) if is_dense(values) else values.nnz
    nodes = np.zeros(nonzeros + count, dtype=NODE)
    starts = np.empty(count, dtype=np.int64)
    used = 0
    for block in spans(count, _BLOCK_NODES // row_entries(values)):
        rows, columns, numbers = entries(values[block])
        block_rows = np.arange(block.stop - block.start)
        block_nodes = nodes[used : used + len(numbers) + len(block_rows)]
        block_nodes["index"] = _END_OF_ROW
        # Each earlier row's ending node moves a value one place further.
        places = np.arange(len(numbers)) + rows
        block_nodes["index"][places] = columns + 1
        block_nodes["value"][places] = numbers
        starts[block] = used + np.searchsorted(rows, block_rows) + block_rows
        used += len(block_nodes)
    return FeatureNodes(nodes, (nodes.ctypes.data + starts * NODE.itemsize).astype(np.uintp))


class SolverInput(NamedTuple):
    """The rows of one call to LIBSVM, and what the call may use."""

    addresses: Addresses
    kernel: Kernel
    # Whether the addresses are of a kernel table's rows, rather than of feature nodes.
    tabled: bool
    cache_megabytes: float
    # OpenMP's threads, which compute LIBSVM's own kernel.
    threads: int = 1


class Solution(NamedTuple):
    """A copy of svm_train's model. Its classes are in the order of their first rows."""

    # The support vectors, as places among the rows, class by class.
    support: NDArray[Any]
    # αy, by rival class and support vector.
    coef: Floats
    # For each pair of classes.
    rho: Floats
    # Whether LIBSVM gave up at its iteration cap.
    capped: bool


def _parameter(
    rows: SolverInput, formulation: Formulation, class_weights: Mapping[int, float]
) -> _Parameter:
    kernel = rows.kernel
    parameter = _Parameter(
        svm_type=SVM_TYPES.index(formulation.svm_type),
        kernel_type=KERNELS.index("precomputed" if rows.tabled else kernel.name),
        degree=kernel.degree,
        gamma=kernel.gamma,
        coef0=kernel.coef0,
        cache_size=rows.cache_megabytes,
        eps=formulation.tolerance,
        nu=formulation.nu,
        p=formulation.epsilon,
        shrinking=formulation.shrinking,
    )
    if any(weight != 1 for weight in class_weights.values()):
        parameter.nr_weight = len(class_weights)
        parameter.weight_label = (c_int * len(class_weights))(*class_weights)
        parameter.weight = (c_double * len(class_weights))(*class_weights.values())
    return parameter


def _copied(model: _Model, capped: bool) -> Solution:
    vectors = model.l
    slots = model.nr_class - 1
    pairs = model.nr_class * slots // 2
    row_numbers = ctypes.string_at(model.sv_indices, _INT_BYTES * vectors)
    coef = [ctypes.string_at(slot, _DOUBLE_BYTES * vectors) for slot in model.sv_coef[:slots]]
    return Solution(
        # LIBSVM numbers the rows from 1.
        np.frombuffer(row_numbers, np.intc) - 1,
        np.frombuffer(b"".join(coef)).reshape(slots, vectors),
        np.frombuffer(ctypes.string_at(model.rho, _DOUBLE_BYTES * pairs)),
        capped,
    )


def solutions(
    rows: SolverInput,
    targets: Floats,
    costs: Iterable[float],
    formulation: Formulation,
    class_weights: Mapping[int, float],
) -> Generator[Solution, None, None]:
    """The problem solved at each cost in turn. `class_weights` multiply C, by label."""
    library = _library()
    problem = _Problem(len(targets), targets.ctypes.data, rows.addresses.ctypes.data)
    parameter = _parameter(rows, formulation, class_weights)
    library.set_threads(rows.threads)
    with _silenced:
        for cost in costs:
            parameter.C = cost
            _this_thread.capped = False
            model = library.train(ctypes.byref(problem), ctypes.byref(parameter))
            solution = _copied(model.contents, _this_thread.capped)
            library.with_gil.svm_free_and_destroy_model(ctypes.byref(model))
            yield solution
