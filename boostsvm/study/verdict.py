"""The answer to the user's question: who wins, on how many sets, by how much, and how surely."""

from statistics import fmean

from boostsvm.errors import listed
from boostsvm.metrics import PROBABILITY_METRICS, Metric
from boostsvm.study.contest import Contest, SetOutcome, gain_of
from boostsvm.study.opponents import baseline_name, reference_name, short_reference_name
from boostsvm.study.results import Manifest
from boostsvm.study.significance import sets_needed
from boostsvm.study.summary import Section, SetResult, Summary, comparable_sets
from boostsvm.study.wording import in_words

# With more rivals than this, only the best and the worst get a sentence of their own.
_MAX_SENTENCES = 3
# More columns than this are counted rather than named.
_MAX_NAMED_COLUMNS = 2


def _can_test_across_sets(section: Section) -> bool:
    """Whether Wilcoxon's test could show a difference. It leaves ties out, so they do not count."""
    records = (standing.wins_ties_losses for standing in section.standings.values())
    return any(
        wins + losses >= sets_needed(len(section.rivals))
        for wins, _, losses in filter(None, records)
    )


def _judged_on(section: Section) -> tuple[Metric, list[SetResult]]:
    """The metric of the tests that the verdict reports, and the data sets that have it."""
    metric = section.ranked_by if _can_test_across_sets(section) else section.metric
    defined = [dataset for dataset in section.sets if dataset.measured_methods(metric)]
    return metric, comparable_sets(defined or section.sets, metric)


def _opening(section: Section, metric: Metric, sets: list[SetResult]) -> str:
    if len(sets) == 1 and len(section.sets) > 1:
        return f"In {metric.title} on {sets[0].name}"
    return f"In {metric.title}"


def _lone_method_sentence(section: Section) -> str:
    metric, sets = _judged_on(section)
    (name,) = section.methods
    outcomes = []
    for dataset in sets:
        result = dataset.methods[name]
        gain = gain_of(metric, result.scores[metric.name], dataset.baseline[metric.name], len(sets))
        p = result.over_baseline.p if result.over_baseline else None
        outcomes.append(SetOutcome(dataset.name, gain, p))
    title = section.columns[name].title
    claims = []
    if len(sets) == 1:
        score = sets[0].methods[name].scores[metric.name]
        mean, low, high = (
            metric.text(value, like=score.mean) for value in (score.mean, score.low, score.high)
        )
        unit = "%" if metric.is_percentage else ""
        interval = "" if score.low is None else f" (95% interval {low} to {high})"
        claims.append(f"scores {mean}{unit}{interval}")
    if all(dataset.baseline[metric.name].mean is not None for dataset in sets):
        claims.append(Contest(title, metric, outcomes).result_against(baseline_name(section)))
    if not claims:
        mean_merit = fmean(dataset.merit(name) for dataset in sets)
        claims.append(f"scores {metric.text(metric.merit(mean_merit))} on average")
    return f"{_opening(section, metric, sets)}, {title} {' and '.join(claims)}."


def _contests(section: Section, metric: Metric, sets: list[SetResult]) -> list[Contest]:
    """Each rival that has the metric, against its reference. The largest gain comes first."""
    measured = sets[0].measured_methods(metric)
    has_overall_test = _can_test_across_sets(section)
    contests = []
    for name, reference in section.references.items():
        if not {name, reference} <= measured:
            continue
        outcomes = []
        for dataset in sets:
            result = dataset.methods[name]
            opposing = dataset.methods[reference].scores[metric.name]
            gain = gain_of(metric, result.scores[metric.name], opposing, len(sets))
            outcomes.append(SetOutcome(dataset.name, gain, result.p_holm))
        overall = section.standings[name] if has_overall_test else None
        contests.append(Contest(section.columns[name].title, metric, outcomes, overall))
    return sorted(contests, key=lambda contest: -contest.mean_gain)


