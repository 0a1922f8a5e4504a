"""The answer to the user's question, in one plain sentence."""

from boostsvm.errors import listed
from boostsvm.metrics import LOG_LOSS
from boostsvm.study.results import Manifest
from boostsvm.study.significance import sets_needed
from boostsvm.study.summary import Section, Summary
from boostsvm.study.wording import in_words, reference_name

# The word for a column that is ahead of its reference, and for one that is not.
_DIRECTIONS = {True: "better", False: "worse"}
# More columns of one variant than this are counted rather than named.
_MAX_NAMED_COLUMNS = 2


def _subjects(section: Section, names: list[str]) -> list[str]:
    """What the sentence calls those columns."""
    subjects = []
    for title, columns in section.variants.items():
        meant = [name for name in columns if name in names]
        if len(meant) > _MAX_NAMED_COLUMNS:
            subjects.append(f"{title} at {len(meant)} of its {len(columns)} settings")
        else:
            subjects += [section.columns[name].title for name in meant]
    return subjects


def _has_enough_sets(section: Section, name: str) -> bool:
    """Whether Wilcoxon's test could show a difference. It leaves ties out, so they do not count."""
    standing = section.standings.get(name)
    if standing is None or standing.wins_ties_losses is None:
        return False
    wins, _, losses = standing.wins_ties_losses
    return wins + losses >= sets_needed(len(section.rivals))


def _unmeasured(section: Section) -> list[str]:
    """The columns that have the metric on no data set."""
    measured = set().union(*(dataset.measured_methods(section.metric) for dataset in section.sets))
    return [name for name in section.methods if name not in measured]


def _reference_lacks_metric(section: Section, reference: str) -> str:
    unmeasured = _unmeasured(section)
    measured = [name for name in section.methods if name not in unmeasured]
    is_log_loss = section.metric == LOG_LOSS
    remedies = ["compare with --probabilities" if is_log_loss else "choose another --metric"]
    if len(measured) > 1:
        remedies.append(f"choose another reference, as in --reference {measured[0]}")
    cause = f"the reference, {reference}, has no {section.metric.title}"
    return f"there is no verdict, as {cause}; {', or '.join(remedies)}"


def _across_sets(section: Section, reference: str) -> str:
    """What Wilcoxon's test finds over all data sets."""
    differing = [name for name in section.rivals if section.standings[name].is_significant]
    others = [name for name in section.rivals if name not in differing]
    alike = [name for name in others if _has_enough_sets(section, name)]
    undecidable = [name for name in others if name not in alike]
    clauses = []
    for is_ahead, word in _DIRECTIONS.items():
        names = [name for name in differing if section.standings[name].is_ahead == is_ahead]
        if subjects := _subjects(section, names):
            verb = "is" if len(subjects) == 1 else "are"
            clauses.append(f"{in_words(subjects)} {verb} significantly {word} than {reference}")
    if alike:
        subject = in_words(_subjects(section, alike))
        clauses.append(f"there is no significant difference from {reference} for {subject}")
    if undecidable:
        subject = in_words(_subjects(section, undecidable))
        clauses.append(f"without the ties there are too few to tell for {subject}")
    metric = section.ranked_by.title
    return f"in {metric} over {section.ranked_sets} data sets, {', and '.join(clauses)}"


def _finding(section: Section, variant_title: str, is_ahead: bool, reference: str) -> str | None:
    """Where a variant is significantly better than the reference, or else where it is worse."""
    columns = section.variants[variant_title]
    found = [
        (dataset.name, name)
        for dataset in section.sets
        for name in columns
        if dataset.methods[name].is_significant and dataset.is_ahead(name) == is_ahead
    ]
    if not found:
        return None
    set_names = listed(dict.fromkeys(set_name for set_name, _ in found))
    names = {name for _, name in found}
    claim = f"is significantly {_DIRECTIONS[is_ahead]} than {reference}"
    if len(names) == 1:
        return f"{section.columns[names.pop()].title} {claim} on {set_names}"
    comparisons = len(section.sets) * len(set(columns) & set(section.rivals))
    return f"{variant_title} {claim} in {len(found)} of {comparisons} comparisons, on {set_names}"


def _why_nothing_general(section: Section) -> str:
    count = section.ranked_sets
    unmeasured = _subjects(section, _unmeasured(section))
    if not count and unmeasured:
        metric = section.metric.title
        return f"there is no {metric} for {in_words(unmeasured)}, so nothing is ranked"
    if count == 1:
        return "1 data set is too few to tell in general"
    if count >= sets_needed(len(section.rivals)):
        return f"{count} data sets, without their ties, are too few to tell in general"
    return f"{count} data sets are too few to tell in general"


def _set_by_set(section: Section, reference: str) -> str:
    """What the tests on each data set find, where the sets are too few to be tested together."""
    findings = [
        _finding(section, title, is_ahead, reference)
        for title in section.variants
        for is_ahead in _DIRECTIONS
    ]
    tested = [dataset.name for dataset in section.sets if dataset.is_tested]
    if any(findings):
        text = ", ".join(filter(None, findings))
    elif tested:
        text = f"there is no significant difference from {reference} on {listed(tested)}"
    else:
        text = "no test of significance applies"
    return f"in {section.metric.title}, {text}; {_why_nothing_general(section)}"


def _comparison_clause(section: Section, manifest: Manifest) -> str:
    if not section.rivals:
        return f"there is no verdict without both {manifest.reference} and another method"
    reference = reference_name(section, manifest)
    if set(section.references.values()) <= set(_unmeasured(section)):
        return _reference_lacks_metric(section, reference)
    if any(_has_enough_sets(section, name) for name in section.rivals):
        return _across_sets(section, reference)
    return _set_by_set(section, reference)


def _section_clauses(section: Section, manifest: Manifest) -> list[str]:
    undefined = [
        f"{section.metric.title} is undefined on {dataset.name} because {reason}"
        for dataset in section.sets
        if (reason := dataset.why_undefined())
    ]
    if len(undefined) == len(section.sets):
        return [*undefined, "choose another --metric"]
    return [*undefined, _comparison_clause(section, manifest)]


def verdict(summary: Summary) -> str:
    clauses = []
    for section in summary.sections:
        clauses += _section_clauses(section, summary.manifest)
    if summary.failures:
        clauses.append(f"there are no results for {listed(summary.failures)}")
    sentence = "; ".join(dict.fromkeys(clauses))
    return f"{sentence[0].upper()}{sentence[1:]}."
