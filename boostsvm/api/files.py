"""Reading data, and writing it in LIBSVM's format."""

from collections.abc import Iterable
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
    """What was learned from `data`, and the files written, by role: data, test and labels."""
    written = {"data": output}
    if test:
        written["test"] = test_output or f"{output}.t"
    inputs = [data, test, *session.read.label_files]
    check_paths(written.values(), inputs)
    training = session.training(data)
    testing = session.testing(test, training.schema) if test else None
    scale = session.settings.given.get("scale", "none")
    memory = session.workers.memory
    preprocessor, values, unseen_norms = Preprocessor.fitted(training, scale, memory)
    indices = preprocessor.indices(training.schema.indices)

    classes = training.schema.classes or ()
    _, is_renumbered = libsvm_labels(classes)
    map_path = Path(f"{output}.labels")
    has_earlier_map = is_label_map(map_path)
    if is_renumbered and is_stream(output):
        session.listener.warn(f"the labels are numbered from 1: {listed(classes, len(classes))}")
    elif is_renumbered:
        if map_path.exists() and not has_earlier_map:
            raise BoostSVMError(f"{map_path} is in the way of the labels' map; choose another name")
        written["labels"] = str(map_path)
        check_paths(written.values(), inputs)

    # No file appears until all are whole.
    with ExitStack() as drafts:

        def write(role: str, lines: Iterable[bytes]) -> None:
            file = drafts.enter_context(atomic(written[role]))
            file.writelines(lines)
            file.flush()

        if "labels" in written:
            write("labels", [label_map(classes).encode()])
        write("data", libsvm_lines(training, values, unseen_norms, indices))
        if testing is not None:
            write("test", libsvm_lines(testing, *preprocessor.apply(testing, memory), indices))
    if has_earlier_map and not is_renumbered:
        # It would describe labels that the new file does not have.
        map_path.unlink()
    return preprocessor, written
