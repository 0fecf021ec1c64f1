"""The SQLite connection: safe opening, transactions, and SQLite's errors as messages for the user."""

import json
import os
import sqlite3
import tempfile
import threading
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from reviewer.core.errors import FatalError, os_errors_about
from reviewer.core.sample import wording_of
from reviewer.core.system.files import ONLY_NEW, FileKind, output_file
from reviewer.core.words import digest

if TYPE_CHECKING:
    import sqlite_utils

APPLICATION_ID = 0x52565752  # "RVWR"
WAIT_SECONDS = 30.0

Row: TypeAlias = Mapping[str, str | float | None]  # by column name

_SQLITE_MARK = b"SQLite format 3\0"
_APPLICATION_ID_BYTES = slice(68, 72)  # of the file's header

# WAL mode is not used: many Pythons link an SQLite whose WAL can lose commits.
_PRAGMAS = (
    "foreign_keys = ON",
    "recursive_triggers = ON",
    "synchronous = EXTRA",
    "fullfsync = ON",  # on macOS, a plain fsync leaves the data in the drive's own cache
    "cache_size = -65536",
)

_CAUSES = {
    "SQLITE_BUSY": "another program has it locked. Try again when that has finished",
    "SQLITE_FULL": "the disk is full. Free some space and try again",
    "SQLITE_READONLY": "the file or its folder is read-only. Make both writable, or work on a copy",
    "SQLITE_CANTOPEN": "it cannot be opened for this. Check that its folder exists and is writable",
    "SQLITE_IOERR": "the disk refused to read or write. Check that it has space and is still attached",
    "SQLITE_NOTADB": "this is not a Reviewer project",
    "SQLITE_CORRUPT": "the file is damaged. Bring back a backup with `reviewer restore`",
}


class StoreError(FatalError):
    """The project could not be read or written. Nothing was changed."""


class Locked(StoreError):
    """Another program is writing to the project."""


def owner_of(path: Path) -> Literal["reviewer", "another program", "unknown"]:
    """Return which program owns an SQLite file, going by its header. A file that is not SQLite is "unknown"."""
    with path.open("rb") as file:
        header = file.read(100)
    if not header.startswith(_SQLITE_MARK):
        return "unknown"
    is_ours = header[_APPLICATION_ID_BYTES] == APPLICATION_ID.to_bytes(4, "big")
    return "reviewer" if is_ours else "another program"


def _shard(scene_id: str, count: int) -> int:
    return zlib.crc32(scene_id.encode()) % count + 1


def _connect(file: Path, wait: float) -> sqlite3.Connection:
    connection = sqlite3.connect(file, wait, isolation_level=None, check_same_thread=False)
    try:
        for pragma in _PRAGMAS:
            connection.execute(f"PRAGMA {pragma}")
    except BaseException:
        connection.close()
        raise
    connection.create_function("shard", 2, _shard)
    connection.create_function("lot", 2, digest)
    connection.create_function("wording", 1, wording_of)
    return connection


