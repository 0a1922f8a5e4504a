"""scikit-learn estimators: thin adapters over `boostsvm.train`. Needs the sklearn extra."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, Self, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from boostsvm.api.keywords import FormatKeywords
from boostsvm.api.session import library_call
from boostsvm.api.training import train
from boostsvm.data.dataset import Dataset
from boostsvm.data.formats.frame_cells import eager
from boostsvm.data.loading import is_frame
from boostsvm.data.preprocessing.preprocessor import Preprocessor
from boostsvm.data.sources import declared
from boostsvm.data.sources.row_order import check_row_order
from boostsvm.errors import BoostSVMError, missing_extra, with_parameters
from boostsvm.model.inspection.reliance import Reliance
from boostsvm.options.kinds import ClassWeight
from boostsvm.options.settings import DEFAULT_METHOD, ReadOptions, RunOptions, Settings
from boostsvm.predictors.single import SingleSvm
from boostsvm.support.arrays import Floats, Matrix, column_variances
from boostsvm.support.progress import Listener
from boostsvm.support.workers import memory_budget

try:
    from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
    from sklearn.utils import check_random_state
    from sklearn.utils.metaestimators import available_if
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_array, check_is_fitted, check_X_y, validate_data
except ImportError:
    raise ImportError(missing_extra("boostsvm.sklearn", "sklearn")) from None

__all__ = [
    "BaggingSVMClassifier",
    "BaggingSVMRegressor",
    "BoostSVMClassifier",
    "BoostSVMRegressor",
    "SVMClassifier",
]

# The parameters that have scikit-learn's name, with the name of the option that each one sets.
_OPTION_NAMES = {
    "C": "cost",
    "tol": "tolerance",
    "n_jobs": "jobs",
    "probability": "probabilities",
    "random_state": "seed",
    "sample_weight": "weight",
    "groups": "group",
}
# What scikit-learn's validation is to accept as features.
_FEATURE_CHECKS = {"accept_sparse": "csr", "dtype": np.float64, "ensure_all_finite": "allow-nan"}
# A seed that is drawn from a RandomState lies below this.
_SEED_LIMIT = 2**31 - 1


# scikit-learn reads an estimator's parameters from __init__, which the dataclass writes.
# None leaves an option to the commands' default.
@dataclass(eq=False, repr=False, kw_only=True)
class _Estimator(BaseEstimator):
    C: float | None = None
    gamma: float | Literal["scale", "auto"] | None = None
    kernel: str | None = None
    degree: int | None = None
    coef0: float | None = None
    tol: float | None = None
    scale: str | None = None
    search: str | None = None
    metric: str | None = None
    tune_rows: int | None = None
    random_state: Any = 0
    n_jobs: int | None = None
    memory: str | None = None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.allow_nan = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    @contextmanager
    def _errors_in_own_terms(self) -> Iterator[None]:
        """Make the library's errors name this estimator's parameters, and advise no others."""
        try:
            yield
        except BoostSVMError as error:
            names = [*self.get_params(), "sample_weight", "groups"]
            parameters = {_OPTION_NAMES.get(name, name): name for name in names}
            error.args = tuple(
                with_parameters(part, parameters) if isinstance(part, str) else part
                for part in error.args
            )
            raise

    def _cells(self, X: Any, is_training: bool) -> Matrix:
        """X as a matrix, in which NaN is missing and a category is its position."""
        if is_training:
            self._columns = declared.declared_columns(eager(X)) if is_frame(X) else ()
        if is_frame(X) and self._columns:
            frame = eager(X)
            validate_data(self, frame.to_native(), reset=is_training, skip_check_array=True)
            cells = declared.frame_matrix(frame, self._columns)
            return check_array(cells, estimator=self, **_FEATURE_CHECKS)
        if any(column.categories is not None for column in self._columns):
            raise BoostSVMError("the estimator has categorical columns; give it a DataFrame")
        return validate_data(self, X, reset=is_training, **_FEATURE_CHECKS)

    def _training_rows(self, X: Any, y: Any, weights: Any, groups: Any, task: str) -> Dataset:
        check_row_order(X, y=y, sample_weight=weights, groups=groups)
        is_regression = task == "regression"
        cells, labels = check_X_y(
            self._cells(X, is_training=True),
            y,
            y_numeric=is_regression,
            ensure_min_samples=2 if is_regression else 1,
            estimator=self,
            **_FEATURE_CHECKS,
        )
        if not is_regression:
            check_classification_targets(labels)
            self.classes_ = np.unique(labels)
        label_name = str(getattr(y, "name", None) or "label")
        weights = None if weights is None else np.asarray(weights)
        groups = None if groups is None else np.asarray(groups)
        rows, self._schema = declared.training_rows(
            cells,
            self._columns,
            labels,
            label_name,
            task,
            ReadOptions(weight=weights, group=groups),
        )
        for note in rows.messages:
            Listener().warn(f"{rows.source}: {note}")
        return rows

    def _gamma_by_rule(self, rows: Dataset, scale: str) -> float:
        """SVC's gamma="scale" or "auto", for the features as the SVMs see them."""
        memory = memory_budget(RunOptions(memory=self.memory).memory)
        _, values, _ = Preprocessor.fitted(rows, scale, memory)
        features = values.shape[1]
        variance = 1.0
        if self.gamma == "scale" and features:
            # This is the variance of all cells together, found without making sparse data dense.
            variance = column_variances(values).mean() + np.ravel(values.mean(axis=0)).var()
        return 1 / (features * variance or 1.0)

    def _options(self, rows: Dataset) -> dict[str, Any]:
        """The parameters as options of `train`."""
        parameters = self.get_params()
        options = {_OPTION_NAMES.get(name, name): value for name, value in parameters.items()}
        if not isinstance(self.random_state, int | np.integer):
            options["seed"] = check_random_state(self.random_state).randint(_SEED_LIMIT)
        # The scaling does not depend on C or gamma, so a search over them compares like with like.
        options["scale"] = Settings(scale=self.scale).scale
        if options["scale"] == "auto":
            options["scale"] = "minmax" if self._schema.needs_scaling else "none"
        if self.gamma in ("scale", "auto"):
            options["gamma"] = self._gamma_by_rule(rows, options["scale"])
        return options

    def _fit(self, X: Any, y: Any, weights: Any, groups: Any, method: str, task: str) -> Self:
        # A fit that fails must not leave the previous model beside the new columns and classes.
        self.__dict__.pop("model_", None)
        with self._errors_in_own_terms():
            rows = self._training_rows(X, y, weights, groups, task)
            options: dict[str, Any] = self._options(rows) | {"method": method, "task": task}
            self.model_ = train(rows, **options)
        self._reliance = Reliance(self.model_._trained, rows)
        return self

    @property
    def feature_importances_(self) -> Floats:
        """Each column's share in how far shuffling moves the output, on some training rows."""
        check_is_fitted(self)
        with library_call({"jobs": self.n_jobs, "memory": self.memory}, FormatKeywords) as session:
            return self._reliance.shares(session.workers)

    def _ask_model(self, question: str, X: Any, **options: Any) -> NDArray[Any]:
        """Call the fitted Model's method of that name on the rows X."""
        check_is_fitted(self)
        with self._errors_in_own_terms():
            cells = self._cells(X, is_training=False)
            if note := declared.unseen_category_note(cells, self._columns):
                Listener().warn(note)
            rows = self._schema.new_rows(cells)
            answer = getattr(self.model_, question)
            return answer(rows, jobs=self.n_jobs, memory=self.memory, **options)


