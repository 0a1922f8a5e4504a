"""Training a model."""

import re
from dataclasses import replace
from typing import Any, Unpack

from numpy.typing import ArrayLike

from boostsvm.api.keywords import TrainKeywords, with_keywords_shown
from boostsvm.api.models import Model, predicted
from boostsvm.api.session import Session, check_paths, library_call
from boostsvm.data.dataset import Dataset
from boostsvm.data.infer.giveaways import warn_of_giveaway
from boostsvm.data.infer.time_guess import undated_series_finding
from boostsvm.data.loading import Data
from boostsvm.data.sources.names import short_name
from boostsvm.errors import option
from boostsvm.methods.lookup import method_for
from boostsvm.methods.method import Method
from boostsvm.model.checks import checked_recipe, warn_of_strays
from boostsvm.model.evaluation import never_predicted
from boostsvm.model.file import storage
from boostsvm.model.inspection.estimate import Estimate, estimate
from boostsvm.model.inspection.overview import overview
from boostsvm.model.inspection.seen_rows import kept_hashes
from boostsvm.model.trained import TrainedModel
from boostsvm.model.trainer import Trainer
from boostsvm.options.settings import DEFAULT_METHOD


def _trained(
    session: Session, data: Dataset, method: Method, used_elsewhere: set[str]
) -> tuple[Trainer, TrainedModel]:
    """`used_elsewhere` are the options that the caller heeds, even if the model does not."""
    recipe = checked_recipe(data, method, session.settings)
    # Boost-plus has the probabilities that were asked for, though not through that option.
    used = {*recipe.effective, *used_elsewhere, "probabilities"}
    session.warn_no_effect(session.settings.given.keys() - used, f"on this {method.name} model")
    trainer = Trainer(data, recipe.settings.scale, recipe.settings.kernel, session.workers)
    if (recipe.search or recipe.is_ensemble) and trainer.grouping:
        session.listener.note(f"Kept in one fold: {trainer.grouping.how}")
    warn_of_giveaway(data, session.listener)
    warn_of_strays(data, [recipe], session.listener)
    model = replace(trainer.train(recipe), row_hashes=kept_hashes(data))
    scale = model.settings.scale
    if model.tuned is not None and model.tuned.capped_cells:
        session.warn_capped(f"{model.tuned.capped_cells} cells of the search", scale)
    if capped := model.predictor.capped_svms:
        session.warn_capped(f"{capped} of the model's SVMs", scale)
    if never := never_predicted(model, data, session.workers):
        session.warn_never_predicted("on its own training rows", {"the model": never})
    return trainer, model


def _unless_time_series(
    prospects: Estimate | None, training: Dataset, session: Session
) -> Estimate | None:
    """Shuffled rows of a time series say nothing of later rows, so they give no estimate."""
    finding = None if prospects is None else undated_series_finding(training)
    if finding is None:
        return prospects
    cause = f"{finding}, so the scores on its shuffled rows may be far too good"
    remedy = (
        f"add {option('time', 'rows')} to hold out blocks of time, "
        f"or {option('time', 'none')} if they are only sorted"
    )
    session.listener.warn(f"{training.source}: {cause}; {remedy}")
    return None


def train_to_file(
    session: Session, data: str, method_name: str, output: str | None, test: str | None
) -> tuple[TrainedModel, dict[str, Any], Estimate | None]:
    """The model; its overview, with where it was saved and how it scored; and its estimate."""
    settings = session.settings
    method = method_for(method_name)
    ending = re.sub(r"[^\w-]", "-", method.name) + ".boostsvm"
    check_paths([output or f"{short_name(data)}.{ending}"], [data, test, *session.read.label_files])
    training = session.training(data)
    testing = session.testing(test, training.schema) if test else None
    # With C and γ given, -v asks for svm-train's cross-validation rate.
    cross_validates = "tune_folds" in settings.given and not any(settings.axes)
    # The model also keeps its metric for `predict`.
    used = {"metric", "tune_folds", "tune_rows"} if cross_validates else {"metric"}
    trainer, model = _trained(session, training, method, used)
    if output is None:
        output = str(storage.save_by_name(model, ending, session.workers.memory))
    else:
        storage.save_model(model, output)
    facts: dict[str, Any] = overview(model) | {"model": output, "cross_validation": None}
    if cross_validates:
        validated = trainer.cross_validated(settings)
        facts["cross_validation"] = {"metric": validated.metric.name, "rate": validated.rate}
    facts["test"] = predicted(session, model, testing)[1] if testing else None
    prospects = estimate(model, training, facts["cross_validation"])
    return model, facts, _unless_time_series(prospects, training, session)


@with_keywords_shown
def train(
    data: Data,
    y: ArrayLike | None = None,
    *,
    method: str | Method | type[Method] = DEFAULT_METHOD,
    **options: Unpack[TrainKeywords],
) -> Model:
    """Preprocess, tune whichever of `cost` and `gamma` is not given, and fit."""
    with library_call(options, TrainKeywords) as session:
        _, model = _trained(session, session.training(data, y), method_for(method), {"metric"})
        return Model(model)
