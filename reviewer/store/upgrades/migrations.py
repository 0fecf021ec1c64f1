"""The project format. Its version is the number of migrations; a released one is never edited."""

from dataclasses import replace

from sqlite_utils import Database, Migrations

from reviewer.core.scenes.frame_check import frame_faults
from reviewer.core.scenes.scene import Scene
from reviewer.store import codec
from reviewer.store.tables.opinions import NO_OPINION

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
    # The rest is derived, and is updated in the transaction that changes its inputs.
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


def _make_append_only(db: Database, table: str) -> None:
    for change in ("UPDATE", "DELETE"):
        db.execute(
            f"CREATE TRIGGER {table}_no_{change.lower()} BEFORE {change} ON {table} "
            f"BEGIN SELECT RAISE(ABORT, '{table} are append-only'); END"
        )


@migrations()
def m001_first_format(db: Database) -> None:
    for statement in _TABLES:
        db.execute(statement)
    for table in ("samples", "records", "decisions", "audits"):
        _make_append_only(db, table)


def _add_basis(db: Database, name: str, own_columns: dict[str, type]) -> None:
    """Recreate a results table with the basis columns. They precede `body`, so SQLite can read them without it."""
    keys = {"sample_id": int, "run_id": str, "version": str}
    basis = {"objects": str, "pictures": str, "finder": str, "twins": str}
    db.rename_table(name, "old_results")
    table = db.table(name).create(
        {**keys, "failed": int, **basis, **own_columns, "body": str},
        foreign_keys=[("sample_id", "samples", "id"), ("run_id", "runs", "id")],
        not_null=[*keys, "failed", "body"],
    )
    kept = ", ".join([*keys, "failed", *own_columns, "body"])
    # Format 1 did not record what a result was made from, so it is taken to be what the project has now.
    db.execute(
        f"""INSERT INTO {name} ({kept}, objects, pictures, finder)
            SELECT {kept},
                   CASE WHEN json_extract(settings, '$.imported') IS NULL THEN objects END,
                   CASE WHEN json_extract(settings, '$.prompts') IS NOT NULL THEN pictures END,
                   CASE WHEN json_extract(settings, '$.finder') != 'objects' THEN '' END
            FROM old_results
            JOIN (SELECT id AS run_id, settings FROM runs) USING (run_id)
            JOIN (SELECT id AS sample_id, scene_id FROM samples) USING (sample_id)
            LEFT JOIN scene_inputs USING (scene_id)"""
    )
    db.table("old_results").drop()
    table.create_index(keys, unique=True)


def _add_senders_of_calls(db: Database) -> None:
    calls = db.table("calls")
    calls.add_column("owner", str)
    calls.add_column("batch", str)
    # Format 1 wrote counts of 0 for a call that brought none, and was charged all that had been set aside for it.
    db.execute(
        """UPDATE calls SET input_tokens = NULL, output_tokens = NULL
           WHERE input_tokens = 0 AND output_tokens = 0 AND (cost > 0 OR reply IS NOT NULL)"""
    )
    db.execute("CREATE INDEX uncounted_calls ON calls (run_id) WHERE input_tokens IS NULL")


@migrations()
def m002_results_know_their_basis(db: Database) -> None:
    # The inputs as they are now. A result whose own fingerprint differs is stale.
    scene_inputs = db.table("scene_inputs").create({"scene_id": str, "objects": str, "pictures": str}, pk="scene_id")
    scenes = (codec.load(Scene, row["body"]) for row in db.table("scenes").rows)
    scene_inputs.insert_all(
        {"scene_id": scene.id, "objects": scene.objects_fingerprint, "pictures": scene.pictures_fingerprint}
        for scene in scenes
    )
    db.table("finder_inputs").create({"run_id": str, "scene_id": str, "finder": str}, pk=("run_id", "scene_id"))
    db.table("runs").add_column("outdated", int, not_null_default=0)

    _add_basis(db, "verdicts", {"score": float, "cause": str})
    _add_basis(db, "traces", {"object_id": int, "box": str, "agrees": int})
    db.execute(
        """INSERT INTO finder_inputs (run_id, scene_id, finder)
           SELECT DISTINCT run_id, scene_id, finder FROM traces JOIN samples ON id = sample_id
           WHERE finder IS NOT NULL"""
    )

    # In a bundle: the samples of its scenes that were left out, as far as twins need them.
    left_out = db.table("left_out").create({"key": str, "scene_id": str, "wording": str, "targets": str}, pk="key")
    left_out.create_index(["scene_id", "wording"])

    db.table("answers").create({"id": str, "body": str}, pk="id", not_null=["body"])

    _add_senders_of_calls(db)

    columns = {"id": str, "scene_id": str, "time": str, "body": str}
    db.table("corrections").create(columns, pk="id", not_null=list(columns)).create_index(["scene_id"])
    _make_append_only(db, "corrections")

    db.table("blind_misses").create({"sample_id": int}, pk="sample_id")  # derived: samples with a standing miss

    db.table("stimuli").create({"sample_id": int, "candidates": str, "listener": str}, pk="sample_id")

    states = db.table("states")
    db.execute("ALTER TABLE states RENAME COLUMN stale TO score_stale")
    for column in ("wording", "targets", "twins"):
        states.add_column(column, str, not_null_default="")
    states.add_column("pick_stale", str)
    states.transform(types={"score_stale": str})


