"""grid.py's .out file, and the record beside it that tells which search wrote it."""

import hashlib
import json
import re
from contextlib import suppress
from pathlib import Path

from boostsvm.errors import DataError, option, quoted
from boostsvm.metrics import rate_text
from boostsvm.options.settings import Settings
from boostsvm.support.files import is_stream, write_file
from boostsvm.tuning.grid import GridCell, Rates

# Release 0.1.0 made a search's key from these options.
_FIRST_RELEASE_OPTIONS = (
    "kernel cost gamma degree coef0 tolerance svm_type nu epsilon shrinking class_weight scale "
    "tune_folds tune_rows metric rounds sample_size target_error balance seed"
)
_NUMBER = r"(-?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)"
# A line is like 'log2c=5 log2g=-7 rate=83.3333', and lacks an axis that was not searched.
_LINE = re.compile(rf"(?:log2c={_NUMBER}\s+)?(?:log2g={_NUMBER}\s+)?rate=(?:{_NUMBER}|n/a)")
# Exponents that agree to this many decimals are the same.
_EXPONENT_DECIMALS = 9


def _line(cell: GridCell, rate: float | None) -> str:
    named = [f"{name}={value}" for name, value in cell._asdict().items() if value is not None]
    return " ".join([*named, f"rate={rate_text(rate)}"])


def _record_path(path: Path) -> Path:
    # The .out file itself stays byte for byte what grid.py writes.
    return path.with_name(f".{path.name}.json")


def _rounded(exponent: float | str | None) -> float | None:
    """grid.py adds up its steps, so its 0.30000000000000004 is our 0.3."""
    return None if exponent is None else round(float(exponent), _EXPONENT_DECIMALS)


def first_release_key(fingerprint: str, settings: Settings) -> str:
    """The key that release 0.1.0 recorded for this search."""
    values = {name: getattr(settings, name) for name in _FIRST_RELEASE_OPTIONS.split()}
    values |= {"log2c": None, "log2g": None, "search": "full"}
    return hashlib.sha256(json.dumps([1, fingerprint, values], sort_keys=True).encode()).hexdigest()


def write_rates(path: Path, order: list[GridCell], rates: Rates, search_key: str) -> None:
    lines = [_line(cell, rates[cell]) for cell in order if cell in rates]
    if not is_stream(path):
        write_file(_record_path(path), json.dumps({"search": search_key, "lines": lines}))
    write_file(path, "".join(line + "\n" for line in lines))


def _is_of_another_search(path: Path, lines: list[str], search_keys: tuple[str, ...]) -> bool:
    """Without a record that describes these lines, as with grid.py's own file, nobody can tell."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        record = json.loads(_record_path(path).read_bytes())
        return lines[0] in record["lines"] and record["search"] not in search_keys
    return False


def read_rates(
    path: Path, order: list[GridCell], *search_keys: str
) -> dict[GridCell, float | None]:
    """The file's rates for cells of this grid. Any of the keys identifies the present search."""
    try:
        # What follows the last line end was torn off in mid-write.
        lines = path.read_text("utf-8-sig", errors="replace").split("\n")[:-1]
    except OSError as error:
        cause = f"cannot resume from it: {error.strerror}; check the path, or start afresh"
        raise DataError(str(path), cause) from None
    if _is_of_another_search(path, lines, search_keys):
        cause = f"its rates are for other data or settings; leave out {option('resume')}"
        raise DataError(str(path), cause)
    cells = {(_rounded(cell.log2c), _rounded(cell.log2g)): cell for cell in order}
    rates: dict[GridCell, float | None] = {}
    for number, line in enumerate(lines, 1):
        if not line.strip() or line.startswith("#"):
            continue
        match = _LINE.fullmatch(line.strip())
        if match is None:
            cause = f"{quoted(line)} is not like 'log2c=5 log2g=-7 rate=83.3'; remove the line"
            raise DataError(str(path), cause, number)
        log2c, log2g, rate = match.groups()
        cell = cells.get((_rounded(log2c), _rounded(log2g)))
        if cell is not None:
            rates[cell] = None if rate is None else float(rate)
    return rates
