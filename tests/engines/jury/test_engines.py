from tests.support.models import LOUNGE_LAMP


def test_a_cascade_sends_only_the_doubtful_and_a_score_filter_resumes_on_the_same_samples(cli, path, server):
    text = "a lamp with a crooked shade, a long frayed cord and a bulb that flickers and hums as if it might fail"
    cli("decide", path, LOUNGE_LAMP, "edit", "--text", text)
    cli("decide", path, "room1/2/0", "edit", "--text", "a brown desk")
    cli("judge", path)
    cli("judge", path, *server.options, "--cascade")
    assert [key for key, row in cli.rows(path).items() if row["engine"] == "scripted"] == [LOUNGE_LAMP]
    for _ in range(2):
        cli("judge", path, *server.options, "--max-score", 3, "--sample", 2, "--seed", 1)
    cli("choose", path, "scripted")
    assert sum(row["engine"] == "scripted" for row in cli.rows(path).values()) == 3
