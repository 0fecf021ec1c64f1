def test_bad_decisions_are_refused(cli, path):
    for arguments, cause in {
        ("nope", "accept"): "No sample has the key",
        ("room0/2/0", "edit"): "needs a new text",
        ("room0/2/0", "edit", "--text", " . "): "would be empty",
        ("room0/2/0", "edit", "--target", 99): "no object #99",
        ("room0/2/0", "edit", "--target", 2): "changes nothing",
        ("room0/2/0", "edit", "--box", 0, 0, 0, 1, 1, 0): "size above 0",
        ("room0/2/0", "accept", "--text", "x"): "goes with edit",
    }.items():
        assert cause in cli.refusal("decide", path, *arguments)
    assert {row["status"] for row in cli.rows(path).values()} == {"pending"}
