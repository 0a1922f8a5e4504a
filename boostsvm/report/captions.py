"""The sentences that let a table stand alone."""

import re
import zlib
from collections.abc import Container

from boostsvm.errors import listed
from boostsvm.study.results import Manifest, point_text
from boostsvm.study.summary import Section, SetResult
from boostsvm.study.wording import facts_of, in_words

# A figure or table with more columns than this cannot be read.
_MOST_FEATURED = 8
_DETAILS = ("estimator", "log2c", "log2g", "seed")


def slug(name: str) -> str:
    """For a label or a file's name. Names that differ get slugs that differ."""
    plain = re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")[:40]
    code = f"{zlib.crc32(name.encode(errors='replace')):08x}"
    return plain if plain == name else f"{plain}-{code}".lstrip("-")


def featured(section: Section) -> list[str]:
    """All columns if they are few, or else those at the sweep's last values."""
    last = max(point for column in section.columns.values() for point in column.points)
    return section.methods if len(section.methods) <= _MOST_FEATURED else section.at(last)


def protocol_text(sets: list[SetResult], manifest: Manifest, spread: bool = True) -> str:
    """How the rows were split and their labels treated, as the end of a title."""
    protocols = ", or ".join(sorted({one.record.protocol for one in sets}))
    text = protocols if spread else protocols.replace("mean ± sd ", "")
    if manifest.noise:
        text += f", with {100 * manifest.noise:g}% of the training labels flipped"
    elif "noise" in manifest.sweep:
        text += ", where noise is the share of the training labels flipped"
    held: dict[str, list[str]] = {}
    for one in sets:
        if one.record.held_together:
            held.setdefault(one.record.held_together, []).append(one.name)
    together = "; ".join(f"{how} in {', '.join(names)}" for how, names in held.items())
    return f"{text}." + f" Kept in one fold: {together}." * bool(held)


def _limit(section: Section, sets: list[SetResult], columns: list[str], topic: str) -> str:
    """Where in the sweep there is a fact on that topic, if it is not everywhere."""
    having = [section.columns[name].at for name in columns if topic in facts_of(sets, [name])]
    if not (others := [at for name in columns if (at := section.columns[name].at) not in having]):
        return ""
    for setting in having[0]:
        values = dict.fromkeys(at.get(setting, "") for at in having)
        if all(values) and not any(at.get(setting) in values for at in others):
            return f" (at {point_text({setting: in_words(list(values), 'or')})})"
    return " (at some settings)"


def setup_text(
    section: Section,
    sets: list[SetResult],
    shown: list[str] | None = None,
    omitted: Container[str] = (),
) -> str:
    """What the columns were, with each fact said once for all that share it.

    A swept setting is left to the rows or the title, which give its values.
    """
    variants = {
        title: own
        for title, columns in section.variants.items()
        if (own := [name for name in columns if shown is None or name in shown])
    }
    holders: dict[str, list[str]] = {}
    for title, columns in variants.items():
        swept = {setting for name in columns for setting in section.columns[name].at}
        for topic, phrase in facts_of(sets, columns).items():
            if topic not in omitted and topic not in swept:
                limit = _limit(section, sets, columns, topic)
                holders.setdefault(phrase + limit, []).append(title)
    shared: dict[tuple[str, ...], list[str]] = {}
    for phrase, titles in holders.items():
        shared.setdefault(tuple(titles), []).append(phrase)
    return " ".join(
        f"{'All' if len(titles) == len(variants) > 1 else in_words(titles)}: {'; '.join(phrases)}."
        for titles, phrases in sorted(shared.items(), key=lambda item: -len(item[0]))
    )


def brief_setup_text(section: Section, manifest: Manifest) -> str:
    """Without the details that no column was asked to have of its own."""
    requests = [manifest.methods[name] for name in section.methods]
    alike = {
        name for name in _DETAILS if all(r.get(name) == requests[0].get(name) for r in requests)
    }
    return setup_text(section, section.sets, omitted=alike)


def significance_tests(sets: list[SetResult]) -> str:
    def name(one: SetResult) -> str:
        if one.record.test_to_train is not None:
            return "corrected t-test"
        return "paired t-test" if one.metric.regression else "McNemar's test"

    tested = (one for one in sets if any(r.p_holm is not None for r in one.methods.values()))
    return " or ".join(dict.fromkeys(map(name, tested)))


def positive_text(sets: list[SetResult]) -> str:
    known = [one for one in sets if one.baseline["sensitivity"].mean is not None]
    rest = [one.name for one in sets if one.baseline["sensitivity"].mean is None]
    left_out = f" Left out, with no positive class: {listed(rest, len(rest))}." * bool(rest)
    if len(labels := {str(one.record.positive) for one in known}) == 1:
        return f"The positive class is {labels.pop()}.{left_out}"
    each = [f"{one.record.positive} in {one.name}" for one in known]
    return f"The positive class is {listed(each, len(each))}.{left_out}" * bool(each)


def giveaway_text(sets: list[SetResult]) -> str:
    return " ".join(f"In {one.name}, {one.record.giveaway}." for one in sets if one.record.giveaway)
