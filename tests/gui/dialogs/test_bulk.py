def test_a_bulk_decision_shows_its_count_and_takes_one_undo(ada):
    count = len(ada.review.queue.ids)
    dialog = ada.open("bulk")
    assert not dialog.submit_button.isEnabled()  # nothing is preselected
    ada.choose(dialog.action, "Discard")
    assert f"{count} samples" in dialog.submit_button.text()
    ada.submit(dialog)
    assert ada.page.project.states.count_statuses()["discarded"] == count
    assert ada.press("Ctrl+Z").page.project.states.count_statuses() == {"pending": 150}


def test_bulk_accept_keeps_edits_and_leaves_an_unfinished_one_open(launch, cli, path):
    ada = launch(path)
    cli("decide", path, "room0/3/0", "edit", "--text", "a mended lamp", "--reason", "typo", "--curator", "ada")
    ada.press("E").type(" unfinished")
    dialog = ada.open("bulk")
    ada.choose(dialog.action, "Accept").submit(dialog)
    assert ada.page.project.states.count_statuses() == {"accepted": 10, "edited": 1, "pending": 1}
    mended = cli.json("show", path, "room0/3/0")
    assert (mended["description"], mended["decisions"][-1]["reason"]) == ("a mended lamp", "typo")
    assert ada.review.shown.sample.description.endswith("unfinished")
