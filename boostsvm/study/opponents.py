"""What a sentence calls the reference or the baseline that a column is tested against."""

from boostsvm.options.settings import REFERENCE
from boostsvm.study.merged_facts import facts_of
from boostsvm.study.results import Manifest
from boostsvm.study.summary import Section


def baseline_name(section: Section) -> str:
    return "the mean target" if section.metric.regression else "the majority baseline"


def short_reference_name(section: Section) -> str:
    """What a sentence calls the reference. In a sweep that can be several columns of a variant."""
    names = list(dict.fromkeys(section.references.values()))
    column = section.columns[names[0]]
    title = "the SVM" if column.variant == REFERENCE else column.variant_title
    if len(names) > 1:
        return f"{title} at the same settings"
    return title + column.title.removeprefix(column.variant_title)


def reference_name(section: Section, manifest: Manifest) -> str:
    """The reference's name, with the settings in which it was asked to differ from its rivals."""
    names = list(dict.fromkeys(section.references.values()))

    def was_asked_to_differ(topic: str) -> bool:
        return any(
            manifest.methods[rival].get(topic) != manifest.methods[reference].get(topic)
            for rival, reference in section.references.items()
        )

    own_settings = [
        phrase
        for topic, phrase in facts_of(section.sets, names).items()
        if topic not in section.columns[names[0]].at and was_asked_to_differ(topic)
    ]
    title = short_reference_name(section)
    return f"{title} ({', '.join(own_settings)})" if own_settings else title
