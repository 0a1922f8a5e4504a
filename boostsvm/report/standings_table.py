"""The table with a row for each method: its mean, rank and test over all data sets."""

from boostsvm.metrics import Metric
from boostsvm.report.captions import caption_for, reference_in_caption
from boostsvm.report.layout.table import ReportCell, ReportTable
from boostsvm.report.method_tables import setting_headers
from boostsvm.study.results import Manifest
from boostsvm.study.summary import Section, Standing
from boostsvm.study.wording import SMALLEST_P, p_text


def _p_cell(p: float | None) -> str:
    if p is None:
        return "n/a"
    return f"<{SMALLEST_P}" if p < SMALLEST_P else f"{p:.3f}"


def _figures(standing: Standing, metric: Metric) -> list[str]:
    """A row's numbers. The reference is not tested, so its last three cells are empty."""
    figures = [metric.text(standing.mean), f"{standing.mean_rank:.2f}"]
    if standing.wins_ties_losses is None:
        return [*figures, "", "", ""]
    record = "/".join(map(str, standing.wins_ties_losses))
    return [*figures, metric.text(standing.mean_gain, sign="+"), record, _p_cell(standing.p_holm)]


def standings_table(manifest: Manifest, section: Section) -> ReportTable:
    metric = section.ranked_by
    rows = []
    for name, standing in section.standings.items():
        column = section.columns[name]
        names = [column.variant_title, *(column.at.get(setting, "") for setting in manifest.sweep)]
        rows.append(list(map(ReportCell, names + _figures(standing, metric))))
    legend = []
    if section.rivals:
        reference = reference_in_caption(section)
        legend.append(
            f"Difference, wins/ties/losses and p (Wilcoxon, Holm) are against {reference}."
        )
    if section.friedman_p is not None:
        legend.append(f"Friedman test: {p_text(section.friedman_p)}.")
    name_headers = ["Method", *setting_headers(manifest)]
    subject = f"{metric.heading} across {section.ranked_sets} data sets"
    return ReportTable(
        f"{metric.name}-ranks",
        caption_for(subject, section.sets, manifest, " ".join(legend)),
        headers=[*name_headers, "Mean", "Rank", "Difference", "W/T/L", "p"],
        rows=rows,
        name_columns=len(name_headers),
    )
