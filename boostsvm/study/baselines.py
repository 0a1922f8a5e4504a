"""scikit-learn's estimators as learners, on the same folds and the same coded features."""

import pickle
import time
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import ThreadpoolController

from boostsvm.data.dataset import Dataset
from boostsvm.data.preprocessing.preprocessor import Preprocessor
from boostsvm.errors import BoostSVMError, DataError, missing_extra, option, quoted
from boostsvm.methods.recipe import in_force
from boostsvm.metrics import Metric
from boostsvm.model.checks import check_data, class_weights, refuse_row_weights
from boostsvm.model.inspection.shuffling import Response, response_of
from boostsvm.options.settings import Settings
from boostsvm.study.facts import option_facts, scaling_fact
from boostsvm.study.fold import Fold, LearnerOutput
from boostsvm.study.handicap import Handicap
from boostsvm.study.learners import Learner
from boostsvm.study.results import FoldResult
from boostsvm.study.variants import Variant
from boostsvm.support.arrays import Floats, Ints, Matrix, dense, is_dense
from boostsvm.support.memory import require_memory
from boostsvm.support.outside_code import came_through_local_code, with_traceback

try:
    import joblib
    import sklearn
    from sklearn import base, ensemble, linear_model, pipeline, utils
except ImportError:
    raise missing_extra("a baseline", "sklearn") from None


class _NamedBaseline(NamedTuple):
    title: str
    # How its features are scaled under --scale auto.
    scale: str
    classifier: Any
    regressor: Any


# The baselines that --methods can name.
_BASELINES = {
    "random-forest": _NamedBaseline(
        "Random forest",
        "none",
        ensemble.RandomForestClassifier(),
        ensemble.RandomForestRegressor(),
    ),
    "gradient-boosting": _NamedBaseline(
        "Gradient boosting",
        "none",
        ensemble.HistGradientBoostingClassifier(),
        ensemble.HistGradientBoostingRegressor(),
    ),
    "logistic": _NamedBaseline(
        "Logistic", "standard", linear_model.LogisticRegression(max_iter=5000), None
    ),
}
# The options that reach an estimator.
_OPTIONS = ("seed", "scale", "balance", "class_weight")
# A caption names only the class of an estimator whose repr has more characters than this.
_MAX_DESCRIPTION = 120
# An estimator's own error message is cut to this many characters.
_MAX_ERROR_MESSAGE = 300
# Finding the loaded libraries' thread pools is slow, so it is done once.
_thread_pools = cache(ThreadpoolController)


def _hash(estimator: Any) -> str | None:
    """A hash of its class and parameters, or None if it cannot be pickled, as with a lambda."""
    try:
        return joblib.hash(base.clone(estimator))
    except (pickle.PicklingError, AttributeError, TypeError, RuntimeError):
        return None


def _class_labels(data: Dataset) -> Any:
    """The classes as the caller spelled them, so that an estimator's own class weights match."""
    labels = np.array(data.schema.classes)
    # scikit-learn refuses fractions as classes.
    has_fractions = labels.dtype.kind == "f" and (labels % 1).any()
    return labels.astype(str) if has_fractions else labels


def _class_codes(labels: Any, classes: Any) -> Ints:
    """The position of each label among the classes, which need not be sorted."""
    order = np.argsort(classes)
    return order[np.searchsorted(classes, np.ravel(labels), sorter=order)]


def _weight_keyword(estimator: Any) -> str | None:
    """The keyword by which `fit` passes the rows' weights to the model that predicts, if any."""
    if isinstance(estimator, pipeline.Pipeline):
        step_name, last_step = estimator.steps[-1]
        keyword = _weight_keyword(last_step)
        return None if keyword is None else f"{step_name}__{keyword}"
    parameters = estimator.get_params(deep=False) if hasattr(estimator, "get_params") else {}
    wrapped = parameters.get("estimator")
    # Each of scikit-learn's searches has `refit`, and hands all of `fit`'s keywords on.
    if wrapped is not None and "refit" in parameters:
        return _weight_keyword(wrapped)
    # Some wrappers accept weights, yet train without them if their estimator takes none.
    if wrapped is not None and _weight_keyword(wrapped) != "sample_weight":
        return None
    takes_weights = utils.validation.has_fit_parameter(estimator, "sample_weight")
    return "sample_weight" if takes_weights else None


class _Choice(NamedTuple):
    """The estimator that a variant stands for on one data set."""

    title: str
    estimator: Any
    # How its features are scaled under --scale auto.
    scale: str