@dataclass(eq=False, repr=False, kw_only=True)
class _Ensemble(_Estimator):
    rounds: int | None = None
    sample_size: int | float | None = None


def _has_class_scores(classifier: "_Classifier") -> bool:
    return classifier.probability or isinstance(classifier, _Ensemble)


@dataclass(eq=False, repr=False, kw_only=True)
class _Classifier(ClassifierMixin, _Estimator):
    class_weight: ClassWeight = None
    balance: bool = False
    probability: bool = False

    def _options(self, rows: Dataset) -> dict[str, Any]:
        options = super()._options(rows)
        if isinstance(self.class_weight, Mapping):
            # Options name a class by its text, so the key 1 must become the label True.
            labels = {label: label for label in self.classes_.tolist()}
            weights = self.class_weight.items()
            options["class_weight"] = {labels.get(key, key): weight for key, weight in weights}
        return options

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        labels = self._ask_model("predict", X, probabilities=self.probability)
        return labels.astype(self.classes_.dtype)

    def _scores(self, X: ArrayLike) -> Floats:
        return self._ask_model("probabilities" if self.probability else "scores", X)

    @available_if(_has_class_scores)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: ArrayLike) -> Floats:
        """Without `probability`, those of all methods but Boost-plus are shares of the vote."""
        return self._scores(X)

    def decision_function(self, X: ArrayLike) -> Floats:
        """A score for each class; or for two classes one score, positive for the second."""
        scores = self._scores(X)
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """The share of the rows that are predicted rightly."""
        check_row_order(X, y=y, sample_weight=sample_weight)
        return super().score(X, y, sample_weight=sample_weight)


