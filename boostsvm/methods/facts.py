"""What a fit was, in the words of a table's caption."""

from dataclasses import dataclass

from boostsvm.methods.ensemble import Ensemble
from boostsvm.metrics import METRICS
from boostsvm.options.settings import Settings

_SEARCHES = {
    "full": "a full grid search",
    "fast": "a race over the grid",
    "growing": "races on growing samples",
}
# These have phrases of their own below.
_WORDED = ("kernel", "degree", "sample_size", "search", "metric", "tune_folds")


@dataclass(frozen=True, eq=False)
class Fit:
    # The options in force, and those of the search if there was one.
    settings: Settings
    search: Settings | None
    # The request with the scaling, C and γ that were used.
    used: Settings
    ensemble: Ensemble
    # The rows that each member drew, and all the training rows.
    size: int
    rows: int


def _kernel(settings: Settings) -> str:
    degree = f" of degree {settings.degree}" * (settings.kernel == "polynomial")
    return f"{settings.kernel.replace('rbf', 'RBF')} kernel{degree}"


def _draws(fit: Fit) -> str:
    given = fit.settings.sample_size
    if isinstance(given, int):
        return f"m = {fit.size} rows"
    if given and abs(given * fit.rows - fit.size) <= 1:
        return f"m = {100 * given:g}% of the training rows"
    return f"m = {float(f'{100 * fit.size / fit.rows:.2g}'):g}% of the training rows"


def _parameters(fit: Fit) -> dict[str, str]:
    facts, tuned = {}, []
    axes = fit.search.axes if fit.search else (None, None)
    for name, symbol, axis in zip(("cost", "gamma"), "Cγ", axes, strict=True):
        if axis:
            tuned.append(symbol)
        elif Settings.options[name].matters(fit.settings) and (value := getattr(fit.used, name)):
            facts[name] = f"{symbol} = {value:g}"
    if (search := fit.search) is None:
        return facts | {"tuning": "no tuning"}
    how = _SEARCHES[search.search]
    goal = f"{' and '.join(tuned)} tuned for {METRICS[str(search.metric)].title}"
    return facts | {"tuning": f"{goal} by {how} in {search.tune_folds} inner folds"}


def scaling_fact(scale: str) -> dict[str, str]:
    return {"scale": f"{'no' if scale == 'none' else scale} scaling"}


def option_facts(settings: Settings) -> dict[str, str]:
    """Each option that is not at its default, so that nothing that differs goes unsaid."""
    facts = {}
    for name, value in settings.given.items():
        row, words = Settings.options[name], name.replace("_", " ")
        if name not in _WORDED and value not in (row.default, "c-svc", "epsilon-svr"):
            facts[name] = f"with {words}" if value is True else f"{words} {row.spelled(value)}"
    return facts


def usual_facts(fit: Fit, is_ensemble: bool, draws: bool) -> dict[str, str]:
    facts = {"kernel": _kernel(fit.settings)}
    if is_ensemble:
        rounds = fit.settings.rounds
        facts["rounds"] = f"{rounds} round{'s' * (rounds > 1)}"
    if draws:
        facts["sample_size"] = _draws(fit)
    facts |= _parameters(fit) | scaling_fact(fit.used.scale)
    return facts | {k: v for k, v in option_facts(fit.settings).items() if k not in facts}
