def test_the_report_is_one_page_with_everything_escaped(cli, demo, tmp_path):
    hostile = ["--text", "<script>alert(1)</script> lamp", "--reason", "$\\bad{", "--curator", "realname"]
    cli("decide", demo, "scene9000_00/3/2", "edit", *hostile)
    cli("decide", demo, "scene9000_00/0/0", "discard", "--reason", "several_fit")
    assert "with threshold 1" in cli("report", demo, tmp_path / "report.html", "--threshold", 1).stderr
    page = (tmp_path / "report.html").read_text()
    assert "<script" not in page
    assert "&lt;script&gt;" in page
    assert "realname" not in page
    assert page.count("<img") == page.count('src="data:image/') == 4
    assert "http://" not in page
    assert all(title in page for title in ("What was done", "Shift in words", "On the toxic and purified sets", "Runs"))