class Database:
    """One connection, which threads may share."""

    def __init__(
        self, path: Path, *, create: bool = False, read_only: bool = False, wait: float = WAIT_SECONDS
    ) -> None:
        """Open the file. With `read_only`, or if the file is not writable, `updating` works on a private copy."""
        self.path = path.resolve()
        self.file = self.path  # what the connection reads: a private copy, once `updating` has needed one
        self._read_only = read_only
        self._wait = wait
        self._lock = threading.RLock()
        self._scratch: tempfile.TemporaryDirectory[str] | None = None
        self._tables: sqlite_utils.Database | None = None
        if self.path.is_dir():
            raise StoreError(f"{path} is a folder, not a project. The project comes first on the command line.")
        if not create and not self.path.is_file():
            raise StoreError(f"{path}: no such project. Make one with `reviewer import`.")
        with os_errors_about(path), self._guarded():
            if self.path.exists() and 0 < self.path.stat().st_size < len(_SQLITE_MARK):
                raise self.refusal()  # SQLite would take a file of one byte for an empty database
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self.connection = _connect(self.path, wait)

    def refusal(self) -> StoreError:
        return StoreError(f"{self.path}: {_CAUSES['SQLITE_NOTADB']}.")

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        with self._lock:
            try:
                yield
            except sqlite3.DatabaseError as error:
                if "closed database" in str(error):
                    raise StoreError(f"{self.path} has been closed. Open it again.") from error
                extended_name = getattr(error, "sqlite_errorname", "")  # such as SQLITE_IOERR_WRITE
                name = "_".join(extended_name.split("_")[:2])
                if name not in _CAUSES:
                    raise
                kind = Locked if name == "SQLITE_BUSY" else StoreError
                raise kind(f"{self.path}: {_CAUSES[name]}.") from error
            except UnicodeEncodeError as error:
                raise StoreError(f"{error.object[:60]!r} is not valid Unicode. Rename or retype it.") from error

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[None]:
        with self._guarded():
            if self.connection.in_transaction:
                yield
                return
            self.connection.execute(begin)
            try:
                yield
                self.connection.execute("COMMIT")
            finally:
                if self.connection.in_transaction:
                    self.connection.execute("ROLLBACK")

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Open a write transaction. It is IMMEDIATE, since a plain BEGIN that later writes fails instead of waiting."""
        with self._transaction("BEGIN IMMEDIATE"):
            yield

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Open a read transaction, for consistent reads. It blocks writers, so keep it short."""
        with self._transaction("BEGIN"):
            yield

    @property
    def is_writable(self) -> bool:
        if self._read_only or self._scratch:
            return False
        return os.access(self.path, os.W_OK) and os.access(self.path.parent, os.W_OK)

    @contextmanager
    def updating(self) -> Iterator[None]:
        """Open a transaction for an implicit write, such as a migration, which must not make reading fail.

        If the file is read-only, the write goes to a private copy, which is read from then on.
        """
        with self._guarded():
            if not self.is_writable and self._scratch is None:
                self._move_to_private_copy()
            self.connection.execute("PRAGMA query_only = OFF")
            try:
                with self.writing():
                    yield
            finally:
                if self._scratch:  # a decision written there would be lost
                    self.connection.execute("PRAGMA query_only = ON")

    @contextmanager
    def rewriting(self, *tables: str) -> Iterator[None]:
        """Open a transaction in which the rows of some append-only tables may be updated."""
        with self.writing():
            names = json.dumps([f"{table}_no_update" for table in tables])
            sql = "SELECT name, sql FROM main.sqlite_schema WHERE name IN (SELECT value FROM json_each(?))"
            triggers = dict(self.rows(sql, [names]))
            for name in triggers:
                self.execute(f"DROP TRIGGER {name}")
            yield
            for statement in triggers.values():
                self.execute(statement)

    def _move_to_private_copy(self) -> None:
        self._scratch = tempfile.TemporaryDirectory(prefix="reviewer-")
        self.file = Path(self._scratch.name) / "copy"
        copy = _connect(self.file, self._wait)
        self.connection.backup(copy)
        self.connection.close()
        self.connection = copy
        self._tables = None

    def edition(self) -> object:
        """Return a key for caches, which differs after any change to the file, by this connection or another."""
        if self.connection.in_transaction:  # what it has written may yet be rolled back
            return object()
        return self.value("PRAGMA data_version"), self.connection.total_changes

    def rows(self, sql: str, values: Sequence[Any] = ()) -> list[Any]:
        """Fetch all the rows of a query at once, since an open cursor would block every writer."""
        with self._guarded():
            return self.connection.execute(sql, values).fetchall()

    def column(self, sql: str, values: Sequence[Any] = ()) -> list[Any]:
        with self._guarded():
            return [row[0] for row in self.connection.execute(sql, values)]

    def ids(self, sql: str, values: Sequence[Any] = ()) -> list[int]:
        """Fetch a query's `sample_id` column as one JSON array, since fetching by row waits for the GIL at each."""
        found: list[int] = json.loads(self.value(f"SELECT json_group_array(sample_id) FROM ({sql})", values))
        return found

    def value(self, sql: str, values: Sequence[Any] = ()) -> Any:
        return next(iter(self.column(sql, values)), None)

    def execute(self, sql: str, values: Sequence[Any] = ()) -> int:
        with self.writing():
            return self.connection.execute(sql, values).rowcount

    def execute_many(self, sql: str, rows: Iterable[Sequence[Any] | Row]) -> None:
        with self.writing():
            self.connection.executemany(sql, rows)

    @property
    def tables(self) -> "sqlite_utils.Database":
        """The connection as a sqlite-utils database. Use it only within `writing` or `snapshot`."""
        if self._tables is None:
            import sqlite_utils  # imported late: it loads pandas where that is installed, which would slow every start

            self._tables = sqlite_utils.Database(self.connection, execute_plugins=False)
        return self._tables

    def insert(self, table: str, rows: Iterable[Row], *, replace: bool = False, ignore: bool = False) -> None:
        """Insert rows. `replace` and `ignore` say what to do with a row whose key is already in the table."""
        with self.writing():
            self.tables.table(table).insert_all(map(dict, rows), replace=replace, ignore=ignore)

    @contextmanager
    def attached(self, other: "Database") -> Iterator[None]:
        """Make another project's tables readable as `other.<table>`."""
        self.rows("ATTACH ? AS other", [str(other.file)])
        try:
            yield
        finally:
            self.rows("DETACH other")

    def check(self) -> None:
        if self.value("PRAGMA integrity_check(1)") != "ok":
            raise StoreError(f"{self.path}: {_CAUSES['SQLITE_CORRUPT']}.")

    def copy_to(self, path: Path, replaces: FileKind = ONLY_NEW) -> None:
        """Write a consistent copy of what has been committed, even while others write."""
        with (
            output_file(path, replaces) as draft,
            self._guarded(),
            closing(_connect(self.file, self._wait)) as source,  # self.connection may be in a transaction
            closing(sqlite3.connect(draft)) as copy,
        ):
            source.backup(copy)

    def close(self) -> None:
        with self._lock:
            self.connection.close()
            if self._scratch:
                self._scratch.cleanup()


def sqlite_version() -> str:
    return sqlite3.sqlite_version
