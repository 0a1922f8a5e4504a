"""The answer to the user's question, in one plain sentence."""

from boostsvm.errors import listed
from boostsvm.settings import METHODS
from boostsvm.study.significance import LEVEL, sets_needed
from boostsvm.study.summary import REFERENCE, Section, Summary

METRIC_TITLES = {
    "accuracy": "accuracy",
    "balanced-accuracy": "balanced accuracy",
    "f1": "F1",
    "g-mean": "G-mean",
    "mcc": "MCC",
    "auc": "AUC",
    "mse": "MSE",
    "r2": "R²",
}


def _names(methods: list[str]) -> str:
    titles = [METHODS[method] for method in methods]
    return " and ".join(filter(None, [", ".join(titles[:-1]), titles[-1]]))


def _across_sets(section: Section, rivals: list[str]) -> str:
    differing = [m for m in rivals if (section.standings[m].p_holm or 1.0) < LEVEL]
    clauses = []
    for word, is_ahead in (("better", True), ("worse", False)):
        if methods := [m for m in differing if section.standings[m].is_ahead == is_ahead]:
            verb = "is" if len(methods) == 1 else "are"
            clauses.append(f"{_names(methods)} {verb} significantly {word} than the plain SVM")
    if rest := [method for method in rivals if method not in differing]:
        clauses.append(f"there is no significant difference from the plain SVM for {_names(rest)}")
    metric = METRIC_TITLES[section.ranked_by]
    return f"in {metric} over {section.ranked_sets} data sets, {', and '.join(clauses)}"


def _set_by_set(section: Section, rivals: list[str]) -> str:
    findings = []
    for method in rivals:
        differing = [one for one in section.sets if one.methods[method].differs]
        for word, is_ahead in (("better", True), ("worse", False)):
            names = [
                s.name for s in differing if (s.merit(method) > s.merit(REFERENCE)) == is_ahead
            ]
            if names:
                claim = f"{METHODS[method]} is significantly {word} than the plain SVM"
                findings.append(f"{claim} on {listed(names)}")
    tested = [s for s in section.sets if any(s.methods[m].p_holm is not None for m in rivals)]
    if not findings and tested:
        names_tested = listed(one.name for one in tested)
        findings = [f"there is no significant difference from the plain SVM on {names_tested}"]
    count = section.ranked_sets
    return (
        f"in {METRIC_TITLES[section.metric]}, "
        f"{', '.join(findings) or 'no test of significance applies'}; "
        f"{count} data {'set is' if count == 1 else 'sets are'} too few to tell in general"
    )


def verdict(summary: Summary) -> str:
    clauses = []
    for section in summary.sections:
        rivals = [method for method in section.methods if method != REFERENCE]
        if not rivals or REFERENCE not in section.methods:
            clauses.append("there is no verdict without both svm and another method")
        elif section.ranked_sets >= sets_needed(len(rivals)):
            clauses.append(_across_sets(section, rivals))
        else:
            clauses.append(_set_by_set(section, rivals))
    if summary.failures:
        clauses.append(f"there are no results for {listed(summary.failures)}")
    sentence = "; ".join(dict.fromkeys(clauses))
    return f"{sentence[0].upper()}{sentence[1:]}."
