import sqlite3

import pytest

from reviewer.curation.decisions.deciding import decide


@pytest.mark.parametrize("table", ["samples", "records", "decisions"])
def test_originals_and_history_cannot_be_changed(project, table):
    decide(project, ["room0/2/0"], "accept", "ada")
    column = "text" if table == "records" else "key"
    for statement in (
        f"DELETE FROM {table}",
        f"UPDATE {table} SET {column} = {column}",
        f"REPLACE INTO {table} SELECT * FROM {table}",
    ):
        with pytest.raises(sqlite3.IntegrityError, match="append-only"):
            project.db.execute(statement)
