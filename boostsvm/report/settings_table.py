"""The table that says how each method was set up, and how the study tested them."""

from collections.abc import Callable, Container, Iterator

from boostsvm.metrics import SENSITIVITY
from boostsvm.report.captions import noise_text, splits_text, tests_text
from boostsvm.report.layout.table import Caption, ReportCell, ReportTable
from boostsvm.study.merged_facts import facts_of
from boostsvm.study.opponents import reference_name
from boostsvm.study.results import Manifest, point_text
from boostsvm.study.summary import Section, SetResult, Summary
from boostsvm.study.wording import in_words

# A brief table mentions these topics only if the columns differ in them.
_MINOR_TOPICS = ("estimator", "log2c", "log2g", "seed")

# What a row is about, and what it says.
_Row = tuple[str, str]


def _where_it_holds(section: Section, columns: list[str], topic: str) -> str:
    """A remark such as " (at kernel rbf)", if only some columns have a fact on the topic."""
    having = [name for name in columns if topic in facts_of(section.sets, [name])]
    points_with = [section.columns[name].at for name in having]
    points_without = [section.columns[name].at for name in columns if name not in having]
    if not points_without:
        return ""
    for setting in points_with[0]:
        values = list(dict.fromkeys(point.get(setting, "") for point in points_with))
        if all(values) and not any(point.get(setting) in values for point in points_without):
            return f" (at {point_text({setting: in_words(values, 'or')})})"
    return " (at some settings)"


def _phrases(section: Section, columns: list[str], omitted_topics: Container[str]) -> list[str]:
    """How a variant's columns were set up. The other tables give the values of a varied setting."""
    varied = {setting for name in columns for setting in section.columns[name].at}
    return [
        phrase + _where_it_holds(section, columns, topic)
        for topic, phrase in facts_of(section.sets, columns).items()
        if topic not in omitted_topics and topic not in varied
    ]


def _method_rows(section: Section, omitted_topics: Container[str]) -> Iterator[_Row]:
    """What all variants share comes first. One that only adds to an earlier one refers to it."""
    by_variant = {
        title: _phrases(section, columns, omitted_topics)
        for title, columns in section.variants.items()
    }
    first, *others = by_variant.values()
    shared = [phrase for phrase in first if others and all(phrase in other for other in others)]
    yield "All methods", "; ".join(shared)
    earlier: dict[str, list[str]] = {}
    for title, phrases in by_variant.items():
        own = [phrase for phrase in phrases if phrase not in shared]
        contained = [other for other in earlier if set(earlier[other]) <= set(own)]
        said = own
        if contained:
            closest = max(contained, key=lambda other: len(earlier[other]))
            said = [f"as {closest}", *(phrase for phrase in own if phrase not in earlier[closest])]
        yield title, "; ".join(said)
        # A reference to a single phrase would be no shorter than the phrase.
        if len(own) > 1:
            earlier[title] = own


def own_settings_notes(section: Section) -> dict[str, str]:
    """For each data set that has any, a note on the settings in which the sets differ."""
    variants = section.variants
    overall = {title: facts_of(section.sets, columns) for title, columns in variants.items()}
    notes = {}
    for dataset in section.sets:
        titles_by_phrase: dict[str, list[str]] = {}
        for title, columns in variants.items():
            for topic, phrase in facts_of([dataset], columns).items():
                if phrase != overall[title][topic]:
                    titles_by_phrase.setdefault(phrase, []).append(title)
        phrases = [
            phrase if len(titles) == len(variants) else f"{phrase} for {in_words(titles)}"
            for phrase, titles in titles_by_phrase.items()
        ]
        if phrases:
            notes[dataset.name] = f"On this set: {'; '.join(phrases)}."
    return notes


def _alike_minor_topics(section: Section, manifest: Manifest) -> set[str]:
    first, *others = (manifest.methods[name] for name in section.methods)
    return {
        topic
        for topic in _MINOR_TOPICS
        if all(other.get(topic) == first.get(topic) for other in others)
    }


def _by_set(sets: list[SetResult], text_of: Callable[[SetResult], str | None]) -> str:
    """The text that all those data sets have, or else each text with the sets that have it."""
    names_by_text: dict[str | None, list[str]] = {}
    for dataset in sets:
        names_by_text.setdefault(text_of(dataset), []).append(dataset.name)
    if len(names_by_text) == 1:
        return next(iter(names_by_text)) or ""
    groups = (f"{text} in {', '.join(names)}" for text, names in names_by_text.items() if text)
    return "; ".join(groups)


def _positive_class(dataset: SetResult) -> str:
    return str(dataset.record.positive) if dataset.has_positive_class else "none"


def _protocol_rows(section: Section, manifest: Manifest) -> Iterator[_Row]:
    """These rows say what a caption may say too."""
    yield "Tested", _by_set(section.sets, splits_text)
    is_noise_varied = "noise" in manifest.sweep
    varied_noise = "the share of the training labels flipped"
    yield "Noise", varied_noise if is_noise_varied else noise_text(manifest)
    if "train_size" in manifest.sweep:
        yield "Train size", "the share of each split's training rows that is used"
    yield "Reference", reference_name(section, manifest) if section.rivals else ""
    yield "Significance", tests_text(section, manifest)


def _section_rows(section: Section, manifest: Manifest, beside: Caption | None) -> Iterator[_Row]:
    yield from _method_rows(section, _alike_minor_topics(section, manifest) if beside else ())
    yield "Kept in one fold", _by_set(section.sets, lambda dataset: dataset.record.held_together)
    if SENSITIVITY in section.metrics:
        yield "Positive class", _by_set(section.sets, _positive_class)
    for subject, text in _protocol_rows(section, manifest):
        if beside is None or text not in " ".join(beside):
            yield subject, text


def settings_table(summary: Summary, beside: Caption | None = None) -> ReportTable:
    """If it stands `beside` another table, it is brief, and omits what that caption says."""
    rows = []
    for section in summary.sections:
        is_second_task = section is not summary.sections[0]
        for subject, text in _section_rows(section, summary.manifest, beside):
            if text:
                rows.append((f"{subject} (regression)" if is_second_task else subject, text))
    if summary.failures and not beside:
        rows.append(("Failed, and left out", ", ".join(summary.failures)))
    return ReportTable(
        "settings",
        Caption("Settings."),
        ["Subject", "Setting"],
        [[ReportCell(subject), ReportCell(text)] for subject, text in rows],
        text_columns=(1,),
    )
