from tests.support.models import DEMO_LAMP, LOUNGE_LAMP, asked, newest_verdict
from tests.support.server import agreeable, completion, fault, pictures, role, texts


def test_conflicting_views_are_regrouped_and_one_good_view_proves_existence(cli, demo, server):
    def script(request):
        if role(request) != "distinguishability":
            return agreeable(request)
        return completion(
            {"views": [{"view": 1, "score": 9}, {"view": 2, "score": 1}], "rationale": "mixed", "score": 5}
        )

    server.script = script
    cli("judge", demo, *server.options, "--key", DEMO_LAMP)
    first, second = (set(pictures(request)) for request in asked(server, "distinguishability"))
    assert first & second
    assert second - first
    found = newest_verdict(cli, demo, DEMO_LAMP)
    assert found["opinions"][2]["score"] == 9
    assert "distinguishability again" in found["steps"][-1]["inputs"]


def test_a_failed_juror_is_no_opinion_and_is_heard_by_the_next_run(cli, path, server):
    server.script = lambda request: fault(500, "oops") if role(request) == "logic" else agreeable(request)
    cli("judge", path, *server.options, "--key", LOUNGE_LAMP)
    assert '"Logical": null' in texts(asked(server, "district")[0])
    assert "oops" in newest_verdict(cli, path, LOUNGE_LAMP)["opinions"][0]["failure"]
    server.script = agreeable
    cli("judge", path, *server.options, "--key", LOUNGE_LAMP)
    assert newest_verdict(cli, path, LOUNGE_LAMP)["opinions"][0]["score"] == 9
