import openpyxl
import pandas as pd


def test_what_looks_like_a_formula_stays_text(cli, path, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["scene", "object", "description"])
    book.active.append(["room0", 2, "a lamp"])
    book.save(tmp_path / "own.xlsx")
    cli("import", path, tmp_path / "own.xlsx")
    cli("decide", path, "own/room0/2/0", "edit", "--text", "=SUM(A1)")
    cli("judge", path)
    cli("export", path, tmp_path / "out", "--tables")
    cell = openpyxl.load_workbook(tmp_path / "out/own.xlsx").active["C2"]
    assert (cell.value, cell.data_type) == ("=SUM(A1)", "s")
    assert pd.read_csv(tmp_path / "out/tables/scores.csv")["description"].iloc[-1] == "'=SUM(A1)"
    assert pd.read_json(tmp_path / "out/tables/scores.jsonl", lines=True)["description"].iloc[-1] == "=SUM(A1)"
    cli("apply", tmp_path / "out/changes/patch.json", tmp_path / "again", tmp_path / "own.xlsx")
