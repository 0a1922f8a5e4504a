"""A table as LaTeX that needs only booktabs, and that fits the page of a plain article."""

from boostsvm.report.escaping import latex
from boostsvm.report.layout import ReportCell, ReportTable

# In points at \footnotesize. A larger table is folded into blocks, and runs on in further floats.
_PAGE_WIDTH = 345
_DIGIT_WIDTH = 4.3
_COLUMN_GAP = 8
_LONGEST_LINE = 30
_PAGE_LINES = 54
_CAPTION_CHARACTERS_FOR_A_LINE = 50
_LINES_OF_A_HEAD = 3


def _characters(table: ReportTable, column: int) -> int:
    cells = [row[column] for row in table.rows]
    spread = max(len(cell.spread) + 2 * bool(cell.spread) + len(cell.mark) for cell in cells)
    return max(len(table.headers[column]), max(len(cell.text) for cell in cells) + spread)


def _wraps(table: ReportTable, column: int) -> bool:
    return table.is_left(column) and _characters(table, column) > _LONGEST_LINE


def _width(table: ReportTable, column: int) -> float:
    characters = _LONGEST_LINE if _wraps(table, column) else _characters(table, column)
    return characters * _DIGIT_WIDTH + _COLUMN_GAP


def _blocks(table: ReportTable) -> list[list[int]]:
    """The columns in runs that fit the page, each beginning with those that name the rows."""
    stubs, blocks = list(range(table.stubs)), list[list[int]]()
    for column in range(table.stubs, len(table.headers)):
        if not blocks or sum(_width(table, one) for one in [*blocks[-1], column]) > _PAGE_WIDTH:
            blocks.append([*stubs])
        blocks[-1].append(column)
    return blocks or [stubs]


def _cell(cell: ReportCell, is_split: bool, is_number: bool) -> str:
    def bold(text: str) -> str:
        return rf"\textbf{{{text}}}" if cell.is_best else text

    text = latex(cell.text)
    value = bold(f"$-${text[1:]}" if is_number and text.startswith("-") else text)
    spread = rf"\,$\pm$\,{bold(latex(cell.spread))}" * bool(cell.spread)
    return f"{value} & {spread}" + f"$^{{{cell.mark}}}$" * bool(cell.mark) if is_split else value


def _tabular(table: ReportTable, columns: list[int], rows: list[list[ReportCell]]) -> str:
    # A value and what follows it are two columns without a gap, which puts the ± in line.
    split = {c: any(row[c].spread or row[c].mark for row in table.rows) for c in columns}
    shapes, headers = [], []
    for column in columns:
        header, shape = latex(table.headers[column]), "l" if table.is_left(column) else "r"
        if _wraps(table, column):
            shape = f"p{{{_LONGEST_LINE * _DIGIT_WIDTH:.0f}pt}}"
        shapes.append("r@{}l" if split[column] else shape)
        headers.append(rf"\multicolumn{{2}}{{c}}{{{header}}}" if split[column] else header)

    def cell(row: list[ReportCell], column: int) -> str:
        text = _cell(row[column], split[column], not table.is_left(column))
        return rf"\rightskip 0pt plus 1fil {text}" if _wraps(table, column) else text

    lines = [rf"\begin{{tabular}}{{{''.join(shapes)}}}", r"\toprule", " & ".join(headers) + r" \\"]
    lines += [r"\midrule", *(" & ".join(cell(row, c) for c in columns) + r" \\" for row in rows)]
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}"])


def _floats(table: ReportTable) -> list[list[str]]:
    """The tabulars of each float."""
    floats: list[list[str]] = []
    caption = len(table.title) + sum(map(len, table.notes()))
    page, room = max(_PAGE_LINES // 4, _PAGE_LINES - caption // _CAPTION_CHARACTERS_FOR_A_LINE), 0
    for columns in _blocks(table):
        wrapped = [column for column in columns if _wraps(table, column)]
        height = max((1 + _characters(table, c) // (_LONGEST_LINE + 1) for c in wrapped), default=1)
        most = max(1, (page - _LINES_OF_A_HEAD) // height)
        for start in range(0, len(table.rows), most):
            rows = table.rows[start : start + most]
            if (lines := len(rows) * height + _LINES_OF_A_HEAD) > room:
                floats.append([])
                room = page
            floats[-1].append(_tabular(table, columns, rows))
            room -= lines
    return floats


def as_latex(table: ReportTable) -> str:
    parts, title = [], latex(table.title)
    for number, tabulars in enumerate(_floats(table), 1):
        caption, label = " ".join([title, *map(latex, table.notes())]), f"tab:{table.key}"
        if number > 1:
            caption, label = rf"{title} Continued from Table~\ref{{{label}}}.", f"{label}:{number}"
        body = "\n\\par\\medskip\n".join(tabulars)
        parts.append(
            "\\begin{table}[htbp]\n\\centering\\footnotesize\\setlength{\\tabcolsep}{4pt}\n"
            f"\\caption[{{{title}}}]{{{caption}}}\n\\label{{{label}}}\n\\smallskip\n"
            f"{body}\n\\end{{table}}\n"
        )
    return "\n".join(parts)
