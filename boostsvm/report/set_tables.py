"""Tables about the data sets: what they are, and how each class fared."""

from boostsvm.report.captions import featured, protocol_text, setup_text, slug
from boostsvm.report.layout import ReportCell, ReportTable
from boostsvm.study.evidence import confusion
from boostsvm.study.results import Manifest, SetRecord, point_text
from boostsvm.study.scores import pooled_rows, pooled_tally
from boostsvm.study.summary import Section, SetResult, Summary

UNSEEN = "(not in training)"
# With more classes, the CSV files alone have them.
_MOST_CLASSES = 40


def _description(record: SetRecord) -> dict[str, str]:
    shares = [f"{100 * rows / record.rows:.1f}" for rows in sorted(record.class_rows)]
    return {
        "Data set": record.name,
        "Rows": str(record.rows),
        "Features": str(record.features or ""),
        "Classes": str(len(record.classes)) if record.classes else "numeric",
        "Rarest (%)": "".join(shares[:1]),
        "Commonest (%)": "".join(shares[-1:]),
        "Target": record.target or "",
        "Own settings": point_text(record.settings),
    }


def datasets_table(summary: Summary) -> ReportTable:
    sets = [one for section in summary.sections for one in section.sets]
    described = [_description(one.record) for one in sets]
    headers = [header for header in described[0] if any(one[header] for one in described)]
    return ReportTable(
        "datasets",
        f"The data sets, each tested {protocol_text(sets, summary.manifest, spread=False)}",
        headers,
        [[ReportCell(one[header]) for header in headers] for one in described],
        "Rarest and commonest are the shares of those classes." * ("Rarest (%)" in headers),
        worded=tuple(n for n, h in enumerate(headers) if h in ("Target", "Own settings")),
    )


def failures_table(summary: Summary) -> ReportTable:
    rows = [[ReportCell(name), ReportCell("failed")] for name in summary.failures]
    return ReportTable("failures", "Data sets without results.", ["Data set", "Result"], rows)


def class_labels(record: SetRecord, count: int) -> list[str]:
    return ([str(label) for label in record.classes or ()] + [UNSEEN] * count)[:count]


def class_rates(one: SetResult, name: str) -> dict[str, list[float | None]]:
    """By class of the training rows, over all folds' test rows together."""
    tally = pooled_tally(one.methods[name].folds)
    hits, actual, predicted = (part[: len(one.record.classes or ())] for part in tally)
    shares = {"recall": actual, "precision": predicted, "f1": (actual + predicted) / 2}
    return {"rows": actual.astype(int).tolist()} | {
        word: [float(100 * hit / n) if n else None for hit, n in zip(hits, whole, strict=True)]
        for word, whole in shares.items()
    }


def class_tables(manifest: Manifest, section: Section, one: SetResult) -> list[ReportTable]:
    """Recall and precision, then a confusion matrix for each column that has its rows."""
    count, shown = len(one.record.classes or ()), featured(section)
    if not 0 < count <= _MOST_CLASSES:
        return []
    pooled = f"all test rows counted together {protocol_text([one], manifest, spread=False)}"
    rates, labels = [class_rates(one, name) for name in shown], class_labels(one.record, count)
    rows = [
        [ReportCell(label), ReportCell(word)]
        + [
            ReportCell("n/a" if (rate := own[word][code]) is None else f"{rate:.2f}")
            for own in rates
        ]
        for code, label in enumerate(labels)
        for word in ("recall", "precision")
    ]
    columns = [section.columns[name] for name in shown]
    # One column of a variant needs no more than its name, since the caption has its settings.
    is_plain = len({column.variant for column in columns}) == len(columns)
    headers = ["Class", "Measure", *(c.variant_title if is_plain else c.title for c in columns)]
    at = point_text({k: v for column in columns for k, v in column.at.items()}) * is_plain
    title = (
        f"Recall and precision (%) of each class in {one.name}{f' at {at}' * bool(at)}, {pooled}"
    )
    setup, key = setup_text(section, [one], shown), slug(one.name)
    tables = [ReportTable(f"classes-on-{key}", title, headers, rows, setup=setup, stubs=2)]
    for name, column in zip(shown, columns, strict=True):
        if held_out := pooled_rows(one.methods[name].folds, scored=False):
            counts = confusion(held_out, count).tolist()
            truths = class_labels(one.record, len(counts))
            tables.append(
                ReportTable(
                    f"confusion-of-{slug(name)}-on-{key}",
                    f"Confusion matrix of {column.title} on {one.name}, {pooled}",
                    ["True class", *labels],
                    [
                        [ReportCell(t), *(ReportCell(str(n)) for n in row)]
                        for t, row in zip(truths, counts, strict=True)
                    ],
                    "Columns are the predicted classes.",
                    setup_text(section, [one], [name]),
                )
            )
    return tables
