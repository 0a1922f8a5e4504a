"""The table that describes a study's data sets."""

from boostsvm.report.layout.table import Caption, ReportCell, ReportTable
from boostsvm.study.results import SetRecord, point_text
from boostsvm.study.summary import Summary

# The columns of the description that hold words rather than numbers.
_TEXT_HEADERS = ("Target", "Own settings")


def _description(record: SetRecord) -> dict[str, str]:
    """A data set's cells by their headers. A cell that does not apply is empty."""
    shares = [f"{100 * rows / record.rows:.1f}" for rows in sorted(record.class_rows)]
    return {
        "Data set": record.name,
        "Rows": str(record.rows),
        "Features": str(record.features or ""),
        "Classes": str(len(record.classes)) if record.classes else "",
        "Rarest (%)": shares[0] if shares else "",
        "Commonest (%)": shares[-1] if shares else "",
        "Target": record.target or "",
        "Own settings": point_text(record.settings),
    }


def datasets_table(summary: Summary) -> ReportTable:
    descriptions = [_description(dataset.record) for dataset in summary.sets]
    headers = [header for header in descriptions[0] if any(row[header] for row in descriptions)]
    if "Classes" in headers:
        for description in descriptions:
            description["Classes"] = description["Classes"] or "numeric"
    has_shares = "Rarest (%)" in headers
    legend = "Rarest and commonest are the shares of those classes." if has_shares else ""
    return ReportTable(
        "datasets",
        Caption("The data sets." if len(descriptions) > 1 else "The data set.", legend),
        headers,
        rows=[[ReportCell(row[header]) for header in headers] for row in descriptions],
        text_columns=tuple(headers.index(name) for name in _TEXT_HEADERS if name in headers),
    )
