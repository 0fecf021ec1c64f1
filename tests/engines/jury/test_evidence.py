import shutil

from tests.support.models import (
    DEMO_LAMP,
    asked,
)
from tests.support.server import pictures, texts


def test_the_ambiguity_juror_is_asked_the_same_whichever_lamp_is_the_target(cli, demo, server):
    other = shutil.copy(demo, demo.with_name("other.reviewer"))
    cli("decide", other, DEMO_LAMP, "edit", "--target", 4)
    for project in (demo, other):  # the second has no cache either, so the pictures are drawn again
        cli("judge", project, *server.options, "--key", DEMO_LAMP)
    first, second = asked(server, "ambiguity")
    assert first == second


def test_the_existence_juror_sees_the_rivals_a_contact_sheet_and_the_plan(cli, demo, server):
    cli("judge", demo, *server.options, "--key", DEMO_LAMP)
    text = texts(asked(server, "distinguishability")[0])
    assert '#4, rival: labelled "lamp"' in text
    assert "a contact sheet" in text
    assert "a plan of the room" in text


def test_a_jury_that_takes_only_text_is_sent_no_picture(cli, demo, server):
    cli("judge", demo, *server.options, "--key", DEMO_LAMP, "--no-pictures")
    assert len(server.requests) == 5
    assert not any(map(pictures, server.requests))
