"""A method turns training rows into a predictor. Ours and users' own derive from this class."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, ClassVar

from boostsvm.errors import BoostSVMError, option
from boostsvm.methods.drawing import sample_size
from boostsvm.methods.setup import TrainingResult, TrainingSetup
from boostsvm.options.declaration import refusal
from boostsvm.options.settings import EnsembleOptions, Settings
from boostsvm.predictors.predictor import Predictor
from boostsvm.support.arrays import Ints, Matrix
from boostsvm.support.outside_code import source_key
from boostsvm.svm.problem import rows_with_pairs_up_to
from boostsvm.tuning.effort import chosen_search

if TYPE_CHECKING:
    from boostsvm.methods.training import Training
    from boostsvm.methods.voting import Members

# By default, a member draws so few rows that its two largest classes have at most this many.
_MOST_ROWS_IN_A_PAIR = 4000


class Method:
    """An SVM ensemble. Derive from it, and write `members`; docs/extending.md shows how."""

    # These two default to the name of the class. The title heads its column in tables.
    name: str
    title: str
    # Whether it can predict a numeric target.
    regresses = True
    # Whether its members train on `Training.draw()`. If not, --balance weighs C by class instead.
    draws = True
    # Whether C and γ are tuned for it, where they are not given.
    searches = True

    # The options that it uses, besides those of an SVM and of a search.
    options: tuple[str, ...] = (*EnsembleOptions.options, "seed", "probabilities")
    # A built-in method raises this when its results change, so that stored folds are not reused.
    version: ClassVar[int] = 1

    def __init_subclass__(cls) -> None:
        cls.name = vars(cls).get("name", cls.__name__)
        cls.title = vars(cls).get("title", cls.name)
        if not cls.__module__.startswith("boostsvm."):
            # Noting the source at import lets a later edit be told from the code that runs.
            source_key(cls.__module__)

    def members(self, training: "Training") -> "Members":
        """Yield each round's SVM, from `training.fit`, with its weight in the vote."""
        raise NotImplementedError

    def train(self, setup: TrainingSetup) -> TrainingResult:
        """A method whose model is not a vote overrides this, and needs no `members`."""
        from boostsvm.methods.voting import train_vote

        return train_vote(self.members, setup)

    def train_on_folds(self, setup: TrainingSetup, parts: list[Ints]) -> Iterator[Predictor]:
        """A model of each part of the rows, for calibration."""
        return (self.train(setup.for_fold(rows)).predictor for rows in parts)

    def identity(self) -> list[object] | None:
        """What its results depend on besides rows and options, or None if that cannot be told."""
        return [self.name, self.version]

    def check(self, request: Settings, regression: bool) -> None:
        """Refuse what it cannot do."""
        if regression and not self.regresses:
            remedy = f"for a numeric target choose {option('method', 'boost-plus')}, bagging or svm"
            raise BoostSVMError(f"{self.name} needs classes; {remedy}")
        if not regression and (request.target_error or 0) > 1:
            raise refusal("target_error", "a share from 0 to 1", request.target_error)

    def reads_columns(self, settings: Settings, features: Matrix) -> bool:
        """Whether it takes these features as they are, and not coded and scaled."""
        return False

    def sample_size(self, settings: Settings, strata: Ints) -> int:
        """The number of rows that each of its SVMs is trained on."""
        return sample_size(settings, strata) if self.draws else len(strata)

    def adapted_options(self, request: Settings, regression: bool) -> tuple[str, ...]:
        """The options that it suits to the data unless they are given, whatever their default."""
        return ("log2c", "epsilon", "tolerance") if regression and any(request.axes) else ()

    def with_defaults(self, request: Settings, strata: Ints, regression: bool) -> Settings:
        """The request, with the defaults that depend on the data's shape."""
        if request.search == "auto":
            request = request.updated(search=chosen_search(request, strata, regression))
        most = rows_with_pairs_up_to(_MOST_ROWS_IN_A_PAIR, strata)
        if self.draws and request.sample_size is None and self.sample_size(request, strata) > most:
            return request.updated(sample_size=most)
        return request
