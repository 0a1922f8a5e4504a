"""What every call begins with: its checked options, its workers, and a way to read its data."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from boostsvm.data.dataset import Dataset, Label, Schema
from boostsvm.data.loading import Data, load_training, load_unseen
from boostsvm.data.sources import samples
from boostsvm.data.sources.row_order import check_row_order
from boostsvm.data.sources.unpacking import outer_file
from boostsvm.errors import BoostSVMError, listed, option, quoted
from boostsvm.options.declaration import check_names
from boostsvm.options.settings import ReadOptions, RunOptions, Settings
from boostsvm.support.files import PathLike, check_outputs
from boostsvm.support.progress import Listener
from boostsvm.support.workers import Threads, Workers


@dataclass(frozen=True, eq=False)
class Session:
    given: Mapping[str, Any]
    settings: Settings
    read: ReadOptions
    workers: Workers

    @property
    def listener(self) -> Listener:
        return self.workers.listener

    def training(self, data: Data, y: Any = None) -> Dataset:
        if isinstance(data, Dataset):
            for name in self.read.given.keys() - {"task"}:
                raise BoostSVMError(f"a Dataset has been read already; give {option(name)} to load")
        check_row_order(
            data, **{name: self.given.get(name) for name in ("weight", "group", "time")}
        )
        return load_training(data, y, self.read.implied_by(self.settings), self.workers)

    def unseen(self, data: Data, schema: Schema, y: Any = None, labelled: bool = False) -> Dataset:
        return load_unseen(data, y, schema, self.read, self.workers, labelled)

    def testing(self, data: Data, schema: Schema) -> Dataset:
        """The labelled rows that go with the training data as its test file."""
        return load_unseen(data, None, schema, self.read.for_test, self.workers, labelled=True)

    def warn_no_effect(self, names: Iterable[str], where: str) -> None:
        """One warning for the options that were given, but that nothing will use.

        Scripts and estimators pass a seed, and switches that are off, as a matter of course.
        """
        unused = [name for name in names if name != "seed" and self.given.get(name) is not False]
        if unused:
            verb = "has" if len(unused) == 1 else "have"
            self.listener.warn(f"{listed(map(option, sorted(unused)))} {verb} no effect {where}")

    def warn_capped(self, what: str, scale: str | None) -> None:
        remedy = "scale the data, or use a lower C" if scale == "none" else "use a lower C"
        self.listener.warn(f"{what} hit LIBSVM's iteration cap and may be inexact; {remedy}")

    def warn_never_predicted(self, where: str, labels: Mapping[str, Sequence[Label]]) -> None:
        """`labels` are by the model that never predicts them."""
        by_classes: dict[str, list[str]] = {}
        for model, own in labels.items():
            by_classes.setdefault(listed(map(quoted, own), 5), []).append(model)
        findings = (
            f"{listed(models)} never predict{'s' * (len(models) == 1)} the class {classes}"
            for classes, models in by_classes.items()
        )
        remedy = option("class_weight") if self.settings.balance else option("balance", True)
        self.listener.warn(
            f"{where}, {'; '.join(findings)}; {remedy} gives rare classes more weight"
        )


def check_paths(outputs: Iterable[PathLike | None], inputs: Iterable[PathLike | None]) -> None:
    sources = [
        "/dev/stdin" if p == "-" else outer_file(samples.resolve(str(p)))[0] for p in inputs if p
    ]
    check_outputs(outputs, sources)


@contextmanager
def open_session(given: Mapping[str, Any], listener: Listener) -> Iterator[Session]:
    settings, read, run = Settings.among(given), ReadOptions.among(given), RunOptions.among(given)
    if run.scheduler is None:
        workers = Threads(run.jobs, run.memory, listener)
    else:
        from boostsvm.support.cluster import Cluster

        workers = Cluster(run.scheduler, run.jobs, run.memory, listener)
    with workers:
        yield Session(given, settings, read, workers)


@contextmanager
def library_call(options: Mapping[str, Any], keywords: type) -> Iterator[Session]:
    """A session for a function that takes the keywords of that TypedDict."""
    check_names(options, keywords.__annotations__, "option")
    if "sample_weight" in options:
        if "weight" in options:
            raise BoostSVMError("sample_weight is another name for weight; give only one")
        options = {"weight" if name == "sample_weight" else name: v for name, v in options.items()}
    with open_session(options, Listener()) as session:
        yield session
