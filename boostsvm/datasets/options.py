"""What users can say about how to read a file."""

from dataclasses import dataclass, fields, replace
from typing import Any

from boostsvm.errors import BoostSVMError, quoted
from boostsvm.settings import TASKS, Settings, choice


@dataclass(frozen=True)
class ReadOptions:
    """Columns are given by name or by 1-based number, counted in the file as it is."""

    label: str | int | None = None
    drop: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    categorical: tuple[str, ...] = ()
    header: bool | None = None
    task: str = "auto"

    def __post_init__(self) -> None:
        object.__setattr__(self, "task", choice("task", self.task, TASKS))
        if self.header not in (True, False, None):
            raise BoostSVMError(f"header must be true or false, not {quoted(self.header)}")
        for name in ("drop", "keep", "categorical"):
            given: Any = getattr(self, name)
            several = given if isinstance(given, list | tuple) else [given]
            object.__setattr__(self, name, tuple(map(str, several)))

    def implied_by(self, settings: Settings) -> "ReadOptions":
        """With the task that svm-train's -s implies, unless one is given."""
        return replace(self, task=settings.implied_task) if self.task == "auto" else self

    @property
    def names_columns(self) -> bool:
        return self.label is not None or bool(self.drop or self.keep or self.categorical)


READ_OPTION_NAMES = tuple(field.name for field in fields(ReadOptions))
