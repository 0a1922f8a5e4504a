"""The tables that describe a study's data sets, and list those that failed."""

from boostsvm.report.captions import protocol_text
from boostsvm.report.layout.table import ReportCell, ReportTable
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
        "Classes": str(len(record.classes)) if record.classes else "numeric",
        "Rarest (%)": shares[0] if shares else "",
        "Commonest (%)": shares[-1] if shares else "",
        "Target": record.target or "",
        "Own settings": point_text(record.settings),
    }


def datasets_table(summary: Summary) -> ReportTable:
    descriptions = [_description(dataset.record) for dataset in summary.sets]
    headers = [header for header in descriptions[0] if any(row[header] for row in descriptions)]
    protocol = protocol_text(summary.sets, summary.manifest, shows_sd=False)
    has_shares = "Rarest (%)" in headers
    return ReportTable(
        "datasets",
        f"The data sets, each tested {protocol}",
        headers,
        rows=[[ReportCell(row[header]) for header in headers] for row in descriptions],
        legend="Rarest and commonest are the shares of those classes." if has_shares else "",
        text_columns=tuple(headers.index(name) for name in _TEXT_HEADERS if name in headers),
    )


def failures_table(summary: Summary) -> ReportTable:
    rows = [[ReportCell(name), ReportCell("failed")] for name in summary.failures]
    return ReportTable("failures", "Data sets without results.", ["Data set", "Result"], rows)
