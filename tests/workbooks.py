"""Workbooks and zips for tests."""

import io
import zipfile

import openpyxl
from helpers import write


def rows_of(columns):
    """A header and the rows below it."""
    return [list(columns), *map(list, zip(*columns.values(), strict=True))]


def workbook(name="d.xlsx", merged=(), **sheets):
    """Each sheet is a list of rows. The ranges in `merged`, such as A2:A5, are in the last."""
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    for cells in merged:
        sheet.merge_cells(cells)
    book.save(name)
    return name


def zipped(members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


def edited(name, change):
    """Pass each part of a zipped workbook through `change`, as another program might write it."""
    with zipfile.ZipFile(name) as archive:
        parts = {part: change(part, archive.read(part).decode()) for part in archive.namelist()}
    return write(name, zipped(parts))


def ods_cell(value=None, **counts):
    """`counts` are attributes such as rows_spanned."""
    attributes = "".join(f' table:number-{k.replace("_", "-")}="{n}"' for k, n in counts.items())
    if value is None:
        return f"<table:table-cell{attributes}/>"
    if isinstance(value, str):
        content = f'office:value-type="string"><text:p>{value}</text:p>'
    else:
        content = f'office:value-type="float" office:value="{value}">'
    return f"<table:table-cell{attributes} {content}</table:table-cell>"


def ods_row(*cells, repeats=1):
    attribute = f' table:number-rows-repeated="{repeats}"' if repeats > 1 else ""
    return f"<table:table-row{attribute}>{''.join(cells)}</table:table-row>"


def ods(manifest="<manifest:manifest/>", **sheets):
    """Each sheet is a list of what `ods_row` returns."""
    tables = (
        f'<table:table table:name="{name}">{"".join(rows)}</table:table>'
        for name, rows in sheets.items()
    )
    parts = {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": manifest,
        "content.xml": "".join(tables),
    }
    return write("d.ods", zipped(parts))
