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

# A warning names at most this many classes.
_MOST_NAMED_CLASSES = 5


@dataclass(frozen=True, eq=False)
class Session:
    # The options as the caller gave them. `settings` and `read` hold their checked values.
    given: Mapping[str, Any]
    settings: Settings
    read: ReadOptions
    workers: Workers

    @property
    def listener(self) -> Listener:
        return self.workers.listener

    def training(self, data: Data, y: Any = None) -> Dataset:
        """The rows to train on. Their schema is inferred from them."""
        reading_options = [name for name in self.read.given if name != "task"]
        if isinstance(data, Dataset) and reading_options:
            remedy = f"give {option(reading_options[0])} to load"
            raise BoostSVMError(f"a Dataset has been read already; {remedy}")
        values_by_row = {name: self.given.get(name) for name in ("weight", "group", "time")}
        check_row_order(data, **values_by_row)
        return load_training(data, y, self.read.implied_by(self.settings), self.workers)

    def unseen(self, data: Data, schema: Schema, y: Any = None, labelled: bool = False) -> Dataset:
        """New rows, read by a model's schema. With `labelled`, they must have labels."""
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
        # Models that miss the same classes share one finding.
        models_by_classes: dict[str, list[str]] = {}
        for model, missed in labels.items():
            classes = listed(map(quoted, missed), _MOST_NAMED_CLASSES)
            models_by_classes.setdefault(classes, []).append(model)
        findings = []
        for classes, models in models_by_classes.items():
            verb = "predicts" if len(models) == 1 else "predict"
            findings.append(f"{listed(models)} never {verb} the class {classes}")
        remedy = option("class_weight") if self.settings.balance else option("balance", True)
        self.listener.warn(
            f"{where}, {'; '.join(findings)}; {remedy} gives rare classes more weight"
        )


def _file_behind(path: PathLike) -> PathLike:
    """The file that is really read: a sample's own file, or the archive around a member."""
    if path == "-":
        return "/dev/stdin"
    return outer_file(samples.resolve(str(path)))[0]


def check_paths(outputs: Iterable[PathLike | None], inputs: Iterable[PathLike | None]) -> None:
    """Refuse, before any work, outputs that cannot be written or would replace an input."""
    check_outputs(outputs, [_file_behind(path) for path in inputs if path])


@contextmanager
def open_session(given: Mapping[str, Any], listener: Listener) -> Iterator[Session]:
    settings = Settings.among(given)
    read = ReadOptions.among(given)
    run = RunOptions.among(given)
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
        options = dict(options)
        options["weight"] = options.pop("sample_weight")
    with open_session(options, Listener()) as session:
        yield session
