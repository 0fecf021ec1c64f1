"""The connection: opening safely, transactions, and SQLite's errors in a curator's words."""

import json
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from reviewer.core.errors import ReviewerError, naming

APPLICATION_ID = 0x52565752  # "RVWR"
FORMAT_VERSION = 1  # the number of migrations
WAIT_SECONDS = 30.0

_CAUSES = {
    "SQLITE_BUSY": "another program has it locked. Try again when that has finished",
    "SQLITE_FULL": "the disk is full. Free some space and try again",
    "SQLITE_READONLY": "the file or its folder is read-only. Make both writable, or work on a copy",
    "SQLITE_CANTOPEN": "it cannot be opened for this. Check that its folder exists and is writable",
    "SQLITE_IOERR": "the disk refused to read or write. Check that it has space and is still attached",
    "SQLITE_NOTADB": "this is not a Reviewer project",
    "SQLITE_CORRUPT": "the file is damaged. Bring back a backup with `reviewer restore`",
}


class StoreError(ReviewerError):
    """The project could not be read or written. Nothing was changed."""


class Database:
    """One connection, which threads may share."""

    def __init__(self, path: Path, *, create: bool = False, wait: float = WAIT_SECONDS) -> None:
        self.path = path.resolve()
        self._lock = threading.RLock()
        if self.path.is_dir():
            raise StoreError(f"{path} is a folder, not a project. The project comes first on the command line.")
        if not create and not self.path.is_file():
            raise StoreError(f"{path}: no such project. Make one with `reviewer import`.")
        with self._guarded():
            if create:
                with naming(path):
                    self.path.parent.mkdir(parents=True, exist_ok=True)
            self.connection = sqlite3.connect(self.path, wait, isolation_level=None, check_same_thread=False)
            try:
                # The rollback journal stays: many Pythons link an SQLite whose WAL can lose commits.
                for pragma in (
                    "foreign_keys = ON",
                    "recursive_triggers = ON",
                    "synchronous = EXTRA",
                    "cache_size = -65536",
                ):
                    self.connection.execute(f"PRAGMA {pragma}")
                self._bring_up_to_date(create=create)
            except BaseException:
                self.connection.close()
                raise

    def _bring_up_to_date(self, *, create: bool) -> None:
        version = self.value("PRAGMA user_version")
        is_new = create and not self.value("SELECT count(*) FROM sqlite_master")
        if not is_new and self.value("PRAGMA application_id") != APPLICATION_ID:
            raise StoreError(f"{self.path}: {_CAUSES['SQLITE_NOTADB']}.")
        if version > FORMAT_VERSION:
            raise StoreError(
                f"{self.path}: this project has format {version}, newer than the format "
                f"{FORMAT_VERSION} that this Reviewer reads. Upgrade Reviewer."
            )
        if version < FORMAT_VERSION:
            if not is_new:
                self.copy_to(self.path.with_name(f"{self.path.name}.format{version}.backup"))
            # Only now: sqlite-utils loads pandas where that is installed, which would slow every start.
            from reviewer.store.migrations import migrate

            with self.writing():
                migrate(self.connection)
                self.execute(f"PRAGMA application_id = {APPLICATION_ID}")
                self.execute(f"PRAGMA user_version = {FORMAT_VERSION}")

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        with self._lock:
            try:
                yield
            except sqlite3.DatabaseError as error:
                name = "_".join(getattr(error, "sqlite_errorname", "").split("_")[:2])
                if name not in _CAUSES:
                    raise
                raise StoreError(f"{self.path}: {_CAUSES[name]}.") from error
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
        """All or nothing. IMMEDIATE, since a plain BEGIN that later writes fails at once instead of waiting."""
        with self._transaction("BEGIN IMMEDIATE"):
            yield

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Reads that agree with each other. Writers wait meanwhile, so keep it short."""
        with self._transaction("BEGIN"):
            yield

    def rows(self, sql: str, values: Sequence[Any] = ()) -> list[Any]:
        """Fetched whole: a cursor left open would keep every writer waiting."""
        with self._guarded():
            return self.connection.execute(sql, values).fetchall()

    def column(self, sql: str, values: Sequence[Any] = ()) -> list[Any]:
        with self._guarded():
            return [row[0] for row in self.connection.execute(sql, values)]

    def ids(self, sql: str, values: Sequence[Any] = ()) -> list[int]:
        """A query's `sample_id`s in one step: row by row, a thread would wait for the interpreter at each."""
        found: list[int] = json.loads(self.value(f"SELECT json_group_array(sample_id) FROM ({sql})", values))
        return found

    def value(self, sql: str, values: Sequence[Any] = ()) -> Any:
        return next(iter(self.column(sql, values)), None)

    def execute(self, sql: str, values: Sequence[Any] = ()) -> int:
        with self.writing():
            return self.connection.execute(sql, values).rowcount

    def execute_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        with self.writing():
            self.connection.executemany(sql, rows)

    @contextmanager
    def attached(self, path: Path) -> Iterator[None]:
        """Make another project's tables readable as `other.<table>`."""
        self.rows("ATTACH ? AS other", [str(path)])
        try:
            yield
        finally:
            self.rows("DETACH other")

    def check(self) -> None:
        if self.value("PRAGMA integrity_check(1)") != "ok":
            raise StoreError(f"{self.path}: {_CAUSES['SQLITE_CORRUPT']}.")

    def copy_to(self, path: Path) -> None:
        """A consistent copy, even while others write; whole or absent."""
        partial = path.with_name(f".{path.name}.partial")
        with naming(path), self._guarded():
            path.parent.mkdir(parents=True, exist_ok=True)
            partial.unlink(missing_ok=True)
            try:
                with closing(sqlite3.connect(partial)) as copy:
                    self.connection.backup(copy)
                partial.replace(path)
            finally:
                partial.unlink(missing_ok=True)

    def close(self) -> None:
        with self._lock:
            self.connection.close()


def sqlite_version() -> str:
    return sqlite3.sqlite_version
