"""The project format. Its version is the number of migrations; a released one is never edited."""

import sqlite3

from sqlite_utils import Database, Migrations

migrations = Migrations("reviewer")

_TABLES = (
    "CREATE TABLE meta (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    """CREATE TABLE sources (
        id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, sha256 TEXT NOT NULL, body TEXT NOT NULL)""",
    "CREATE TABLE scenes (id TEXT PRIMARY KEY, objects INTEGER NOT NULL, body TEXT NOT NULL)",
    """CREATE TABLE samples (
        id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, source_id INTEGER NOT NULL REFERENCES sources,
        position INTEGER NOT NULL, scene_id TEXT NOT NULL, description TEXT NOT NULL,
        targets TEXT NOT NULL, label TEXT NOT NULL, version TEXT NOT NULL)""",
    "CREATE INDEX samples_by_source ON samples (source_id)",
    "CREATE TABLE records (sample_id INTEGER PRIMARY KEY REFERENCES samples, text TEXT NOT NULL)",
    """CREATE TABLE runs (
        id TEXT PRIMARY KEY, kind TEXT NOT NULL, engine TEXT NOT NULL, settings TEXT NOT NULL,
        used REAL NOT NULL)""",
    """CREATE TABLE verdicts (
        sample_id INTEGER NOT NULL REFERENCES samples, run_id TEXT NOT NULL REFERENCES runs,
        version TEXT NOT NULL, failed INTEGER NOT NULL, score REAL, cause TEXT, body TEXT NOT NULL,
        UNIQUE (sample_id, run_id, version))""",
    """CREATE TABLE traces (
        sample_id INTEGER NOT NULL REFERENCES samples, run_id TEXT NOT NULL REFERENCES runs,
        version TEXT NOT NULL, failed INTEGER NOT NULL, object_id INTEGER, box TEXT,
        agrees INTEGER, body TEXT NOT NULL, UNIQUE (sample_id, run_id, version))""",
    """CREATE TABLE decisions (
        id TEXT NOT NULL UNIQUE, key TEXT NOT NULL REFERENCES samples (key), action TEXT NOT NULL,
        curator TEXT NOT NULL, time TEXT NOT NULL, body TEXT NOT NULL)""",
    "CREATE INDEX decisions_by_key ON decisions (key)",
    """CREATE TABLE drafts (
        key TEXT NOT NULL REFERENCES samples (key), curator TEXT NOT NULL, body TEXT NOT NULL,
        PRIMARY KEY (key, curator))""",
    """CREATE TABLE calls (
        id TEXT NOT NULL UNIQUE, run_id TEXT NOT NULL, key TEXT NOT NULL, step TEXT NOT NULL,
        request_hash TEXT NOT NULL, state TEXT NOT NULL, time TEXT NOT NULL, cost REAL NOT NULL,
        input_tokens INTEGER, output_tokens INTEGER, error TEXT, request TEXT NOT NULL, reply TEXT)""",
    "CREATE INDEX calls_by_request ON calls (request_hash)",
    "CREATE INDEX calls_by_key ON calls (key)",
    "CREATE TABLE audits (id TEXT PRIMARY KEY, body TEXT NOT NULL)",
    # The rest is derived, and is kept up to date in the transaction that changes what it follows from.
    "CREATE TABLE spending (run_id TEXT PRIMARY KEY, cost REAL NOT NULL)",
    """CREATE TRIGGER spend_on_insert AFTER INSERT ON calls BEGIN
        INSERT INTO spending VALUES (new.run_id, new.cost)
        ON CONFLICT (run_id) DO UPDATE SET cost = cost + new.cost; END""",
    """CREATE TRIGGER spend_on_update AFTER UPDATE OF cost ON calls BEGIN
        UPDATE spending SET cost = cost + new.cost - old.cost WHERE run_id = new.run_id; END""",
    """CREATE TABLE states (
        sample_id INTEGER PRIMARY KEY REFERENCES samples, scene_id TEXT NOT NULL, label TEXT NOT NULL,
        version TEXT NOT NULL, status TEXT NOT NULL DEFAULT 'pending', edit TEXT,
        jury_run TEXT, score REAL, cause TEXT, stale INTEGER, spread REAL,
        ground_run TEXT, grounded_id INTEGER, grounded_box TEXT, agrees INTEGER)""",
    "CREATE INDEX states_by_scene ON states (scene_id)",
    "CREATE VIRTUAL TABLE search USING fts5 (text, tokenize = 'porter unicode61')",
)


@migrations()
def m001_first_format(db: Database) -> None:
    for statement in _TABLES:
        db.execute(statement)
    for table in ("samples", "records", "decisions", "audits"):
        for change in ("UPDATE", "DELETE"):
            db.execute(
                f"CREATE TRIGGER {table}_no_{change.lower()} BEFORE {change} ON {table} "
                f"BEGIN SELECT RAISE(ABORT, '{table} are append-only'); END"
            )


def migrate(connection: sqlite3.Connection) -> None:
    migrations.apply(Database(connection, execute_plugins=False))
