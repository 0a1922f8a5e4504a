"""Training a model."""

from typing import Any

from numpy.typing import ArrayLike

from boostsvm.api.models import Model, predicted
from boostsvm.api.session import Session, check_paths, library_call
from boostsvm.data.dataset import Dataset
from boostsvm.data.infer.giveaways import warn_of_giveaway
from boostsvm.data.loading import Data
from boostsvm.data.sources.files import short_name
from boostsvm.methods import method_named
from boostsvm.model import evaluation
from boostsvm.model.checks import checked_recipe
from boostsvm.model.file import storage
from boostsvm.model.inspection.overview import overview
from boostsvm.model.trained import TrainedModel
from boostsvm.model.trainer import Trainer
from boostsvm.options.settings import (
    DEFAULT_METHOD,
    ReadOptions,
    Settings,
)


def _trained(session: Session, data: Dataset, method: str) -> tuple[Trainer, TrainedModel]:
    recipe = checked_recipe(data, method_named(method), session.settings)
    trainer = Trainer(data, recipe.settings.scale, recipe.settings.kernel, session.workers)
    if (recipe.search or recipe.method.is_ensemble) and trainer.grouping:
        session.listener.note(f"Kept in one fold: {trainer.grouping.how}")
    warn_of_giveaway(data, session.listener)
    model = trainer.train(recipe)
    if model.tuned is not None and model.tuned.capped_cells:
        session.warn_capped(f"{model.tuned.capped_cells} cells of the search", model.settings.scale)
    if model.capped_members:
        session.warn_capped(f"{model.capped_members} of the model's SVMs", model.settings.scale)
    if never := evaluation.never_predicted(model, data, session.workers):
        session.warn_never_predicted("on its own training rows", {"the model": never})
    return trainer, model


def train_to_file(
    session: Session, data: str, method: str, output: str | None, test: str | None
) -> tuple[TrainedModel, dict[str, Any]]:
    """The model, and its overview with where it was saved and how it scored."""
    ending, settings = f"{method}.boostsvm", session.settings
    check_paths([output or f"{short_name(data)}.{ending}"], [data, test, *session.read.label_files])
    training = session.training(data)
    testing = test and session.testing(test, training.schema)
    trainer, model = _trained(session, training, method)
    if output is None:
        output = str(storage.save_by_name(model, ending, session.workers.memory))
    else:
        storage.save_model(model, output)
    facts = overview(model) | {"model": output, "cross_validation": None}
    if "tune_folds" in settings.given and not any(settings.axes):
        found = trainer.cross_validated(settings)
        facts["cross_validation"] = {"metric": found.metric.name, "rate": found.rate}
    facts["test"] = predicted(session, model, testing)[1] if testing else None
    return model, facts


def train(
    data: Data, y: ArrayLike | None = None, *, method: str = DEFAULT_METHOD, **options: Any
) -> Model:
    """Preprocess, tune whichever of `cost` and `gamma` is not given, and fit."""
    with library_call(options, Settings, ReadOptions) as session:
        return Model(_trained(session, session.training(data, y), method)[1])
