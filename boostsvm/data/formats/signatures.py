"""The bytes with which each kind of file starts. A file's name never decides its format."""

import re

from boostsvm.errors import DataError

# Each compression, with the module of the standard library that undoes it.
COMPRESSIONS = {
    re.compile(rb"\x1f\x8b"): "gzip",
    re.compile(rb"BZh[1-9]1AY"): "bz2",
    re.compile(rb"\xfd7zXZ\x00"): "lzma",
}
ZIP = re.compile(rb"PK\x03\x04|PK\x05\x06")
# An .xlsx, .xlsb or .ods file is a zip. An .xls file, or any workbook with a password, is an OLE
# container. Zips that are not workbooks are unpacked before this pattern is tried.
WORKBOOK = re.compile(rb"PK\x03\x04|\xd0\xcf\x11\xe0")
# A table's first column may be named PAR1, so the first page's header counts too.
PARQUET = re.compile(rb"PAR1[\x00-\x08\x15-\x1f]")
MATLAB = re.compile(rb"MATLAB (5\.0|7\.3) MAT-file")
# The formats that are not text, and so have no lines.
BINARY_FORMATS = (ZIP, WORKBOOK, PARQUET, MATLAB)

_DOWNLOAD = "download the data file itself"
_WEB_PAGE = re.compile(
    rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype|!--|\?xml|(html|head|body|meta|script|table)[\s>])"
)
# Files that people give where text is needed, and what to tell them.
_NOT_TEXT = {
    WORKBOOK: "it is a workbook, where text is needed; save it as text",
    PARQUET: "it is a Parquet file, where text is needed; save it as text",
    MATLAB: "it is a MATLAB file, where text is needed; save it as text",
    re.compile(rb"\x1f\x9d"): "it is a .Z archive; unpack it with gunzip",
    re.compile(rb"%PDF-\d"): f"it is a PDF document; {_DOWNLOAD}",
    re.compile(rb"version https://git-lfs"): f"it is a Git LFS pointer; {_DOWNLOAD}",
    _WEB_PAGE: f"it is a web page or XML, not data; {_DOWNLOAD}",
}


def refuse_other_documents(data: bytes, source: str) -> None:
    """Stop at a well-known kind of file that holds no rows of text, and name its kind."""
    for signature, cause in _NOT_TEXT.items():
        if signature.match(data):
            raise DataError(source, cause)