class SVMClassifier(_Classifier):
    """One SVM, with whichever of C and gamma is not given tuned by cross-validation."""

    def fit(self, X: ArrayLike, y: ArrayLike, *, groups: ArrayLike | None = None) -> Self:
        return self._fit(X, y, None, groups, "svm", "classification")

    def decision_function(self, X: ArrayLike) -> Floats:
        """As SVC's; but with `probability` it follows the probabilities, as `predict` does."""
        if self.probability:
            return super().decision_function(X)
        by_pair = self._scores(X)
        if len(self.classes_) == 2:
            return by_pair[:, 0]
        votes = np.zeros((len(by_pair), len(self.classes_)))
        sums = np.zeros_like(votes)
        pairs = cast(SingleSvm, self.model_._trained.predictor).score_pairs.T
        for (earlier, later), decision_values in zip(pairs, by_pair.T, strict=True):
            votes[:, later] += decision_values > 0
            votes[:, earlier] += decision_values <= 0
            sums[:, later] += decision_values
            sums[:, earlier] -= decision_values
        # As in SVC, the summed decision values are squeezed to within ±1/3, and only break ties.
        return votes + sums / (3 * (1 + abs(sums)))


@dataclass(eq=False, repr=False, kw_only=True)
class BoostSVMClassifier(_Classifier, _Ensemble):
    """Boosted SVMs. `method` is "boost", "boost-plus" or "adaboost-svm"."""

    method: str = DEFAULT_METHOD
    target_error: float | None = None

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        groups: ArrayLike | None = None,
    ) -> Self:
        if self.method not in ("boost", "boost-plus", "adaboost-svm"):
            raise BoostSVMError("method must be 'boost', 'boost-plus' or 'adaboost-svm'")
        return self._fit(X, y, sample_weight, groups, self.method, "classification")


@dataclass(eq=False, repr=False, kw_only=True)
class BaggingSVMClassifier(_Classifier, _Ensemble):
    """A majority vote of SVMs on bootstrap samples."""

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        groups: ArrayLike | None = None,
    ) -> Self:
        return self._fit(X, y, sample_weight, groups, "bagging", "classification")


@dataclass(eq=False, repr=False, kw_only=True)
class _Regressor(RegressorMixin, _Ensemble):
    epsilon: float | None = None

    _METHOD: ClassVar[str]

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        groups: ArrayLike | None = None,
    ) -> Self:
        return self._fit(X, y, sample_weight, groups, self._METHOD, "regression")

    def predict(self, X: ArrayLike) -> Floats:
        return self._ask_model("predict", X)

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """The R² of the predictions."""
        check_row_order(X, y=y, sample_weight=sample_weight)
        return super().score(X, y, sample_weight=sample_weight)


class BaggingSVMRegressor(_Regressor):
    """The mean of ε-SVRs on bootstrap samples."""

    _METHOD = "bagging"


class BoostSVMRegressor(_Regressor):
    """Boost-plus over ε-SVRs."""

    _METHOD = "boost-plus"
