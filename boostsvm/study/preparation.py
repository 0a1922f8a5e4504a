"""Read and check a study's data sets, so that every mistake shows before anything is trained."""

from copy import copy
from dataclasses import dataclass

import numpy as np

from boostsvm.data.dataset import Dataset
from boostsvm.data.infer.giveaways import warn_of_giveaway
from boostsvm.data.loading import load_training, load_unseen
from boostsvm.errors import BoostSVMError, DataError, UnclearScaling, names_an_option, option
from boostsvm.metrics import chosen_metric
from boostsvm.model.checks import checked_recipe, warn_of_strays
from boostsvm.options.settings import Protocol, Settings
from boostsvm.splitting.grouping import Grouping
from boostsvm.splitting.time_order import ranks_of
from boostsvm.study.handicap import Handicap
from boostsvm.study.importance import ImportanceRequest
from boostsvm.study.jobs import Experiment
from boostsvm.study.learners import Learner, Majority, MethodLearner
from boostsvm.study.plan import Plan, Point, Source
from boostsvm.study.protocols import resampling_for
from boostsvm.study.results import BASELINE, SetRecord
from boostsvm.study.row_groups import groups_in_test_file, row_groups
from boostsvm.study.variants import Variant
from boostsvm.support.progress import Listener
from boostsvm.support.workers import Workers
from boostsvm.version import result_key

# This follows a failure whose remedy is an option, since the other sets may not want that option.
_OPTION_HINT = f" (an option holds for every set; {option('config')} gives each its own)"


class _WithoutNotes(Listener):
    def __init__(self, listener: Listener) -> None:
        self._listener = listener

    def warn(self, message: str) -> None:
        self._listener.warn(message)


@dataclass(frozen=True)
class PreparedSet:
    """A data set that is read and checked. It has no columns yet, as those depend on all sets."""

    # Its only learner so far is the baseline.
    experiment: Experiment
    record: SetRecord
    # By variant, its learner at each point of the sweep.
    learners: dict[str, list[Learner]]


def fixed_noise(protocol: Protocol) -> float:
    """The share of flipped labels that holds for the whole study, which a sweep of it overrides."""
    return 0.0 if "noise" in (protocol.vary or {}) else protocol.noise


def _learner(variant: Variant, data: Dataset, plan: Plan, source: Source, point: Point) -> Learner:
    request = plan.settings_for(variant.name, source, point)
    handicap = Handicap(
        seed=plan.settings_for(None, source).seed,
        noise=point.get("noise") or fixed_noise(plan.protocol),
        train_size=point.get("train_size") or 1.0,
    )
    if handicap.noise and data.is_regression:
        cause = f"a regression has no labels to flip; leave out {option('noise')}"
        raise DataError(data.source, cause)
    method = variant.method
    if method is None:
        # scikit-learn is optional and slow to import.
        from boostsvm.study.baselines import estimator_learner

        return estimator_learner(variant, data, request, handicap)
    code_identity = [*(method.identity() or [variant.token]), *variant.code_hashes]
    return MethodLearner(checked_recipe(data, method, request), code_identity, handicap)


def _learners(
    data: Dataset, plan: Plan, source: Source, listener: Listener
) -> dict[str, list[Learner]]:
    learners = {
        variant.name: [_learner(variant, data, plan, source, point) for point in plan.points]
        for variant in plan.variants_for(data.is_regression)
    }
    every_learner = (learner for of_variant in learners.values() for learner in of_variant)
    recipes = (learner.recipe for learner in every_learner if isinstance(learner, MethodLearner))
    warn_of_strays(data, recipes, listener)
    return learners


def _with_splitting_rules(fingerprint: str, data: Dataset, grouping: Grouping | None) -> str:
    """The hash of the rows, joined by whatever else decides which of them share a fold."""
    if grouping is not None or not data.groups_repeats:
        codes = None if grouping is None else grouping.codes.tolist()
        fingerprint = result_key(fingerprint, codes, data.groups_repeats)
    if data.time_order is not None:
        fingerprint = result_key(fingerprint, "time", ranks_of(data.time_order.times).tolist())
    return fingerprint


