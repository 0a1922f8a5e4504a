"""The sentences that let a table stand alone."""

import re
import zlib
from collections.abc import Container

from boostsvm.errors import listed
from boostsvm.study.results import Manifest, point_text
from boostsvm.study.summary import Section, SetResult
from boostsvm.study.wording import facts_of, in_words

# A figure or table with more columns than this cannot be read.
_MAX_FEATURED_COLUMNS = 8
# A brief caption mentions these topics only if the columns differ in them.
_MINOR_TOPICS = ("estimator", "log2c", "log2g", "seed")
# A slug keeps at most this many characters of its name.
_MAX_SLUG_CHARACTERS = 40


def slug(name: str) -> str:
    """The name as part of a LaTeX label or a file's name. Names that differ get slugs that do."""
    plain = re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")[:_MAX_SLUG_CHARACTERS]
    if plain == name:
        return plain
    checksum = zlib.crc32(name.encode(errors="replace"))
    return f"{plain}-{checksum:08x}".lstrip("-")


def featured_columns(section: Section) -> list[str]:
    """All columns if they are few, or else those at the sweep's last point."""
    if len(section.methods) <= _MAX_FEATURED_COLUMNS:
        return section.methods
    last_point = max(point for column in section.columns.values() for point in column.points)
    return section.columns_at(last_point)


def protocol_text(sets: list[SetResult], manifest: Manifest, shows_sd: bool = True) -> str:
    """The end of a title, which says how the rows were split and whether labels were flipped."""
    text = ", or ".join(sorted({dataset.record.protocol for dataset in sets}))
    if not shows_sd:
        text = text.replace("mean ± sd ", "")
    if manifest.noise:
        text += f", with {100 * manifest.noise:g}% of the training labels flipped"
    elif "noise" in manifest.sweep:
        text += ", where noise is the share of the training labels flipped"
    sets_by_grouping: dict[str, list[str]] = {}
    for dataset in sets:
        if dataset.record.held_together:
            sets_by_grouping.setdefault(dataset.record.held_together, []).append(dataset.name)
    if not sets_by_grouping:
        return f"{text}."
    groupings = (f"{rows} in {', '.join(names)}" for rows, names in sets_by_grouping.items())
    return f"{text}. Kept in one fold: {'; '.join(groupings)}."


def _where_it_holds(section: Section, sets: list[SetResult], columns: list[str], topic: str) -> str:
    """A remark such as " (at kernel rbf)", if only some columns have a fact on the topic."""
    points_with = [section.columns[name].at for name in columns if topic in facts_of(sets, [name])]
    all_points = [section.columns[name].at for name in columns]
    points_without = [point for point in all_points if point not in points_with]
    if not points_without:
        return ""
    for setting in points_with[0]:
        values = list(dict.fromkeys(point.get(setting, "") for point in points_with))
        if all(values) and not any(point.get(setting) in values for point in points_without):
            return f" (at {point_text({setting: in_words(values, 'or')})})"
    return " (at some settings)"


def setup_text(
    section: Section,
    sets: list[SetResult],
    shown: list[str] | None = None,
    omitted_topics: Container[str] = (),
) -> str:
    """How the `shown` columns were set up, with each fact said once for all that share it.

    A varied setting is left out, because the table's rows or its title give its values.
    """
    variants: dict[str, list[str]] = {}
    for title, columns in section.variants.items():
        if shown_columns := [name for name in columns if shown is None or name in shown]:
            variants[title] = shown_columns

    variants_by_phrase: dict[str, list[str]] = {}
    for title, columns in variants.items():
        varied = {setting for name in columns for setting in section.columns[name].at}
        for topic, phrase in facts_of(sets, columns).items():
            if topic not in omitted_topics and topic not in varied:
                where = _where_it_holds(section, sets, columns, topic)
                variants_by_phrase.setdefault(phrase + where, []).append(title)

    phrases_by_variants: dict[tuple[str, ...], list[str]] = {}
    for phrase, titles in variants_by_phrase.items():
        phrases_by_variants.setdefault(tuple(titles), []).append(phrase)

    sentences = []
    # What most variants share comes first.
    for sharers in sorted(phrases_by_variants, key=len, reverse=True):
        subject = "All" if len(sharers) == len(variants) > 1 else in_words(sharers)
        sentences.append(f"{subject}: {'; '.join(phrases_by_variants[sharers])}.")
    return " ".join(sentences)


def brief_setup_text(section: Section, manifest: Manifest) -> str:
    """As `setup_text`, without the minor settings that all columns were given alike."""
    first, *others = (manifest.methods[name] for name in section.methods)
    alike = {
        topic
        for topic in _MINOR_TOPICS
        if all(other.get(topic) == first.get(topic) for other in others)
    }
    return setup_text(section, section.sets, omitted_topics=alike)


def _test_name(dataset: SetResult) -> str:
    if dataset.record.test_to_train is not None:
        return "corrected t-test"
    return "paired t-test" if dataset.metric.regression else "McNemar's test"


def significance_tests(sets: list[SetResult]) -> str:
    """The names of the tests that were run on those data sets."""
    names = [_test_name(dataset) for dataset in sets if dataset.is_tested]
    return " or ".join(dict.fromkeys(names))


def positive_text(sets: list[SetResult]) -> str:
    """Which class counts as positive in each data set, and which sets lack it."""
    having = [dataset for dataset in sets if dataset.has_positive_class]
    lacking = [dataset.name for dataset in sets if not dataset.has_positive_class]
    if not having:
        return ""
    labels = {str(dataset.record.positive) for dataset in having}
    if len(labels) == 1:
        text = f"The positive class is {labels.pop()}."
    else:
        each = [f"{dataset.record.positive} in {dataset.name}" for dataset in having]
        text = f"The positive class is {listed(each, len(each))}."
    if lacking:
        text += f" Left out, with no positive class: {listed(lacking, len(lacking))}."
    return text


def giveaway_text(sets: list[SetResult]) -> str:
    """A sentence for each data set in which some features alone give the label away."""
    records = (dataset.record for dataset in sets)
    return " ".join(
        f"In {record.name}, {record.giveaway}." for record in records if record.giveaway
    )
