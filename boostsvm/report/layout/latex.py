"""A table as LaTeX that needs only booktabs, and that fits the page of a plain article.

A table that is too wide is folded into blocks of columns, one under another. One that is too
long continues in further floats.
"""

from boostsvm.report.escaping import latex
from boostsvm.report.layout.table import ReportCell, ReportTable

# The text of an article is this many points wide.
_PAGE_POINTS = 345
# A digit at \footnotesize is this many points wide.
_CHARACTER_POINTS = 4.3
# Two columns are this many points apart.
_COLUMN_GAP_POINTS = 8
# A column of text wraps after this many characters.
_MAX_CELL_CHARACTERS = 30
# A page holds this many of a table's lines.
_PAGE_LINES = 54
# However long its caption, a float holds at least this many lines.
_MIN_FLOAT_LINES = _PAGE_LINES // 4
# This many characters of a caption take the room of one of the table's lines.
_CAPTION_CHARACTERS_PER_LINE = 50
# A block's header and rules take the room of this many lines.
_HEADER_LINES = 3


def _characters(table: ReportTable, column: int) -> int:
    """How many characters wide the column is, if it does not wrap."""
    cells = [row[column] for row in table.rows]
    # A ± is about as wide as two characters.
    after_value = max(
        (len(cell.spread) + 2 if cell.spread else 0) + len(cell.mark) for cell in cells
    )
    return max(len(table.headers[column]), max(len(cell.text) for cell in cells) + after_value)


def _wraps(table: ReportTable, column: int) -> bool:
    return table.is_left_aligned(column) and _characters(table, column) > _MAX_CELL_CHARACTERS


def _points(table: ReportTable, column: int) -> float:
    characters = _MAX_CELL_CHARACTERS if _wraps(table, column) else _characters(table, column)
    return characters * _CHARACTER_POINTS + _COLUMN_GAP_POINTS


def _column_blocks(table: ReportTable) -> list[list[int]]:
    """The columns in runs that fit the page, each beginning with those that name the rows."""
    name_columns = list(range(table.name_columns))
    blocks: list[list[int]] = []
    for column in range(table.name_columns, len(table.headers)):
        if not blocks or sum(_points(table, each) for each in [*blocks[-1], column]) > _PAGE_POINTS:
            blocks.append(name_columns.copy())
        blocks[-1].append(column)
    return blocks or [name_columns]


def _is_split(table: ReportTable, column: int) -> bool:
    """Whether the values and what follows them are two LaTeX columns, so that each ± lines up."""
    return any(row[column].spread or row[column].mark for row in table.rows)


def _cell(cell: ReportCell, is_split: bool, is_number: bool) -> str:
    def emphasised(text: str) -> str:
        return rf"\textbf{{{text}}}" if cell.is_best else text

    text = latex(cell.text)
    if is_number and text.startswith("-"):
        text = f"$-${text[1:]}"
    if not is_split:
        return emphasised(text)
    spread = rf"\,$\pm$\,{emphasised(latex(cell.spread))}" if cell.spread else ""
    mark = f"$^{{{cell.mark}}}$" if cell.mark else ""
    return f"{emphasised(text)} & {spread}{mark}"


def _column_type(table: ReportTable, column: int) -> str:
    if _is_split(table, column):
        return "r@{}l"
    if _wraps(table, column):
        return f"p{{{_MAX_CELL_CHARACTERS * _CHARACTER_POINTS:.0f}pt}}"
    return "l" if table.is_left_aligned(column) else "r"


def _column_texts(table: ReportTable, column: int, rows: list[list[ReportCell]]) -> list[str]:
    """The column's header, and then its cell in each of the rows."""
    is_split = _is_split(table, column)
    header = latex(table.headers[column])
    if is_split:
        header = rf"\multicolumn{{2}}{{c}}{{{header}}}"
    cells = [_cell(row[column], is_split, not table.is_left_aligned(column)) for row in rows]
    if _wraps(table, column):
        # This sets the text ragged right, without the package that \raggedright would need.
        cells = [rf"\rightskip 0pt plus 1fil {cell}" for cell in cells]
    return [header, *cells]


def _tabular(table: ReportTable, columns: list[int], rows: list[list[ReportCell]]) -> str:
    column_types = "".join(_column_type(table, column) for column in columns)
    by_column = [_column_texts(table, column, rows) for column in columns]
    header, *body = (" & ".join(texts) + r" \\" for texts in zip(*by_column, strict=True))
    opening = [rf"\begin{{tabular}}{{{column_types}}}", r"\toprule", header, r"\midrule"]
    return "\n".join([*opening, *body, r"\bottomrule", r"\end{tabular}"])


def _lines_per_row(table: ReportTable, columns: list[int]) -> int:
    wrapped = [_characters(table, column) for column in columns if _wraps(table, column)]
    return 1 + max(wrapped, default=0) // (_MAX_CELL_CHARACTERS + 1)


def _floats(table: ReportTable) -> list[list[str]]:
    """The tabulars of each float. A float takes one page at most."""
    caption_characters = len(table.title) + sum(map(len, table.notes()))
    caption_lines = caption_characters // _CAPTION_CHARACTERS_PER_LINE
    float_lines = max(_MIN_FLOAT_LINES, _PAGE_LINES - caption_lines)
    floats: list[list[str]] = []
    free_lines = 0
    for columns in _column_blocks(table):
        lines_per_row = _lines_per_row(table, columns)
        rows_per_float = max(1, (float_lines - _HEADER_LINES) // lines_per_row)
        for start in range(0, len(table.rows), rows_per_float):
            rows = table.rows[start : start + rows_per_float]
            lines = len(rows) * lines_per_row + _HEADER_LINES
            if lines > free_lines:
                floats.append([])
                free_lines = float_lines
            floats[-1].append(_tabular(table, columns, rows))
            free_lines -= lines
    return floats


def as_latex(table: ReportTable) -> str:
    title = latex(table.title)
    first_label = f"tab:{table.key}"
    environments = []
    for number, tabulars in enumerate(_floats(table), 1):
        if number == 1:
            caption = " ".join([title, *map(latex, table.notes())])
            label = first_label
        else:
            caption = rf"{title} Continued from Table~\ref{{{first_label}}}."
            label = f"{first_label}:{number}"
        body = "\n\\par\\medskip\n".join(tabulars)
        environments.append(
            "\\begin{table}[htbp]\n\\centering\\footnotesize\\setlength{\\tabcolsep}{4pt}\n"
            f"\\caption[{{{title}}}]{{{caption}}}\n\\label{{{label}}}\n\\smallskip\n"
            f"{body}\n\\end{{table}}\n"
        )
    return "\n".join(environments)
