"""Finished folds in SQLite, so that a study survives a crash and grows without repeating work."""

import json
import sqlite3
import zlib
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from boostsvm.errors import BoostSVMError, DataError, option
from boostsvm.study.migration import from_version_1
from boostsvm.study.results import Manifest
from boostsvm.support.records import DAMAGE, Record, decoded, require

# The store's name in a study's folder.
FILE_NAME = "study.sqlite"
# Version 2 gave each record a checksum, and each fold its curves by metric.
STORE_VERSION = 2
# The manifest's key. Every other key is a hexadecimal hash, so none can equal it.
MANIFEST = "manifest"
# SQLite keeps this number in the file's header, where it marks the file as a study.
_APPLICATION_ID = int.from_bytes(b"BSVM")
# A run waits this long for another that is writing to the same store.
_LOCK_SECONDS = 60


def _checksum(key: str, text: str) -> int:
    return zlib.crc32((key + text).encode())


class Store:
    """Typed records by key. A damaged one counts as missing, and so is computed again."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def get(self, key: str, kind: type[Record]) -> Record | None:
        query = "SELECT value, checksum FROM records WHERE key = ?"
        with suppress(*DAMAGE):
            for text, checksum in self._connection.execute(query, [key]).fetchall():
                require(checksum == _checksum(key, text))
                return decoded(kind, json.loads(text))
        return None

    def put(self, records: Mapping[str, Any]) -> None:
        with self._connection:
            _insert(self._connection, records)


def _insert(connection: sqlite3.Connection, records: Mapping[str, Any]) -> None:
    texts = {key: json.dumps(record, default=vars) for key, record in records.items()}
    rows = [(key, text, _checksum(key, text)) for key, text in texts.items()]
    connection.executemany("INSERT OR REPLACE INTO records VALUES (?, ?, ?)", rows)


def _prepare(connection: sqlite3.Connection, path: str) -> None:
    """Make the table if the store is new, and bring the store up to the current version."""
    with connection:
        # Taking the write lock first keeps two runs from both making or migrating the table.
        connection.execute("BEGIN IMMEDIATE")
        if connection.execute("SELECT 1 FROM sqlite_master").fetchone() is None:
            # A new store starts as an empty one of version 1, and is upgraded below like any other.
            connection.execute("CREATE TABLE records (key TEXT PRIMARY KEY, value TEXT NOT NULL)")
            connection.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
            connection.execute("PRAGMA user_version = 1")
        if connection.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
            raise DataError(path, "it is not a boostsvm study; choose another folder")
        version = connection.execute("PRAGMA user_version").fetchone()[0]
        if version > STORE_VERSION:
            raise DataError(path, f"its format, version {version}, is too new; upgrade boostsvm")
        if version == 1:
            rows = connection.execute("SELECT key, value FROM records").fetchall()
            connection.execute("ALTER TABLE records ADD COLUMN checksum INTEGER")
            _insert(connection, from_version_1({key: json.loads(text) for key, text in rows}))
            connection.execute(f"PRAGMA user_version = {STORE_VERSION}")


def _connected(path: str) -> closing[sqlite3.Connection]:
    return closing(sqlite3.connect(path, timeout=_LOCK_SECONDS))


@contextmanager
def open_store(folder: Path | None, writing: bool = True) -> Iterator[Store]:
    """The store in `folder`, or without a folder an empty one in memory.

    A store that is only read is copied into memory, so that upgrading it leaves the file alone.
    """
    path = ":memory:" if folder is None else str(folder / FILE_NAME)
    if not writing and not Path(path).is_file():
        raise DataError(str(folder), f"it holds no study; make one with compare {option('out')}")
    try:
        with _connected(path if writing else ":memory:") as connection:
            # Damaged text then fails its checksum, where it would otherwise stop the query.
            connection.text_factory = lambda text: text.decode(errors="replace")
            if not writing:
                with _connected(path) as file:
                    file.backup(connection)
            try:
                _prepare(connection, path)
            except BoostSVMError:
                # This is a ValueError too, but already has its message.
                raise
            except DAMAGE:
                raise sqlite3.DatabaseError("it is damaged") from None
            yield Store(connection)
    except sqlite3.Error as error:
        raise DataError(path, f"cannot use it ({error}); choose another folder") from None


def stored_manifest(store: Store, folder: Path) -> Manifest:
    manifest = store.get(MANIFEST, Manifest)
    if manifest is None:
        cause = "its study never started or is damaged; run the same compare command again"
        raise DataError(str(folder), cause)
    return manifest
