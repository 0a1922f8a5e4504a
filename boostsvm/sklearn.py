"""scikit-learn estimators: thin adapters over `boostsvm.train`. Needs the sklearn extra."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from boostsvm.api.files import load
from boostsvm.api.training import train
from boostsvm.data.preprocessing.preprocessor import Preprocessor, needs_scaling
from boostsvm.data.sources.dataframes import with_names
from boostsvm.errors import BoostSVMError, missing_extra
from boostsvm.options.kinds import ClassWeight
from boostsvm.options.settings import DEFAULT_METHOD, RunOptions, Settings
from boostsvm.support.arrays import Floats, column_variances
from boostsvm.support.workers import memory_budget

try:
    from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
    from sklearn.utils import check_random_state
    from sklearn.utils.metaestimators import available_if
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data
except ImportError:
    raise ImportError(missing_extra("boostsvm.sklearn", "sklearn")) from None

__all__ = [
    "BaggingSVMClassifier",
    "BaggingSVMRegressor",
    "BoostSVMClassifier",
    "BoostSVMRegressor",
    "SVMClassifier",
]


def _is_table(features: Any) -> bool:
    """Whether it is a DataFrame with text or missing values, which no array can stand for."""
    try:
        return hasattr(features, "columns") and bool(np.isnan(np.asarray(features, float)).any())
    except (TypeError, ValueError):
        return True


# scikit-learn reads an estimator's parameters from __init__, which the dataclass writes.
# None leaves an option to the commands' default.
@dataclass(eq=False, repr=False, kw_only=True)
class _Adapter(BaseEstimator):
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

    _RENAMED: ClassVar = {
        "C": "cost",
        "tol": "tolerance",
        "n_jobs": "jobs",
        "probability": "probabilities",
    }

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _validated(self, features: Any, *targets: Any, **checks: Any) -> Any:
        checks |= {"accept_sparse": "csr", "dtype": np.float64}
        is_table = self._reads_tables or (
            hasattr(self, "feature_names_in_") and _is_table(features)
        )
        return validate_data(self, features, *targets, skip_check_array=is_table, **checks)

    def _training_rows(self, features: Any, targets: Any, **checks: Any) -> tuple[Any, Any]:
        self._reads_tables, self._label_name = _is_table(features), getattr(targets, "name", None)
        features, targets = self._validated(features, targets, **checks)
        return features, column_or_1d(targets, warn=True)

    def _gamma_by_rule(self, features: Any, targets: ArrayLike, task: str) -> dict[str, Any]:
        """SVC's rules, for the features as the SVMs see them."""
        memory, rows = RunOptions(memory=self.memory).memory, load(features, targets, task=task)
        scale = Settings(scale=self.scale).scale
        learned, values, _ = Preprocessor.fitted(rows, scale, memory_budget(memory))
        spread = 1.0
        if self.gamma == "scale" and values.shape[1]:
            spread = column_variances(values).mean() + np.ravel(values.mean(axis=0)).var()
        return {"gamma": 1 / (values.shape[1] * spread or 1.0), "scale": learned.scale}

    def _train(self, features: Any, targets: ArrayLike, weights: Any, **changes: Any) -> Self:
        options = {self._RENAMED.get(name, name): v for name, v in self.get_params().items()}
        seed = options.pop("random_state")
        if not isinstance(seed, int | np.integer):
            seed = check_random_state(seed).randint(2**31 - 1)
        if self.gamma in ("scale", "auto"):
            changes |= self._gamma_by_rule(features, targets, changes["task"])
        options |= changes
        weights = None if weights is None else np.asarray(weights)
        rows = load(features, targets, task=options["task"], weight=weights, memory=self.memory)
        if hasattr(self, "feature_names_in_") and not self._reads_tables:
            # A frame of numbers trains as its array does, but its model knows the names.
            if options["scale"] in (None, "auto") and not needs_scaling(rows):
                options["scale"] = "none"
            rows = with_names(rows, list(self.feature_names_in_), str(self._label_name or "label"))
        self.model_ = train(rows, seed=seed, **options)
        return self

    def _features(self, features: ArrayLike) -> Any:
        check_is_fitted(self, "model_")
        return self._validated(features, reset=False)


