"""From bytes to text."""

import codecs
import re
from typing import NamedTuple

import numpy as np

from boostsvm.data.sources.unpacking import WORKBOOK, read_content
from boostsvm.errors import DataError, option, quoted

_DOWNLOAD = "download the data file itself"
_NOT_DATA = {
    WORKBOOK: "it is a workbook, where text is needed; save it as text",
    rb"\x1f\x9d": "it is a .Z archive; unpack it with gunzip",
    rb"%PDF-\d": f"it is a PDF document; {_DOWNLOAD}",
    rb"version https://git-lfs": f"it is a Git LFS pointer; {_DOWNLOAD}",
    rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype|!--|\?xml|(html|head|body|meta|script|table)[\s>])": (
        f"it is a web page or XML, not data; {_DOWNLOAD}"
    ),
}
_UNICODE, _WESTERN = ("ascii", "utf_8", "utf_16"), "cp1252"
# How odd charset_normalizer may find a text: its default, or without bound.
_MESS, _ANY_MESS = 0.2, 100.0
# What word processors and web pages put in place of the plain characters.
_TYPOGRAPHY = {"\r\n": "\n", "\r": "\n", "\u2212": "-", "\xa0": " ", "\ufeff": "", "\u200b": ""}


def _decoded(data: bytes, encoding: str | None, trained: str | None) -> tuple[str | None, str]:
    """The text, if it is text, and its encoding."""
    if encoding is not None:
        return data.decode(encoding), encoding
    from charset_normalizer import from_bytes

    # Without ascii in the list, the library can take valid UTF-8 for Windows-1252. Text in the
    # training file's encoding need not look like a language.
    known = [*_UNICODE, trained or _WESTERN]
    best = from_bytes(data, cp_isolation=known, threshold=_ANY_MESS if trained else _MESS).best()
    return (None, "") if best is None else (str(best), best.encoding)


def _western_reading(data: bytes) -> str:
    """The first word outside ASCII, by which a reader can tell whether the encoding is right."""
    place = int(np.argmax(np.frombuffer(data, np.uint8) > 127))
    around = data[max(0, place - 20) : place + 20].decode(_WESTERN, "replace")
    words = re.split(r"[\0-/:-@]", around)
    return quoted(next((word for word in words if not word.isascii()), around))


def plain_text(text: str) -> str:
    for fancy, plain in _TYPOGRAPHY.items():
        if fancy[0] in text:
            text = text.replace(fancy, plain)
    return text


class Text(NamedTuple):
    text: str
    # The encoding, if it is not one that text shows by itself.
    encoding: str | None
    notes: list[str]


def text_of(data: bytes, source: str, encoding: str | None, trained: str | None) -> Text:
    """The text, with plain line ends. `trained` is the encoding of the model's training file."""
    for magic, cause in _NOT_DATA.items():
        if re.match(magic, data):
            raise DataError(source, cause)
    try:
        text, used = _decoded(data, encoding, trained)
    except (LookupError, ValueError) as error:
        raise DataError(source, f"{error}; correct {option('encoding')}") from None
    others = f"its encoding, such as {option('encoding', 'cp1250')} or {option('encoding', 'gbk')}"
    if text is None or "\0" in text:
        cause = "it is not a text file in a known encoding; save it as UTF-8, or add"
        western = f"{option('encoding', _WESTERN)} if {_western_reading(data)} is right, or else "
        raise DataError(source, f"{cause} {western * (0 not in data)}{others}")
    notes = []
    if used == _WESTERN and not (encoding or trained):
        doubt = f"it is read as Windows-1252; if {_western_reading(data)} is wrong"
        notes.append(f"{doubt}, add {option('encoding', 'utf-8')} or else {others}")
    is_unicode = codecs.lookup(used).name.startswith(("ascii", "utf"))
    return Text(plain_text(text), None if is_unicode else codecs.lookup(used).name, notes)


def read_text(
    path: str, memory: int, encoding: str | None = None, trained: str | None = None
) -> Text:
    return text_of(read_content(path, path, memory).data, path, encoding, trained)
