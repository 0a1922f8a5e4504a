"""The table with a row for each method: its mean, rank and test over all data sets."""

from boostsvm.metrics import Metric
from boostsvm.report.captions import protocol_text, setup_text
from boostsvm.report.layout.table import ReportCell, ReportTable
from boostsvm.report.tables import setting_headers
from boostsvm.study.results import Manifest
from boostsvm.study.summary import Section, Standing
from boostsvm.study.wording import reference_name

# A p-value below this is shown only as being below it.
_SMALLEST_P = 0.001


def _p_text(p: float | None, equals_sign: str = "", below_sign: str = "<") -> str:
    if p is None:
        return "n/a"
    return f"{below_sign}{_SMALLEST_P}" if p < _SMALLEST_P else f"{equals_sign}{p:.3f}"


def _figures(standing: Standing, metric: Metric) -> list[str]:
    """A row's numbers. The reference is not tested, so its last three cells are empty."""
    figures = [metric.text(standing.mean), f"{standing.mean_rank:.2f}"]
    if standing.wins_ties_losses is None:
        return [*figures, "", "", ""]
    record = "/".join(map(str, standing.wins_ties_losses))
    return [*figures, metric.text(standing.mean_gain, sign="+"), record, _p_text(standing.p_holm)]


def standings_table(manifest: Manifest, section: Section) -> ReportTable:
    metric = section.ranked_by
    rows = []
    for name, standing in section.standings.items():
        column = section.columns[name]
        names = [column.variant_title, *(column.at.get(setting, "") for setting in manifest.sweep)]
        rows.append(list(map(ReportCell, names + _figures(standing, metric))))
    notes = []
    if section.rivals:
        reference = reference_name(section, manifest)
        notes.append(
            f"Difference, wins/ties/losses and p (Wilcoxon, Holm) are against {reference}."
        )
    if section.friedman_p is not None:
        notes.append(f"Friedman test: p {_p_text(section.friedman_p, '= ', '< ')}.")
    name_headers = ["Method", *setting_headers(manifest)]
    protocol = protocol_text(section.sets, manifest, shows_sd=False)
    return ReportTable(
        f"{metric.name}-ranks",
        f"{metric.heading} over {section.ranked_sets} data sets, each {protocol}",
        headers=[*name_headers, "Mean", "Rank", "Difference", "W/T/L", "p"],
        rows=rows,
        legend=" ".join(notes),
        setup=setup_text(section, section.sets),
        name_columns=len(name_headers),
    )