@dataclass(eq=False, repr=False, kw_only=True)
class _Ensemble(_Adapter):
    rounds: int | None = None
    sample_size: int | float | None = None


@dataclass(eq=False, repr=False, kw_only=True)
class _Classifier(ClassifierMixin, _Adapter):
    class_weight: ClassWeight = None
    balance: bool = False
    probability: bool = False

    def _fit_classes(self, features: Any, labels: Any, weights: Any, method: str) -> Self:
        features, labels = self._training_rows(features, labels)
        check_classification_targets(labels)
        self.classes_, factors = np.unique(labels), self.class_weight
        if isinstance(factors, Mapping):
            # A key that equals a label is that label, as 1 is True.
            known = {label: label for label in self.classes_.tolist()}
            factors = {known.get(key, key): factor for key, factor in factors.items()}
        own = {"method": method, "task": "classification", "class_weight": factors}
        return self._train(features, labels, weights, **own)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        features = self._features(X)
        said = self.model_.predict(features, probabilities=self.probability, jobs=self.n_jobs)
        return said.astype(self.classes_.dtype)

    def _shares(self, features: ArrayLike) -> Floats:
        features = self._features(features)
        shares = self.model_.probabilities if self.probability else self.model_.scores
        return shares(features, jobs=self.n_jobs)

    @available_if(lambda self: self.probability or isinstance(self, _Ensemble))  # type: ignore[untyped-decorator]
    def predict_proba(self, X: ArrayLike) -> Floats:
        """Without `probability`, those of all methods but Boost-plus are shares of the vote."""
        return self._shares(X)

    def decision_function(self, X: ArrayLike) -> Floats:
        """A score for each class; or of two classes one score, positive for the second."""
        shares = self._shares(X)
        return shares[:, 1] - shares[:, 0] if len(self.classes_) == 2 else shares


class SVMClassifier(_Classifier):
    """One SVM, with whichever of C and gamma is not given tuned by cross-validation."""

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        return self._fit_classes(X, y, None, "svm")

    def decision_function(self, X: ArrayLike) -> Floats:
        """As SVC's; but with `probability` it follows the probabilities, as `predict` does."""
        if self.probability:
            return super().decision_function(X)
        if (scores := self._shares(X)).shape[1] == 1:
            return scores[:, 0]
        totals = np.zeros((2, len(self.classes_), len(scores)))
        for (earlier, later), values in zip(
            self.model_._trained.score_pairs.T, scores.T, strict=True
        ):
            totals[:, later] += values > 0, values
            totals[:, earlier] += values <= 0, -values
        wins, strength = totals
        return (wins + strength / (3 * (1 + abs(strength)))).T


@dataclass(eq=False, repr=False, kw_only=True)
class BoostSVMClassifier(_Classifier, _Ensemble):
    """Boosted SVMs. `method` is "boost", "boost-plus" or "adaboost-svm"."""

    method: str = DEFAULT_METHOD
    target_error: float | None = None

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        if self.method not in ("boost", "boost-plus", "adaboost-svm"):
            raise BoostSVMError("method must be 'boost', 'boost-plus' or 'adaboost-svm'")
        return self._fit_classes(X, y, sample_weight, self.method)


@dataclass(eq=False, repr=False, kw_only=True)
class BaggingSVMClassifier(_Classifier, _Ensemble):
    """A majority vote of SVMs on bootstrap samples."""

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        return self._fit_classes(X, y, sample_weight, "bagging")


@dataclass(eq=False, repr=False, kw_only=True)
class _Regressor(RegressorMixin, _Ensemble):
    epsilon: float | None = None

    _METHOD: ClassVar[str]

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        features, targets = self._training_rows(X, y, y_numeric=True, ensure_min_samples=2)
        return self._train(features, targets, sample_weight, method=self._METHOD, task="regression")

    def predict(self, X: ArrayLike) -> Floats:
        features = self._features(X)
        return self.model_.predict(features, jobs=self.n_jobs)


class BaggingSVMRegressor(_Regressor):
    """The mean of ε-SVRs on bootstrap samples."""

    _METHOD = "bagging"


class BoostSVMRegressor(_Regressor):
    """Boost-plus over ε-SVRs."""

    _METHOD = "boost-plus"