class EstimatorLearner(Learner):
    def __init__(
        self, choice: _Choice, variant: Variant, request: Settings, handicap: Handicap
    ) -> None:
        title, estimator, scale = choice
        self._estimator = estimator
        scaled = request.updated(scale=scale) if request.scale == "auto" else request
        self._settings = in_force(scaled, _OPTIONS)
        self._weight_keyword = None
        if self._settings.balance or self._settings.class_weight:
            self._weight_keyword = _weight_keyword(estimator)
            if self._weight_keyword is None:
                asked = option("balance" if self._settings.balance else "class_weight")
                cause = f"{variant.name} takes no sample_weight, so {asked} cannot reach it"
                remedy = f"leave it out of {option('methods')}, or set that only for other methods"
                raise BoostSVMError(f"{cause}; {remedy}")
        identity = [_hash(estimator) or variant.token, sklearn.__version__, self._settings.given]
        super().__init__(title, [*identity, *variant.code_hashes], handicap)
        self.effective = frozenset(_OPTIONS)

    def _features(self, values: Matrix, memory: int) -> Matrix:
        """The features in a form that the estimator accepts."""
        if is_dense(values):
            return values
        if utils.get_tags(self._estimator).input_tags.sparse:
            # scikit-learn's trees refuse 64-bit indices.
            parts = values.data, values.indices.astype(np.int32), values.indptr.astype(np.int32)
            return type(values)(parts, shape=values.shape)
        remedy = f"leave it out of {option('methods')}"
        require_memory(8 * np.prod(values.shape), memory, f"dense data for {self.title}", remedy)
        return dense(values)

    def _fitted(self, fold: Fold, features: Matrix) -> Any:
        model = base.clone(self._estimator)
        data = fold.training
        # The fold's seed goes to each random_state that is None, also inside a Pipeline.
        unset_seeds = [
            name
            for name, value in model.get_params().items()
            if value is None and name.rpartition("__")[2] == "random_state"
        ]
        model.set_params(**dict.fromkeys(unset_seeds, fold.seeded(self._settings).seed))
        if data.is_regression:
            return model.fit(features, data.targets)
        weighted = {}
        if self._weight_keyword is not None:
            weighted[self._weight_keyword] = class_weights(data, self._settings)[data.targets]
        return model.fit(features, _class_labels(data)[data.targets], **weighted)

    def _output(self, model: Any, features: Matrix, data: Dataset) -> LearnerOutput:
        if data.is_regression:
            return LearnerOutput(np.ravel(model.predict(features)).astype(float))
        labels = _class_labels(data)
        outcome = _class_codes(model.predict(features), labels)

        def by_class(columns: Floats, unseen: float) -> Floats:
            """Scores by class and row. A class that the training rows lacked scores `unseen`."""
            scores = np.full((len(labels), len(outcome)), unseen)
            scores[_class_codes(model.classes_, labels)] = columns.T
            return scores

        if hasattr(model, "predict_proba"):
            probabilities = by_class(model.predict_proba(features), 0.0)
            return LearnerOutput(outcome, probabilities, probabilities)
        if hasattr(model, "decision_function"):
            values = model.decision_function(features)
            values = np.column_stack([-values, values]) if values.ndim == 1 else values
            # Values for each pair of classes, as from a one-against-one SVC, rank no class.
            if values.shape[1] == len(model.classes_):
                return LearnerOutput(outcome, by_class(values, float(values.min())))
        return LearnerOutput(outcome)

    def _facts(self) -> dict[str, str]:
        described = " ".join(repr(self._estimator).split())
        if len(described) > _MAX_DESCRIPTION:
            described = type(self._estimator).__name__
        facts = {"tuning": f"scikit-learn {sklearn.__version__}, with no further tuning"}
        facts["estimator"] = described
        return facts | option_facts(self._settings) | scaling_fact(self._settings.scale)

    def fit(self, fold: Fold) -> FoldResult:
        memory = fold.workers.memory
        scale = self._settings.scale
        preprocessor, training, _ = Preprocessor.fitted(fold.training, scale, memory)
        test = self._features(preprocessor.apply(fold.test, memory)[0], memory)
        training = self._features(training, memory)

        def respond(rows: Dataset, metric: Metric) -> Response:
            features = self._features(preprocessor.apply(rows, memory)[0], memory)
            answer = self._output(model, features, rows)
            return response_of(answer.outcome, answer.ranking, rows)

        started = time.perf_counter()
        try:
            # Work is parallel over folds, and a sum over threads could depend on their number.
            with _thread_pools().select(user_api="openmp").limit(limits=1):
                model = self._fitted(fold, training)
                seconds = time.perf_counter() - started
                output = self._output(model, test, fold.test)
                # Importance stays in this thread, since the limit holds nowhere else, and since an
                # estimator need not be safe to call from several.
                alone = replace(fold, workers=fold.workers.single())
                result = alone.with_importance(fold.scored(output), respond)
        except MemoryError:
            raise
        except Exception as error:
            if came_through_local_code(error):
                raise with_traceback(self.title, error) from error
            cause = f"{self.title} failed ({' '.join(str(error).split())[:_MAX_ERROR_MESSAGE]})"
            remedy = f"change it, or leave it out of {option('methods')}"
            raise DataError(fold.training.source, f"{cause}; {remedy}") from None
        return replace(result, facts=self._facts(), scale=scale, seconds=seconds)


def estimator_learner(
    variant: Variant, data: Dataset, request: Settings, handicap: Handicap
) -> Learner:
    """For the name of a baseline, or a caller's estimator."""
    refuse_row_weights(data, "a baseline")
    check_data(data, request)
    given = variant.learner
    if isinstance(given, str):
        title, scale, classifier, regressor = _BASELINES[given]
        estimator = regressor if data.is_regression else classifier
        if estimator is None:
            raise BoostSVMError(f"{given} needs classes; leave it out of {option('methods')}")
        return EstimatorLearner(_Choice(title, estimator, scale), variant, request, handicap)
    if not isinstance(given, base.BaseEstimator):
        cause = f"{quoted(given)} is neither a name nor a scikit-learn estimator"
        raise BoostSVMError(f"{cause}; give {option('methods')} such as SVC(), with its brackets")
    title = type(given).__name__
    is_for_other_task = (
        base.is_classifier(given) if data.is_regression else base.is_regressor(given)
    )
    if is_for_other_task:
        wanted = "regressor" if data.is_regression else "classifier"
        raise DataError(data.source, f"{title} does not suit its target; give a {wanted}")
    return EstimatorLearner(_Choice(title, given, "none"), variant, request, handicap)
