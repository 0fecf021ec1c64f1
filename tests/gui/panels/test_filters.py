def test_filters_search_and_threshold_narrow_the_queue(ada):
    filters = ada.page.filters
    flagged = len(ada.review.queue.ids)
    filters.threshold.setValue(1)
    assert 0 < len(ada.wait().review.queue.ids) < flagged
    filters.more.click()
    filters.popup.close()
    ada.choose(filters.choices["causes"], "paradox").choose(filters.choices["labels"], "chair")
    states = list(ada.page.project.states.read(ada.review.queue.ids))
    assert {(state.cause, state.source.label) for state in states} == {("paradox", "chair")}
    assert "empty" in ada.find('zebra" OR *').screen.description.toPlainText()


def test_the_queue_says_how_many_are_toxic_but_not_in_blind_review(ada):
    assert ada.screen.forecast.isVisible()
    assert "in 10 toxic, by the scores alone" in ada.screen.forecast.text()
    assert not ada.choose(ada.page.filters.queue, "Blind review").screen.forecast.isVisible()


def test_nr3ds_listener_is_a_filter_and_a_verdict_that_blind_review_withholds(launch, cli, lounges, tmp_path):
    _, tables = lounges
    rows = ["scan_id,target_id,utterance,correct_guess", "room0,2,a white lamp,False", "room0,4,the couch,True"]
    (tmp_path / "nr3d.csv").write_text("\n".join(rows))
    path = tmp_path / "nr3d.reviewer"
    cli("import", path, tmp_path / "nr3d.csv", "--scans", tables)
    cli("judge", path)
    ada = launch(path)
    filters = ada.page.filters
    assert len(ada.find("room0").review.queue.ids) == 2

    filters.more.click()
    filters.popup.close()
    assert len(ada.choose(filters.choices["listener"], "missed the target").review.queue.ids) == 1
    assert "listener: missed the target" in ada.screen.advice.explanation.toPlainText()

    assert len(ada.choose(filters.queue, "Blind review").review.queue.ids) == 1  # she has seen the other
    assert "listener" not in ada.screen.advice.explanation.toPlainText()
