import json
import re
import shutil

from tests.support.server import agreeable, completion, fault, pictures, role, texts

LAMP = "scene9000_00/3/2"


def asked(server, juror):
    return [request for request in server.requests if role(request) == juror]


def verdict(cli, project, key=LAMP):
    return cli.json("show", project, key)["verdicts"][0]


def letter_at(request, x):
    return re.search(rf'"([A-Z])": labelled "lamp", centre \[{x}', texts(request))[1]


def test_five_calls_show_all_candidates_alike_and_reach_the_judge_in_the_slides_shape(cli, demo, server):
    cli("judge", demo, *server.options, "--key", LAMP)
    assert len(server.requests) == 5 and not pictures(asked(server, "logic")[0])
    (uniqueness,), (judge,) = asked(server, "ambiguity"), asked(server, "district")
    assert 3 <= len(pictures(uniqueness)) <= 6 and all(
        url.startswith("data:image/jpeg") for url in pictures(uniqueness)
    )
    assert "target" not in texts(uniqueness) and "is content" not in texts(uniqueness)
    message = json.JSONDecoder().raw_decode(texts(judge), texts(judge).index('{\n "JUDGE'))[0]
    assert list(message["JUDGE MESSAGES"]) == ["Distinguishability", "Ambiguity", "Logical", "Consistency"]
    assert list(message["RATIONALE MESSAGES"]) == ["Existence", "Uniqueness", "Logic", "Consistency"]
    assert [step["name"] for step in verdict(cli, demo)["steps"]][4:] == ["self-consistency", "district judge"]
    assert b"base64" not in demo.read_bytes()


def test_the_ambiguity_juror_is_asked_the_same_whichever_lamp_is_the_target(cli, demo, server):
    other = shutil.copy(demo, demo.with_name("other.reviewer"))
    cli("decide", other, LAMP, "edit", "--target", 4)
    for project in (demo, other):  # the second has no cache either, so the pictures are drawn again
        cli("judge", project, *server.options, "--key", LAMP)
    first, second = asked(server, "ambiguity")
    assert first == second


def test_conflicting_views_are_regrouped_and_one_good_view_proves_existence(cli, demo, server):
    def script(request):
        if role(request) != "distinguishability":
            return agreeable(request)
        return completion(
            {"views": [{"view": 1, "score": 9}, {"view": 2, "score": 1}], "rationale": "mixed", "score": 5}
        )

    server.script = script
    cli("judge", demo, *server.options, "--key", LAMP)
    first, second = (set(pictures(request)) for request in asked(server, "distinguishability"))
    assert first & second and second - first
    found = verdict(cli, demo)
    assert found["opinions"][2]["score"] == 9 and "distinguishability again" in found["steps"][-1]["inputs"]


def test_one_confirmed_rival_refutes_uniqueness(cli, demo, server):
    def script(request):
        if role(request) != "ambiguity":
            return agreeable(request)
        views = [{"view": 1, "fits": [letter_at(request, "1.4")], "score": 8}, {"view": 2, "score": 9}]
        return completion({"views": views, "rationale": "one fits", "fits": [letter_at(request, "-1.4")], "score": 9})

    server.script = script
    cli("judge", demo, *server.options, "--key", LAMP)
    found = verdict(cli, demo)
    assert len(asked(server, "ambiguity")) == 2 and found["rivals"] == [4] and found["opinions"][3]["score"] == 2


def test_a_score_against_its_own_reasoning_is_noticed_and_repeats_take_the_median(cli, path, server):
    def script(request):
        if role(request) == "consistency":
            return completion({"rationale": "r", "score": 7 + request.get("seed", 0)})
        if role(request) == "logic" and "set aside" not in texts(request):
            return completion({"rationale": "a paradox", "finding": "no", "score": 10})
        return agreeable(request)

    server.script = script
    cli("judge", path, *server.options, "--key", "room0/2/0", "--repeats", 3)
    found = verdict(cli, path, "room0/2/0")
    assert "contradicts its own reasoning" in found["steps"][4]["summary"]
    assert [opinion["score"] for opinion in found["opinions"][:2]] == [9, 8]
    assert "saw no picture" in found["evidence"] and '"couch"' in texts(asked(server, "ambiguity")[0])


def test_a_failed_juror_is_no_opinion_and_is_heard_by_the_next_run(cli, path, server):
    server.script = lambda request: fault(500, "oops") if role(request) == "logic" else agreeable(request)
    cli("judge", path, *server.options, "--key", "room0/2/0")
    assert '"Logical": null' in texts(asked(server, "district")[0])
    assert "oops" in verdict(cli, path, "room0/2/0")["opinions"][0]["failure"]
    server.script = agreeable
    cli("judge", path, *server.options, "--key", "room0/2/0")
    assert verdict(cli, path, "room0/2/0")["opinions"][0]["score"] == 9


def test_a_cascade_sends_only_the_doubtful_and_a_score_filter_resumes_on_the_same_samples(cli, path, server):
    cli("decide", path, "room0/2/0", "edit", "--text", "a lamp with a crooked shade")
    cli("judge", path)
    cli("judge", path, *server.options, "--cascade")
    assert [key for key, row in cli.rows(path).items() if row["engine"] == "scripted"] == ["room0/2/0"]
    for _ in range(2):
        cli("judge", path, *server.options, "--max-score", 3, "--sample", 2, "--seed", 1)
    assert sum(row["engine"] == "scripted" for row in cli.rows(path).values()) == 3


def test_own_prompts_make_another_run_and_a_description_is_never_a_template(cli, path, server, tmp_path):
    (tmp_path / "logic.jinja").write_text("You are the logic juror. Mine: {{ description }}")
    cli("decide", path, "room0/2/0", "edit", "--text", "a lamp {{ 6 * 7 }}")
    for more in ([], ["--prompts", tmp_path]):
        cli("judge", path, *server.options, "--key", "room0/2/0", *more)
    assert texts(asked(server, "logic")[-1]).endswith("Mine: a lamp {{ 6 * 7 }}")
    assert len(cli.json("show", path, "room0/2/0")["verdicts"]) == 2


def test_a_drafted_rewrite_is_offered_only_once_the_engine_confirms_it(cli, path, server):
    server.first(
        completion({"description": "the lamp closest to the door"}),
        completion({"description": "the lamp closest to the window"}),
    )
    assert "cannot confirm" in cli.refusal("show", path, "room0/2/0", *server.options)
    found = cli.json("show", path, "room0/2/0", *server.options)
    assert found["repairs"][-1]["text"] == "the lamp closest to the window" and found["status"] == "pending"
