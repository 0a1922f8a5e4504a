"""The tables of how each class fared: its recall and precision, and the confusion matrices."""

from boostsvm.report.captions import featured_columns, protocol_text, setup_text, slug
from boostsvm.report.layout.table import ReportCell, ReportTable
from boostsvm.study.evidence import confusion
from boostsvm.study.pooling import pooled_rows, pooled_tally
from boostsvm.study.results import Manifest, SetRecord, point_text
from boostsvm.study.summary import Section, SetResult
from boostsvm.support.arrays import Floats

# The label of the test file's classes that the training file lacks.
_UNSEEN = "(not in training)"
# With more classes than this there are no such tables, and only the CSV files have the figures.
_MAX_CLASSES = 40


def class_labels(record: SetRecord) -> list[str]:
    """The label of each class code. The last stands for all classes that training never saw."""
    return [*map(str, record.classes or ()), _UNSEEN]


def _percentages(parts: Floats, wholes: Floats) -> list[float | None]:
    pairs = zip(parts, wholes, strict=True)
    return [float(100 * part / whole) if whole else None for part, whole in pairs]


def class_rates(dataset: SetResult, name: str) -> dict[str, list[float | None]]:
    """Each training class's rows, recall, precision and F1, over all folds' test rows together."""
    classes = len(dataset.record.classes or ())
    hits, actual, predicted = (
        counts[:classes] for counts in pooled_tally(dataset.methods[name].folds)
    )
    return {
        "rows": actual.astype(int).tolist(),
        "recall": _percentages(hits, actual),
        "precision": _percentages(hits, predicted),
        "f1": _percentages(hits, (actual + predicted) / 2),
    }


def _rates_table(section: Section, dataset: SetResult, title_ending: str) -> ReportTable:
    names = featured_columns(section)
    rates = [class_rates(dataset, name) for name in names]
    rows = []
    for code, label in enumerate(dataset.record.classes or ()):
        for measure in ("recall", "precision"):
            values = [of_column[measure][code] for of_column in rates]
            texts = ["n/a" if value is None else f"{value:.2f}" for value in values]
            rows.append(list(map(ReportCell, [str(label), measure, *texts])))
    columns = [section.columns[name] for name in names]
    title = f"Recall and precision (%) of each class in {dataset.name}"
    if len({column.variant for column in columns}) == len(columns):
        # With one column for each variant, the title can give the settings once for all.
        headers = [column.variant_title for column in columns]
        point = {setting: value for column in columns for setting, value in column.at.items()}
        if point:
            title += f" at {point_text(point)}"
    else:
        headers = [column.title for column in columns]
    return ReportTable(
        f"classes-on-{slug(dataset.name)}",
        f"{title}, {title_ending}",
        ["Class", "Measure", *headers],
        rows,
        setup=setup_text(section, [dataset], names),
        name_columns=2,
    )


def _confusion_table(
    section: Section, dataset: SetResult, name: str, title_ending: str
) -> ReportTable | None:
    """None if the study did not store the column's rows."""
    held_out = pooled_rows(dataset.methods[name].folds, with_scores=False)
    if held_out is None:
        return None
    labels = class_labels(dataset.record)
    counts = confusion(held_out, len(labels) - 1).tolist()
    rows = [[labels[code], *map(str, row)] for code, row in enumerate(counts)]
    return ReportTable(
        f"confusion-of-{slug(name)}-on-{slug(dataset.name)}",
        f"Confusion matrix of {section.columns[name].title} on {dataset.name}, {title_ending}",
        headers=["True class", *labels[:-1]],
        rows=[list(map(ReportCell, row)) for row in rows],
        legend="Columns are the predicted classes.",
        setup=setup_text(section, [dataset], [name]),
    )


def class_tables(manifest: Manifest, section: Section, dataset: SetResult) -> list[ReportTable]:
    if not 0 < len(dataset.record.classes or ()) <= _MAX_CLASSES:
        return []
    ending = f"all test rows counted together {protocol_text([dataset], manifest, shows_sd=False)}"
    names = featured_columns(section)
    confusions = (_confusion_table(section, dataset, name, ending) for name in names)
    return [_rates_table(section, dataset, ending), *filter(None, confusions)]