def _own_settings(source: Source, plan: Plan) -> dict[str, str]:
    """As text, the settings that a config gave to this set alone and that nothing overrides."""
    return {
        name: Settings.options[name].spelled(value)
        for name, value in source.settings.given.items()
        if name not in plan.overrides.given
    }


def _prepared(source: Source, plan: Plan, workers: Workers) -> PreparedSet:
    settings = plan.settings_for(None, source)
    data = load_training(source.data, None, source.read.implied_by(settings), workers)
    learners = _learners(data, plan, source, workers.listener)
    grouping = data.grouping()
    fingerprints = [data.fingerprint()]
    if source.test is None:
        test = None
        groups = row_groups(data, grouping, tested_share=plan.protocol.holdout or 1)
    else:
        test_options = source.read.for_test
        test = load_unseen(source.test, None, data.schema, test_options, workers, labelled=True)
        fingerprints.append(test.fingerprint())
        groups = groups_in_test_file(source, data, test, workers)
    resampling = resampling_for(data, test, plan.protocol, settings.seed)
    for warning in resampling.warnings:
        workers.listener.warn(f"{data.source}: {warning}")
    record = SetRecord(
        name=source.name,
        error=None,
        read=source.read.values(),
        source=data.source,
        test=None if test is None else test.source,
        sha256=tuple(fingerprints),
        rows=len(data),
        classes=data.schema.classes,
        features=data.features.shape[1],
        class_rows=() if data.is_regression else tuple(np.bincount(data.targets).tolist()),
        target=data.schema.label.title if data.schema.label else None,
        positive=source.positive or plan.protocol.positive,
        settings=_own_settings(source, plan),
        protocol=resampling.caption,
        held_together=resampling.held_together,
        test_to_train=resampling.test_to_train,
        splits=list(resampling.splits),
        giveaway=warn_of_giveaway(data, workers.listener),
        groups=groups,
    )
    baseline = Majority(Handicap(settings.seed, fixed_noise(plan.protocol)))
    fingerprint = _with_splitting_rules(fingerprints[0], data, grouping)
    importance = None
    if plan.protocol.importance:
        metric = chosen_metric(settings.metric, data.is_regression)
        importance = ImportanceRequest.of(data, metric, settings.seed)
    experiment = Experiment(data, fingerprint, {BASELINE: baseline}, resampling, importance)
    return PreparedSet(experiment, record, learners)


def _report_failures(errors: dict[str, str], has_usable_set: bool, listener: Listener) -> None:
    """Name each distinct cause once. A study without a usable set ends here."""
    causes = list(dict.fromkeys(errors.values()))
    if not has_usable_set and len(causes) == 1:
        raise BoostSVMError(causes[0])
    for cause in causes:
        listener.failure(cause + _OPTION_HINT if names_an_option(cause) else cause)
    if not has_usable_set:
        raise BoostSVMError("none of the data sets can be used")


def prepare_sets(plan: Plan, workers: Workers) -> tuple[list[PreparedSet], dict[str, str]]:
    """The sets that can be used, and by name the error of each that cannot."""
    reader = copy(workers)
    if len(plan.sources) > 1:
        # A note on each of many sets would bury the results. The report has a table of them.
        reader.listener = _WithoutNotes(workers.listener)
    sets = []
    errors = {}
    for source in plan.sources:
        try:
            sets.append(_prepared(source, plan, reader))
        except BoostSVMError as error:
            # Unclear scaling is a question to the user about all sets, not the fault of one.
            if isinstance(error, UnclearScaling) or len(plan.sources) == 1:
                raise
            errors[source.name] = error.message
    _report_failures(errors, bool(sets), workers.listener)
    # Sets of different widths hardly share a useless column, so --drop may be meant for one.
    sets_differ = len({prepared.record.features for prepared in sets}) > 1
    if plan.shared_drop and sets_differ:
        drop = option("drop", ",".join(map(str, plan.shared_drop)))
        workers.listener.warn(f"{drop} is taken from every set")
    return sets, errors
