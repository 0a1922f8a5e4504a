"""The facts of many folds, merged into one phrase for each topic.

Each fold stores facts about its fit: for a topic such as "rounds", a phrase such as "50 rounds".
The phrases can differ between folds and data sets, so they are merged into one that holds for all.
"""

import re
from collections.abc import Iterable

from boostsvm.errors import listed
from boostsvm.study.summary import SetResult
from boostsvm.study.wording import in_words

# Splitting a phrase by this puts its numbers at the odd positions, and its other text between them.
_NUMBER = re.compile(r"((?<![\w.])\d+(?:\.\d+)?(?:e[-+]\d+)?)")
# A phrase that holds only on some data sets names at most this many of them.
_MAX_NAMED_SETS = 3

# For each phrase, the names of the data sets on which some fold has it, in the study's order.
_SetsByPhrase = dict[str, list[str]]


def _as_range(phrases: Iterable[str]) -> str | None:
    """Phrases that differ in one number alone, as one: "5 to 50 rounds"."""
    split_phrases = [_NUMBER.split(phrase) for phrase in phrases]
    if len({len(pieces) for pieces in split_phrases}) > 1:
        return None
    choices = [set(pieces) for pieces in zip(*split_phrases, strict=True)]
    differing = [position for position, texts in enumerate(choices) if len(texts) > 1]
    differ_in_words = any(position % 2 == 0 for position in differing)
    if len(differing) > 1 or differ_in_words:
        return None
    merged = split_phrases[0]
    for position in differing:
        numbers = choices[position]
        merged[position] = f"{min(numbers, key=float)} to {max(numbers, key=float)}"
    return "".join(merged)


def _as_alternatives(phrases: list[str]) -> str:
    """The phrases joined by "or", with their common ending said once: "minmax or no scaling"."""
    beginnings = [phrase.split(" ") for phrase in phrases]
    ending = ""
    while all(len(words) > 1 and words[-1] == beginnings[0][-1] for words in beginnings):
        ending = f" {beginnings[0][-1]}{ending}"
        beginnings = [words[:-1] for words in beginnings]
    texts = [" ".join(words) for words in beginnings]
    if any(" and " in text for text in texts):
        # Commas keep "C, or C and γ, tuned" from being misread.
        return f"{', or '.join(texts)},{ending}".removesuffix(",")
    return in_words(texts, "or") + ending


def _merged(sets_by_phrase: _SetsByPhrase, set_count: int) -> str:
    covered_sets = {name for names in sets_by_phrase.values() for name in names}
    if len(covered_sets) == set_count and (as_range := _as_range(sets_by_phrase)):
        return as_range
    if all(len(names) == set_count for names in sets_by_phrase.values()):
        return _as_alternatives(list(sets_by_phrase))
    return " or ".join(
        f"{phrase} (on {listed(names, _MAX_NAMED_SETS)})"
        for phrase, names in sets_by_phrase.items()
    )


def facts_of(sets: list[SetResult], columns: Iterable[str]) -> dict[str, str]:
    """By topic, one phrase that holds for all those columns on all those data sets."""
    by_topic: dict[str, _SetsByPhrase] = {}
    for name in columns:
        for dataset in sets:
            facts = (fact for fold in dataset.methods[name].folds for fact in fold.facts.items())
            for topic, phrase in dict.fromkeys(facts):
                set_names = by_topic.setdefault(topic, {}).setdefault(phrase, [])
                if dataset.name not in set_names:
                    set_names.append(dataset.name)
    return {topic: _merged(phrases, len(sets)) for topic, phrases in by_topic.items()}
