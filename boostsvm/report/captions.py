"""The few words that let a table stand alone. The table of settings says the rest."""

import re
import zlib

from boostsvm.metrics import ACCURACY
from boostsvm.report.layout.table import BEST_LEGEND, Caption
from boostsvm.study.opponents import short_reference_name
from boostsvm.study.results import Manifest
from boostsvm.study.summary import Section, SetResult

# A caption has at most this many words.
_MAX_CAPTION_WORDS = 40
# Only the table of settings spells out a reference whose name has more words than this.
_MAX_REFERENCE_WORDS = 6
# A figure or table with more columns than this cannot be read.
_MAX_FEATURED_COLUMNS = 8
# A slug keeps at most this many characters of its name.
_MAX_SLUG_CHARACTERS = 40


def slug(name: str) -> str:
    """The name as part of a LaTeX label. Names that differ get slugs that do."""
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


def splits_text(dataset: SetResult) -> str:
    """How the data set's rows were split, such as "over 10 folds"."""
    return dataset.record.protocol.removeprefix("mean ± sd ")


def noise_text(manifest: Manifest) -> str:
    return f"{100 * manifest.noise:g}% of the training labels flipped" if manifest.noise else ""


def reference_in_caption(section: Section) -> str:
    name = short_reference_name(section)
    return name if len(name.split()) <= _MAX_REFERENCE_WORDS else "the reference"


def _test_name(dataset: SetResult) -> str:
    """Empty if no column was tested on that data set, against the reference or the baseline."""
    results = dataset.methods.values()
    differences = (result.difference or result.over_baseline for result in results)
    if all(found is None or found.p is None for found in differences):
        return ""
    if dataset.record.test_to_train is not None:
        return "corrected t-test"
    return "McNemar's test" if dataset.metric == ACCURACY else "paired t-test"


def tests_text(section: Section, manifest: Manifest) -> str:
    """The tests that were run, with their correction and their level. Empty if none was."""
    names = dict.fromkeys(filter(None, map(_test_name, section.sets)))
    tests = [" or ".join(names)] if names else []
    if section.rivals and section.ranked_sets > 1:
        tests = [*(f"{test} by set" for test in tests), "Wilcoxon across sets"]
    if not tests:
        return ""
    if len(section.rivals) > 1:
        # A sweep's table does not show how many comparisons it holds.
        tests.append(f"Holm over {len(section.rivals)} comparisons" if manifest.sweep else "Holm")
    return ", ".join([*tests, "5% level"])


def _fits(caption: Caption) -> bool:
    """There must also be room for the sentence on the best cells."""
    words = f"{caption.title} Bold {BEST_LEGEND} {caption.legend}".split()
    return len(words) <= _MAX_CAPTION_WORDS


def caption_for(
    subject: str,
    sets: list[SetResult],
    manifest: Manifest,
    legend: str = "",
    detail: str = "",
    shows_spread: bool = False,
) -> Caption:
    """The subject, how those data sets were tested, the legend and a last sentence of detail.

    The table of settings has the detail and the testing too, so they give way if room is short.
    """
    protocols = set()
    for dataset in sets:
        if not shows_spread:
            protocols.add(splits_text(dataset))
        elif dataset.record.test_to_train is None:
            protocols.add(f"[95% interval] {splits_text(dataset)}")
        else:
            protocols.add(dataset.record.protocol)
    protocol = ", or ".join(sorted(protocols, reverse=True))
    title = f"{subject} {protocol}" if protocol.startswith("[") else f"{subject}, {protocol}"
    if manifest.noise:
        title += f", with {noise_text(manifest)}"
    detailed = Caption(f"{title}.", f"{legend} {detail}".strip())
    for caption in (detailed, Caption(f"{title}.", legend)):
        if _fits(caption):
            return caption
    return Caption(f"{subject}, tested as the settings say.", legend)
