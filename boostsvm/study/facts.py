"""What a fit was, in words for the table of settings. Each phrase is keyed by its option."""

from boostsvm.errors import counted
from boostsvm.methods.recipe import Recipe
from boostsvm.metrics import METRICS
from boostsvm.model.trained import TrainedModel
from boostsvm.options.settings import Settings
from boostsvm.support.arrays import Ints

# How each kind of search is described.
_SEARCHES = {
    "full": "a full grid search",
    "fast": "a race over the grid",
    "growing": "races on growing samples",
}
# These options have phrases of their own below.
_WORDED = ("kernel", "degree", "sample_size", "search", "metric", "tune_folds")
# These types of SVM follow from the task, and go without saying.
_USUAL_SVM_TYPES = ("c-svc", "epsilon-svr")
# The symbols of the options that a search can tune, in the order of its axes.
_SYMBOLS = {"cost": "C", "gamma": "γ"}


def _sample_phrase(recipe: Recipe, strata: Ints) -> str:
    given = recipe.settings.sample_size
    size = recipe.method.sample_size(recipe.settings, strata)
    if isinstance(given, int):
        return f"m = {size} rows"
    if given and abs(given * len(strata) - size) <= 1:
        # The sample is the share that was asked for, but for rounding.
        return f"m = {100 * given:g}% of the training rows"
    # Two digits hide the small differences between the folds' sizes.
    percent = float(f"{100 * size / len(strata):.2g}")
    return f"m = {percent:g}% of the training rows"


def _tuning_facts(recipe: Recipe, used: Settings) -> dict[str, str]:
    facts = {}
    tuned = []
    search = recipe.search
    axes = search.axes if search else (None, None)
    for (name, symbol), axis in zip(_SYMBOLS.items(), axes, strict=True):
        value = getattr(used, name)
        if axis:
            tuned.append(symbol)
        elif value and name in recipe.effective:
            facts[name] = f"{symbol} = {value:g}"
    if search is None:
        return facts | {"tuning": "no tuning"}
    goal = f"{' and '.join(tuned)} tuned for {METRICS[str(search.metric)].title}"
    how = f"{_SEARCHES[search.search]} in {search.tune_folds} inner folds"
    return facts | {"tuning": f"{goal} by {how}"}


def scaling_fact(scale: str) -> dict[str, str]:
    return {"scale": f"{'no' if scale == 'none' else scale} scaling"}


def option_facts(settings: Settings) -> dict[str, str]:
    """Each option that is not at its default, so that nothing that differs goes unsaid."""
    facts = {}
    for name, value in settings.given.items():
        declared = Settings.options[name]
        if name in _WORDED or value == declared.default or value in _USUAL_SVM_TYPES:
            continue
        words = name.replace("_", " ")
        facts[name] = f"with {words}" if value is True else f"{words} {declared.spelled(value)}"
    return facts


def model_facts(recipe: Recipe, model: TrainedModel, strata: Ints) -> dict[str, str]:
    """`strata` are the classes of the rows that the model was trained on."""
    settings = recipe.settings
    facts = {"kernel": settings.kernel_phrase}
    if recipe.is_ensemble:
        facts["rounds"] = counted(settings.rounds, "round")
    if recipe.method.draws:
        facts["sample_size"] = _sample_phrase(recipe, strata)
    facts |= _tuning_facts(recipe, model.settings) | scaling_fact(model.settings.scale)
    if model.preprocessor.keeps_columns:
        facts["scale"] = "each member's own scaling"
    for name, phrase in option_facts(settings).items():
        facts.setdefault(name, phrase)
    return facts | model.predictor.caption_phrases(model.settings)
