"""Reading data, and writing it in LIBSVM's format."""

from contextlib import ExitStack
from pathlib import Path
from typing import Unpack

from numpy.typing import ArrayLike

from boostsvm.api.keywords import LoadKeywords, with_keywords_shown
from boostsvm.api.session import Session, check_paths, library_call
from boostsvm.data.dataset import Dataset
from boostsvm.data.formats.libsvm.writer import is_label_map, label_map, libsvm_labels, libsvm_lines
from boostsvm.data.loading import Data
from boostsvm.data.preprocessing.preprocessor import Preprocessor
from boostsvm.errors import BoostSVMError, listed
from boostsvm.support.files import atomic, is_stream


@with_keywords_shown
def load(data: Data, y: ArrayLike | None = None, **options: Unpack[LoadKeywords]) -> Dataset:
    """Read a file, `sample:NAME`, `uci:ID`, a DataFrame, or a matrix with its labels `y`."""
    with library_call(options, LoadKeywords) as session:
        return session.training(data, y)


def convert(
    session: Session, data: str, output: str, test: str | None, test_output: str | None
) -> tuple[Preprocessor, dict[str, str]]:
    """What was learned from `data`, and the files written, by role."""
    test_output, map_path = test and (test_output or f"{output}.t"), Path(f"{output}.labels")
    inputs = [data, test, *session.read.label_files]
    check_paths([output, test_output], inputs)
    training = session.training(data)
    files = {"data": (training, output)}
    if test and test_output:
        files["test"] = session.testing(test, training.schema), test_output
    scale, memory = session.settings.given.get("scale", "none"), session.workers.memory
    preprocessor, values, unseen_norms = Preprocessor.fitted(training, scale, memory)
    indices = preprocessor.indices(training.schema.indices)
    written = {role: path for role, (_, path) in files.items()}
    classes = training.schema.classes or ()
    is_renumbered, had_map = libsvm_labels(classes)[1], is_label_map(map_path)
    if is_renumbered and is_stream(output):
        session.listener.warn(f"the labels are numbered from 1: {listed(classes, len(classes))}")
    elif is_renumbered:
        if map_path.exists() and not had_map:
            raise BoostSVMError(f"{map_path} is in the way of the labels' map; choose another name")
        check_paths([*written.values(), map_path], inputs)
        written["labels"] = str(map_path)
    # No file appears until all are whole.
    with ExitStack() as drafts:
        if "labels" in written:
            drafts.enter_context(atomic(map_path)).write(label_map(classes).encode())
        for rows, path in files.values():
            prepared = (
                (values, unseen_norms) if rows is training else preprocessor.apply(rows, memory)
            )
            file = drafts.enter_context(atomic(path))
            file.writelines(libsvm_lines(rows, *prepared, indices))
            file.flush()
    if had_map and not is_renumbered:
        map_path.unlink()
    return preprocessor, written
