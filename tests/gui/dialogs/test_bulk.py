def test_a_bulk_decision_shows_its_count_and_takes_one_undo(ada):
    count = len(ada.review.queue.ids)
    dialog = ada.open("bulk")
    assert not dialog.submit_button.isEnabled()  # nothing is preselected
    ada.choose(dialog.action, "Discard")
    assert f"{count} samples" in dialog.submit_button.text()
    ada.submit(dialog)
    assert ada.page.project.states.count_statuses()["discarded"] == count
    assert ada.press("Ctrl+Z").page.project.states.count_statuses() == {"pending": 150}
    dialog = ada.open("bulk")
    ada.choose(dialog.action, "Accept").submit(dialog)
    assert ada.page.project.states.count_statuses()["accepted"] == count