def _add_rank_and_corrections(db: Database, name: str, own_columns: dict[str, type]) -> None:
    """Recreate a results table with `rank` and `corrections`. The `measured_` columns are left for the caller."""
    keys = {"sample_id": int, "run_id": str, "version": str}
    basis = {"objects": str, "corrections": str, "pictures": str, "finder": str, "twins": str}
    db.rename_table(name, "old_results")
    table = db.table(name).create(
        {**keys, "failed": int, "rank": float, **basis, **own_columns, "body": str},
        foreign_keys=[("sample_id", "samples", "id"), ("run_id", "runs", "id")],
        not_null=[*keys, "failed", "rank", "body"],
    )
    kept = ", ".join(column for column in db.table("old_results").columns_dict if column != "objects")
    # Format 2 had one fingerprint for a scene's objects with their corrections, and did not mark trials.
    db.execute(
        f"""WITH sizes AS (SELECT run_id, count(*) AS size FROM old_results GROUP BY 1)
            INSERT INTO {name} ({kept}, rank, objects, corrections)
            SELECT {kept},
                   CASE WHEN json_extract(settings, '$.imported') IS NOT NULL
                             AND size < (SELECT count(*) FROM samples) THEN -used ELSE used END,
                   CASE WHEN objects = corrected THEN imported ELSE objects END,
                   CASE WHEN objects = imported AND json_extract(settings, '$.prompts') IS NOT NULL THEN ''
                        ELSE objects END
            FROM old_results JOIN sizes USING (run_id)
            JOIN (SELECT id AS run_id, settings, used FROM runs) USING (run_id)
            JOIN (SELECT id AS sample_id, scene_id FROM samples) USING (sample_id)
            LEFT JOIN (SELECT scene_id, objects AS imported, corrections AS corrected FROM scene_inputs)
                USING (scene_id)"""
    )
    db.table("old_results").drop()
    table.create_index(keys, unique=True)


def _withdraw_results(db: Database, scene_id: str) -> None:
    """Make the results that read a scene's objects stale. Those of the built-in engines become no opinion."""
    in_scene = "objects IS NOT NULL AND sample_id IN (SELECT sample_id FROM states WHERE scene_id = ?)"
    built_in = "run_id IN (SELECT id FROM runs WHERE json_extract(settings, '$.version') IS NOT NULL)"
    for table in ("verdicts", "traces"):
        db.execute(f"UPDATE {table} SET corrections = 'outdated' WHERE {in_scene}", [scene_id])
        db.execute(f"UPDATE {table} SET failed = {NO_OPINION} WHERE {in_scene} AND {built_in}", [scene_id])


def _mark_doubtful_scenes(db: Database) -> None:
    """Mark the boxes that were read from `instance_id_to_loc`, and withdraw results in scenes of another frame."""
    for (body,) in db.execute("SELECT body FROM scenes").fetchall():
        scene = codec.load(Scene, body)
        if scene.origin == "scan data":
            # Objects that were measured from points have a mean colour, and listed ones have none.
            objects = tuple(replace(item, is_approximate=item.rgb is None) for item in scene.objects)
            db.table("scenes").update(scene.id, {"body": codec.dump(replace(scene, objects=objects))})
        if frame_faults(scene):
            _withdraw_results(db, scene.id)


@migrations()
def m003_results_keep_their_place(db: Database) -> None:
    db.table("scene_inputs").add_column("corrections", str)
    db.table("scene_inputs").add_column("changed", str)  # when any of the inputs last changed
    db.execute(
        """UPDATE scene_inputs SET corrections = objects,
           changed = (SELECT max(time) FROM corrections WHERE scene_id = scene_inputs.scene_id)"""
    )
    for (body,) in db.execute("SELECT body FROM scenes WHERE id IN (SELECT scene_id FROM corrections)").fetchall():
        scene = codec.load(Scene, body)
        db.execute("UPDATE scene_inputs SET objects = ? WHERE scene_id = ?", [scene.objects_fingerprint, scene.id])

    _add_rank_and_corrections(db, "verdicts", {"score": float, "cause": str, "measured_score": float})
    db.execute("UPDATE verdicts SET measured_score = score")
    picks = {"object_id": int, "box": str, "agrees": int, "measured_box": str, "measured_agrees": int}
    _add_rank_and_corrections(db, "traces", picks)
    db.execute("UPDATE traces SET measured_box = box, measured_agrees = agrees")
    _mark_doubtful_scenes(db)

    # Derived: a fingerprint of the corrections that bear on a version of a sample, where any do.
    db.table("bearings").create({"sample_id": int, "version": str, "corrections": str}, pk=("sample_id", "version"))

    # In a bundle: the source rows of its scenes that were left out, whose writers the geometry jury hears.
    of_a_row = {"key": str, "scene_id": str, "targets": str, "description": str}
    db.table("other_writers").create(of_a_row, pk="key").create_index(["scene_id"])

    # The rows whose target a curator has had on screen, and so cannot answer blind.
    db.table("sightings").create({"curator": str, "key": str}, pk=("curator", "key"))

    # A row that is the same as a sample from another file. The sample's own row is in `records`.
    columns = {"source_id": int, "position": int, "sample_id": int, "text": str}
    copies = db.table("copies").create(columns, pk=("source_id", "position"), not_null=list(columns))
    copies.create_index(["sample_id"])
    _make_append_only(db, "copies")
