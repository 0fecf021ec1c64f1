def test_scanrefers_rule_is_used_where_the_label_map_is_found(cli, path, lounges):
    (lounges[1].parent / "scannetv2-labels.combined.tsv").write_text(
        "id\traw_category\tnyu40class\n1\tdesk\ttable\n2\ttable\ttable\n3\tchair\tchair\n"
    )
    cli("import", path, "--scans", lounges[1])
    cli("ground", path)
    result = cli.json("evaluate", path)
    assert result["unique_rule"].startswith("ScanRefer's rule")
    assert result["unique"]["n"] == 2
