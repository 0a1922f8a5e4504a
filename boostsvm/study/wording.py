"""Columns in words: what their learners said of their fits, merged over folds and data sets."""

import re
from collections.abc import Iterable, Sequence

from boostsvm.errors import listed
from boostsvm.options.settings import REFERENCE
from boostsvm.study.results import Manifest
from boostsvm.study.summary import Section, SetResult

_NUMBER = re.compile(r"((?<![\w.])\d+(?:\.\d+)?(?:e[-+]\d+)?)")


def in_words(words: Sequence[str], conjunction: str = "and") -> str:
    return f" {conjunction} ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def _as_range(phrases: Iterable[str]) -> str | None:
    """Phrases that differ in one number alone, as one: "5 to 50 rounds"."""
    parts = [_NUMBER.split(phrase) for phrase in phrases]
    if len({len(one) for one in parts}) > 1:
        return None
    places = [set(alike) for alike in zip(*parts, strict=True)]
    differing = [place for place, texts in enumerate(places) if len(texts) > 1]
    if len(differing) > 1 or any(place % 2 == 0 for place in differing):
        return None
    for place in differing:
        parts[0][place] = f"{min(places[place], key=float)} to {max(places[place], key=float)}"
    return "".join(parts[0])


def _as_alternatives(phrases: list[str]) -> str:
    """With the words that all end in said once."""
    words, ending = [phrase.split(" ") for phrase in phrases], ""
    while all(len(one) > 1 and one[-1] == words[0][-1] for one in words):
        ending, words = f" {words[0][-1]}{ending}", [one[:-1] for one in words]
    texts = [" ".join(one) for one in words]
    # Commas keep "C, or C and γ, tuned" from being misread.
    needs_commas = any(" and " in text for text in texts)
    return (", or ".join(texts) + "," if needs_commas else in_words(texts, "or")) + ending


def _merged(sets_by_phrase: dict[str, dict[str, None]], sets: int) -> str:
    everywhere = len({name for names in sets_by_phrase.values() for name in names}) == sets
    if everywhere and (ranged := _as_range(sets_by_phrase)):
        return ranged
    if all(len(names) == sets for names in sets_by_phrase.values()):
        return _as_alternatives(list(sets_by_phrase)).removesuffix(",")
    where = [f"{phrase} (on {listed(names, 3)})" for phrase, names in sets_by_phrase.items()]
    return " or ".join(where)


def facts_of(sets: list[SetResult], columns: Iterable[str]) -> dict[str, str]:
    """By topic, one phrase that holds for all those columns on all those data sets."""
    found: dict[str, dict[str, dict[str, None]]] = {}
    for name in columns:
        for one in sets:
            for fold in one.methods[name].folds:
                for topic, phrase in fold.facts.items():
                    found.setdefault(topic, {}).setdefault(phrase, {})[one.name] = None
    return {topic: _merged(phrases, len(sets)) for topic, phrases in found.items()}


def reference_name(section: Section, manifest: Manifest) -> str:
    """With whatever it was asked to do otherwise than a column that is tested against it."""
    names = list(dict.fromkeys(section.against.values()))
    column, requests = section.columns[names[0]], manifest.methods
    title = "the plain SVM" if column.variant == REFERENCE else column.variant_title
    if len(names) > 1:
        title += " at the same settings"
    elif column.at:
        title += column.title.removeprefix(column.variant_title)
    apart = [
        phrase
        for topic, phrase in facts_of(section.sets, names).items()
        if topic not in column.at
        and any(
            requests[a].get(topic) != requests[b].get(topic) for a, b in section.against.items()
        )
    ]
    return title + f" ({', '.join(apart)})" * bool(apart)