def _others_sentence(others: list[Contest]) -> str:
    """What the tests find for the rivals that have no sentence of their own."""
    is_set_by_set = others[0].overall is None and len(others[0].outcomes) > 1
    findings = []
    for is_win, word in ((True, "better"), (False, "worse")):
        if titles := [contest.title for contest in others if contest.has_significant(is_win)]:
            count = "all" if len(titles) == len(others) else len(titles)
            subject = in_words(titles) if len(titles) <= _MAX_NAMED_COLUMNS else count
            finding = f"{subject} {'is' if len(titles) == 1 else 'are'} significantly {word}"
            findings.append(f"{finding} on some set" if is_set_by_set else finding)
    if not findings:
        nobody = "Neither" if len(others) == 2 else "None"
        return f"{nobody} of the other {len(others)} differs significantly."
    return f"Of the other {len(others)}, {', and '.join(findings)}."


def _contest_sentences(
    section: Section, manifest: Manifest, contests: list[Contest], opening: str
) -> list[str]:
    best, *rest = contests
    best_result = best.result_against(reference_name(section, manifest))
    reference = short_reference_name(section)
    if len(contests) <= _MAX_SENTENCES:
        worded = contests
        sentences = [
            f"{opening}, {best.title} {best_result}.",
            *(f"{contest.title} {contest.result_against(reference)}." for contest in rest),
        ]
    else:
        *others, worst = rest
        worded = [best, worst]
        sentences = [
            f"{opening}, the best of {len(contests)} rivals, {best.title}, {best_result}.",
            f"The worst, {worst.title}, {worst.result_against(reference)}.",
            _others_sentence(others),
        ]
    rivals = len(section.rivals)
    if rivals > 1 and any(contest.shows_p for contest in worded):
        sentences.append(f"Each p is raised to allow for testing {rivals} rivals (Holm).")
    return sentences


def _too_few_sentences(section: Section) -> list[str]:
    count = section.ranked_sets
    if count < 2 or _can_test_across_sets(section):
        return []
    has_many_ties = count >= sets_needed(len(section.rivals))
    sets = f"{count} data sets, without their ties," if has_many_ties else f"{count} data sets"
    return [f"{sets} are too few to tell in general."]


def _no_reference_sentence(section: Section, manifest: Manifest, measured: list[str]) -> str:
    needs_probabilities = section.metric in PROBABILITY_METRICS
    remedies = [
        "compare with --probabilities" if needs_probabilities else "choose another --metric"
    ]
    if len(measured) > 1:
        remedies.append(f"choose another reference, as in --reference {measured[0]}")
    cause = f"the reference, {reference_name(section, manifest)}, has no {section.metric.title}"
    return f"There is no verdict, as {cause}; {', or '.join(remedies)}."


def _comparison_sentences(section: Section, manifest: Manifest) -> list[str]:
    metric, sets = _judged_on(section)
    measured = [name for name in section.methods if name in sets[0].measured_methods(metric)]
    if len(section.methods) == 1:
        if measured:
            return [_lone_method_sentence(section)]
        return [f"There is no {metric.title}; choose another --metric."]
    if not section.rivals:
        return [f"In {metric.title} there is no verdict, as {manifest.reference} did not run."]
    if not set(section.references.values()) & set(measured):
        return [_no_reference_sentence(section, manifest, measured)]
    sentences = []
    if contests := _contests(section, metric, sets):
        sentences += _contest_sentences(
            section, manifest, contests, _opening(section, metric, sets)
        )
    if lacking := [section.columns[name].title for name in section.methods if name not in measured]:
        sentences.append(f"There is no {metric.title} for {listed(lacking, _MAX_SENTENCES)}.")
    return sentences + _too_few_sentences(section)


def _section_sentences(section: Section, manifest: Manifest) -> list[str]:
    sets_by_reason: dict[str, list[str]] = {}
    for dataset in section.sets:
        if reason := dataset.why_undefined():
            sets_by_reason.setdefault(reason, []).append(dataset.name)
    undefined = [
        f"{section.metric.capitalised_title} is undefined on {listed(names)} because {reason}."
        for reason, names in sets_by_reason.items()
    ]
    if sum(map(len, sets_by_reason.values())) == len(section.sets):
        return [*undefined, "Choose another --metric."]
    return [*_comparison_sentences(section, manifest), *undefined]


def verdict_sentences(summary: Summary) -> list[str]:
    sentences = []
    for section in summary.sections:
        sentences += _section_sentences(section, summary.manifest)
    if summary.failures:
        sentences.append(f"There are no results for {listed(summary.failures)}.")
    return sentences


def verdict(summary: Summary) -> str:
    return " ".join(verdict_sentences(summary))
