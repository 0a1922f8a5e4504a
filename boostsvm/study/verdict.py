"""The answer to the user's question, in one plain sentence."""

from boostsvm.errors import listed
from boostsvm.metrics import LOG_LOSS
from boostsvm.study.significance import LEVEL, sets_needed
from boostsvm.study.summary import Section, Summary
from boostsvm.study.wording import in_words, reference_name

_OUTCOMES = (("better", True), ("worse", False))


def _subjects(section: Section, methods: list[str]) -> list[str]:
    """Many columns of one variant are counted rather than named."""
    subjects = []
    for title, columns in section.variants.items():
        own = [name for name in columns if name in methods]
        if len(own) > 2:
            subjects.append(f"{title} at {len(own)} of its {len(columns)} settings")
        else:
            subjects += [section.columns[name].title for name in own]
    return subjects


def _has_enough_sets(section: Section, method: str) -> bool:
    """Wilcoxon's test leaves ties out, so they do not count."""
    standing = section.standings.get(method)
    wins, _, losses = (standing and standing.wins_ties_losses) or (0, 0, 0)
    return wins + losses >= sets_needed(len(section.rivals))


def _unmeasured(section: Section) -> list[str]:
    """The columns that have the metric on no data set."""
    return [
        name
        for name in section.methods
        if all(one.methods[name].scores[section.metric.name].mean is None for one in section.sets)
    ]


def _without_reference(section: Section, reference: str) -> str:
    lacking, metric = _unmeasured(section), section.metric
    measured = [name for name in section.methods if name not in lacking]
    remedies = ["compare with --probabilities" if metric == LOG_LOSS else "choose another --metric"]
    if len(measured) > 1:
        remedies.append(f"choose another reference, as in --reference {measured[0]}")
    cause = f"the reference, {reference}, has no {metric.title}"
    return f"there is no verdict, as {cause}; {', or '.join(remedies)}"


def _across_sets(section: Section, reference: str) -> str:
    rivals = section.rivals
    differing = [m for m in rivals if (section.standings[m].p_holm or 1.0) < LEVEL]
    clauses = []
    for word, is_ahead in _OUTCOMES:
        methods = [m for m in differing if section.standings[m].is_ahead == is_ahead]
        if subjects := _subjects(section, methods):
            verb = "is" if len(subjects) == 1 else "are"
            clauses.append(f"{in_words(subjects)} {verb} significantly {word} than {reference}")
    untold = [m for m in rivals if m not in differing and not _has_enough_sets(section, m)]
    if rest := _subjects(section, [m for m in rivals if m not in differing + untold]):
        clauses.append(f"there is no significant difference from {reference} for {in_words(rest)}")
    if untold:
        names = in_words(_subjects(section, untold))
        clauses.append(f"without the ties there are too few to tell for {names}")
    metric = section.ranked_by.title
    return f"in {metric} over {section.ranked_sets} data sets, {', and '.join(clauses)}"


def _set_by_set(section: Section, reference: str) -> str:
    rivals, findings = section.rivals, []
    for title, columns in section.variants.items():
        differing = [(one, m) for one in section.sets for m in columns if one.methods[m].differs]
        for word, is_ahead in _OUTCOMES:
            if found := [(one.name, m) for one, m in differing if one.is_ahead(m) == is_ahead]:
                sets, methods = (list(dict.fromkeys(part)) for part in zip(*found, strict=True))
                subject, share = section.columns[methods[0]].title, ""
                if len(methods) > 1:
                    tests = len(section.sets) * len(set(columns) & set(rivals))
                    subject, share = title, f" in {len(found)} of {tests} comparisons,"
                claim = f"{subject} is significantly {word} than {reference}"
                findings.append(f"{claim}{share} on {listed(sets)}")
    tested = [s for s in section.sets if any(s.methods[m].p_holm is not None for m in rivals)]
    if not findings and tested:
        names_tested = listed(one.name for one in tested)
        findings = [f"there is no significant difference from {reference} on {names_tested}"]
    count = section.ranked_sets
    ties = ", without their ties," * (count >= sets_needed(len(rivals)))
    limit = (
        f"{count} data {'set is' if count == 1 else f'sets{ties} are'} too few to tell in general"
    )
    if not count and (lacking := _subjects(section, _unmeasured(section))):
        limit = f"there is no {section.metric.title} for {in_words(lacking)}, so nothing is ranked"
    found_text = ", ".join(findings) or "no test of significance applies"
    return f"in {section.metric.title}, {found_text}; {limit}"


def verdict(summary: Summary) -> str:
    clauses, manifest = [], summary.manifest
    for section in summary.sections:
        reasons = {one.name: one.why_undefined() for one in section.sets}
        for name, reason in reasons.items():
            if reason:
                clauses.append(f"{section.metric.title} is undefined on {name} because {reason}")
        if all(reasons.values()):
            clauses.append("choose another --metric")
        elif not section.rivals:
            both = f"both {manifest.reference} and another method"
            clauses.append(f"there is no verdict without {both}")
        elif set(section.against.values()) <= set(_unmeasured(section)):
            clauses.append(_without_reference(section, reference_name(section, manifest)))
        else:
            is_enough = any(_has_enough_sets(section, method) for method in section.rivals)
            judge = _across_sets if is_enough else _set_by_set
            clauses.append(judge(section, reference_name(section, manifest)))
    if summary.failures:
        clauses.append(f"there are no results for {listed(summary.failures)}")
    sentence = "; ".join(dict.fromkeys(clauses))
    return f"{sentence[0].upper()}{sentence[1:]}."
