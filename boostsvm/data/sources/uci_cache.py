"""Fetching a set of the UCI Machine Learning Repository, once, into the user's cache."""

import json
import re
from pathlib import Path
from typing import Any, NamedTuple

from boostsvm.data.sources.names import UCI_PREFIX
from boostsvm.errors import DataError, missing_extra, quoted
from boostsvm.support.files import atomic, make_folder

# A download is given up after this many seconds of silence.
TIMEOUT_SECONDS = 30
# How UCI says that a set does not exist, or has no file that programs can fetch.
_UNKNOWN_SET = re.compile(r"not found|no such|not exist|not available for import", re.IGNORECASE)
# UCI's answer is cut to this many characters in a message.
_MAX_ANSWER = 200


class Variable(NamedTuple):
    """A column as UCI lists it. Its role is Feature, Target, ID or Other."""

    name: str
    role: str
    type: str


class Entry(NamedTuple):
    """A set in the cache: its CSV file, and what UCI says of it."""

    path: str
    citation: str
    variables: list[Variable]


def _citation(about: Any) -> str:
    authors = ", ".join(about.get("creators") or [])
    year = about.get("year_of_dataset_creation")
    doi = about.get("dataset_doi")
    credit = f"{authors} ({year})".strip() if year else authors
    link = f"https://doi.org/{doi}" if doi else None
    parts = [credit, about.get("name"), "UCI Machine Learning Repository", link]
    text = ". ".join(filter(None, parts))
    return "".join(filter(str.isprintable, text))


def _failure(error: Exception) -> str:
    """Why a download failed, and what to do. Only UCI's own word blames the ID."""
    from http import HTTPStatus
    from http.client import HTTPException
    from urllib.error import HTTPError, URLError

    # ucimlrepo replaces each network error by one of its own, which may say "not found".
    cause = error.__context__ if isinstance(error.__context__, URLError) else error
    if isinstance(cause, HTTPError):
        answer = f"HTTP {cause.code}"
        # The other failing address is that of the data file, whose set does exist.
        is_unknown = cause.code == HTTPStatus.NOT_FOUND and isinstance(error, ConnectionError)
    elif isinstance(cause, OSError | HTTPException):
        reason = cause.reason if isinstance(cause, URLError) else cause
        return f"cannot reach UCI ({reason}); check the connection and try again"
    else:
        answer = repr(str(error).partition(". Please")[0][:_MAX_ANSWER])
        is_unknown = _UNKNOWN_SET.search(answer) is not None
    if is_unknown:
        return f"UCI does not serve it ({answer}); check the ID"
    return f"UCI's server failed ({answer}); try again later"


def _download(number: int, source: str, rows: Path, facts: Path) -> None:
    import socket
    from http.client import HTTPException

    try:
        from ucimlrepo.fetch import DatasetNotFoundError, fetch_ucirepo
    except ImportError:
        raise missing_extra(source, "uci") from None
    # ucimlrepo takes no timeout of its own.
    usual_timeout = socket.getdefaulttimeout()
    socket.setdefaulttimeout(TIMEOUT_SECONDS)
    by_hand = "or download the file from archive.ics.uci.edu"
    try:
        found = fetch_ucirepo(id=number)
        variables = found.variables[list(Variable._fields)].astype(str).to_numpy().tolist()
        about = {"citation": _citation(found.metadata), "variables": variables}
        # pandas makes fractions of whole numbers that have gaps.
        text = found.data.original.convert_dtypes().to_csv(index=False)
    except (DatasetNotFoundError, OSError, HTTPException) as error:
        raise DataError(source, f"{_failure(error)}, {by_hand}") from None
    except (LookupError, TypeError, ValueError) as error:
        cause = f"UCI's answer cannot be read ({quoted(error)})"
        raise DataError(source, f"{cause}; try again, {by_hand}") from None
    finally:
        socket.setdefaulttimeout(usual_timeout)
    make_folder(rows.parent)
    for path, content in ((rows, text), (facts, json.dumps(about, indent=1))):
        with atomic(path) as file:
            file.write(content.encode())


def fetched(source: str) -> Entry:
    """The cache's entry for a source such as uci:53, downloaded first if need be."""
    number = source.removeprefix(UCI_PREFIX)
    if not re.fullmatch("[1-9][0-9]{0,8}", number):
        raise DataError(source, "give the number in the set's address, as in uci:53")
    try:
        from platformdirs import user_cache_path
    except ImportError:
        raise missing_extra(source, "uci") from None
    rows = user_cache_path("boostsvm") / f"uci-{number}.csv"
    facts = rows.with_suffix(".json")
    if not (rows.is_file() and facts.is_file()):
        _download(int(number), source, rows, facts)
    try:
        about = json.loads(facts.read_bytes())
        variables = [Variable(*map(str, one)) for one in about["variables"]]
        return Entry(str(rows), str(about["citation"]), variables)
    except (OSError, LookupError, TypeError, ValueError):
        raise DataError(source, f"{facts} is damaged; delete it to fetch the set again") from None
