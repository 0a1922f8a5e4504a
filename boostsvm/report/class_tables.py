"""The tables of how each class fared: its recall and precision, and the confusion matrices."""

from boostsvm.report.captions import caption_for, featured_columns, slug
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
# The tables' legends say this.
_POOLED = "All test rows are counted together."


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


def _shown_columns(section: Section) -> tuple[dict[str, str], tuple[str, ...]]:
    """The title of each column that the tables show, and any note on a sweep's settings."""
    columns = {name: section.columns[name] for name in featured_columns(section)}
    if len({column.variant for column in columns.values()}) < len(columns):
        return {name: column.title for name, column in columns.items()}, ()
    # With one column for each variant, a note can give the settings once for all.
    point = {setting: value for column in columns.values() for setting, value in column.at.items()}
    titles = {name: column.variant_title for name, column in columns.items()}
    return titles, (f"The methods are at {point_text(point)}.",) if point else ()


def has_class_tables(dataset: SetResult) -> bool:
    return 0 < len(dataset.record.classes or ()) <= _MAX_CLASSES


def rates_table(manifest: Manifest, section: Section, dataset: SetResult) -> ReportTable:
    """Every class's recall and precision."""
    titles, notes = _shown_columns(section)
    rates = [class_rates(dataset, name) for name in titles]
    rows = []
    for code, label in enumerate(dataset.record.classes or ()):
        for measure in ("recall", "precision"):
            values = [of_column[measure][code] for of_column in rates]
            texts = ["n/a" if value is None else f"{value:.2f}" for value in values]
            rows.append(list(map(ReportCell, [str(label), measure, *texts])))
    subject = f"Recall and precision (%) of each class in {dataset.name}"
    return ReportTable(
        f"classes-on-{slug(dataset.name)}",
        caption_for(subject, [dataset], manifest, _POOLED),
        ["Class", "Measure", *titles.values()],
        rows,
        notes,
        name_columns=2,
    )


def confusion_table(manifest: Manifest, section: Section, dataset: SetResult) -> ReportTable:
    """All methods' confusion matrices. It is empty if the study did not store its rows."""
    titles, notes = _shown_columns(section)
    labels = class_labels(dataset.record)
    rows = []
    for name, title in titles.items():
        if held_out := pooled_rows(dataset.methods[name].folds, with_scores=False):
            for code, counts in enumerate(confusion(held_out, len(labels) - 1).tolist()):
                rows.append(list(map(ReportCell, [title, labels[code], *map(str, counts)])))
    legend = f"Columns are the predicted classes. {_POOLED}"
    return ReportTable(
        f"confusion-on-{slug(dataset.name)}",
        caption_for(f"Confusion matrices of {dataset.name}", [dataset], manifest, legend),
        ["Method", "True class", *labels[:-1]],
        rows,
        notes,
        name_columns=2,
    )
