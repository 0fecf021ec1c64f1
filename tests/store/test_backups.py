import threading

from reviewer.curation.decisions.deciding import decide
from reviewer.store.project import Project


def test_a_backup_taken_during_writes_restores_over_a_damaged_project(cli, path, project, tmp_path):
    writer = threading.Thread(
        target=lambda: [decide(project, ["room0/2/0", "room1/2/0"], "discard", "ada") for _ in range(40)]
    )
    decide(project, ["room0/4/0"], "discard", "ada")
    writer.start()
    cli("backup", path, tmp_path / "kept.backup")
    writer.join()
    with Project(tmp_path / "kept.backup") as backup:
        assert len(backup.decisions.of("room0/2/0")) == len(backup.decisions.of("room1/2/0"))
    for _ in ("over a sound project", "over a damaged one"):
        cli("restore", path, tmp_path / "kept.backup")
        assert cli.rows(path) == cli.rows(tmp_path / "kept.backup")
        path.write_bytes(b"ruined" * 100)
    assert len(list(tmp_path.glob("*.replaced"))) == 2
