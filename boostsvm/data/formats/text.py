"""From bytes to text."""

import codecs
import re
from typing import NamedTuple

from boostsvm.data.formats.signatures import refuse_other_documents
from boostsvm.errors import DataError, option, quoted

BINARY_FILE = "it is a binary file, in no format that boostsvm reads; save the data as CSV"

_WINDOWS_1252 = "cp1252"
# Any bytes are valid Latin-1. As the last candidate, it stands for "none of the others", and keeps
# the decoder from asking whichever other detectors happen to be installed.
_UNKNOWN_ENCODING = "iso8859-1"
_OTHER_ENCODINGS = (
    f"its encoding, such as {option('encoding', 'cp1250')} or {option('encoding', 'gbk')}"
)

# A binary file shows control characters within this many characters of its start.
_START_CHARACTERS = 4096
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0e-\x19]")
# In UTF-16 without a byte-order mark, every other byte of an ASCII word is zero.
_UNMARKED_UTF_16 = {
    "utf-16-le": re.compile(rb"([\t-~]\0){4}"),
    "utf-16-be": re.compile(rb"(\0[\t-~]){4}"),
}

_NON_ASCII = re.compile(r"[^\x00-\x7f]")
# A Western word has its accents among ASCII letters. Chinese, Russian or Greek that is misread as
# Windows-1252 has none beside them, or has four such characters in a row. This takes 2 ms to
# compile, so it is compiled only when it is needed.
_NOT_WESTERN = (
    r"[^\x00-\x7f](?:(?<![A-Za-z\x80-\uffff].)[^\x00-\x7f]++(?![A-Za-z])|[^\x00-\x7f]{3})"
)
_WORD_BREAK = re.compile(r"[\0-/:-@]")
# A message shows at most this many characters on each side of a doubtful one.
_SHOWN_CHARACTERS = 20

# What word processors and web pages put in place of the plain characters.
_TYPOGRAPHY = {"\r\n": "\n", "\r": "\n", "\u2212": "-", "\xa0": " ", "\ufeff": "", "\u200b": ""}


class Text(NamedTuple):
    text: str
    # The encoding to remember for later files. Unicode shows itself, and so has None.
    encoding: str | None
    notes: list[str]


def plain_text(text: str) -> str:
    """The text with plain line ends, spaces and minus signs."""
    for fancy, plain in _TYPOGRAPHY.items():
        if fancy[0] in text:
            text = text.replace(fancy, plain)
    return text


def _decode(data: bytes, legacy_encoding: str) -> tuple[str, str]:
    """The text and its encoding: that of a byte-order mark, or UTF-8, or else the legacy one."""
    if data.removeprefix(codecs.BOM_UTF8).isascii():
        # There is nothing to decide, and the import below would add 50 ms to a small command.
        return data.decode("utf-8-sig"), "utf-8"
    from bs4.dammit import UnicodeDammit

    decoded = UnicodeDammit(data, user_encodings=["utf-8", legacy_encoding, _UNKNOWN_ENCODING])
    return decoded.unicode_markup or "", codecs.lookup(decoded.original_encoding or "ascii").name


def _word_at(text: str, position: int) -> str:
    """The word around a doubtful character, by which a user can judge the encoding."""
    before = text[max(0, position - _SHOWN_CHARACTERS) : position]
    after = text[position : position + _SHOWN_CHARACTERS]
    return quoted(_WORD_BREAK.split(before)[-1] + _WORD_BREAK.split(after)[0])


def _refuse_binary(data: bytes, text: str, is_unicode: bool, source: str) -> None:
    has_controls = not is_unicode and _CONTROL_CHARACTER.search(text, 0, _START_CHARACTERS)
    if "\0" not in text and not has_controls:
        return
    for encoding, pattern in _UNMARKED_UTF_16.items():
        if pattern.match(data):
            cause = "it looks like UTF-16 without a byte-order mark"
            raise DataError(source, f"{cause}; add {option('encoding', encoding)}")
    zero_line = text.count("\n", 0, text.find("\0")) + 1
    if is_unicode and zero_line > 1:
        # The file starts as text.
        raise DataError(
            source, "it holds a zero byte; remove it, or fetch the file again", zero_line
        )
    raise DataError(source, BINARY_FILE)


def _windows_1252_note(text: str, source: str) -> list[str]:
    """A warning about the guess. Nearly any bytes are valid Windows-1252, so it may be wrong."""
    if foreign := re.search(_NOT_WESTERN, text):
        word = _word_at(text, foreign.start())
        remedy = f"add {option('encoding', _WINDOWS_1252)} if {word} is right"
        raise DataError(source, f"it is not UTF-8; {remedy}, or else {_OTHER_ENCODINGS}")
    accent = _NON_ASCII.search(text)
    if accent is None:
        return []
    doubt = f"it is read as Windows-1252; if {_word_at(text, accent.start())} is wrong"
    return [f"{doubt}, add {option('encoding', 'utf-8')} or else {_OTHER_ENCODINGS}"]


def _decode_as_named(data: bytes, named: str, source: str) -> tuple[str, str]:
    try:
        return data.decode(named), codecs.lookup(named).name
    except (LookupError, ValueError) as error:
        raise DataError(source, f"{error}; correct {option('encoding')}") from None


def _is_same_encoding(name: str, other: str) -> bool:
    try:
        return codecs.lookup(name).name == codecs.lookup(other).name
    except (LookupError, ValueError):
        return False


def text_of(data: bytes, source: str, named: str | None, trained: str | None) -> Text:
    """The file's text. `named` is --encoding, and `trained` the training file's encoding."""
    refuse_other_documents(data, source)
    if named and trained and _is_same_encoding(named, trained):
        # An --encoding that describes the training file must not garble a test file in UTF-8.
        named = None
    if named is None:
        text, encoding = _decode(data, trained or _WINDOWS_1252)
    else:
        text, encoding = _decode_as_named(data, named, source)

    is_unicode = encoding.startswith(("ascii", "utf"))
    _refuse_binary(data, text, is_unicode, source)
    text = plain_text(text)
    if is_unicode:
        return Text(text, None, [])
    if named is not None or encoding == trained:
        return Text(text, encoding, [])
    if encoding == _WINDOWS_1252:
        return Text(text, encoding, _windows_1252_note(text, source))
    cause = f"it is neither UTF-8 nor {trained or 'Windows-1252'}"
    raise DataError(source, f"{cause}; save it as UTF-8, or add {_OTHER_ENCODINGS}")
