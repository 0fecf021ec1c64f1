from dataclasses import replace

from reviewer.core.results.run import Run, Staleness
from reviewer.core.results.verdict import Fit, TextSpan, Verdict
from reviewer.core.sample import Sample
from reviewer.curation.cases.case import Case
from reviewer.gui.state import highlights
from reviewer.gui.state.colouring import Words, coloured_words, difference
from reviewer.store.tables.runs import Result
from reviewer.store.tables.states import State
from tests.support.library import trace_of
from tests.support.rooms import lounge, verdict_on

SCENE = lounge()
RUN = Run("ground", "geometry")


def sample_of(text, target):
    return Sample("key", SCENE.id, text, (target,))


def result(value, *, stale=False):
    return Result(RUN, value, Staleness.EDIT if stale else None)


def drawing_of(sample, check, *, verdict=None, trace=None, numbers=()):
    state = State(0, sample, jury_run=RUN.id, ground_run=RUN.id)
    case = Case(state, SCENE, verdicts=(verdict,) if verdict else (), traces=(trace,) if trace else ())
    drawing = highlights.with_pick(highlights.sample_drawing(case, sample, check), case)
    return highlights.with_numbers(drawing, SCENE, {object_id: str(n) for n, object_id in enumerate(numbers, 1)})


def labels(drawing):
    return [(shape.role, shape.text) for shape in drawing.shapes]


def test_any_engines_spans_colour_the_words_and_a_later_span_covers_an_earlier():
    spans = (TextSpan(0, 12, "unchecked"), TextSpan(3, 8, "target"), TextSpan(13, 20, "facing", (6,)))
    words = coloured_words(SCENE, sample_of("la lampe, la fenêtre.", 2), Verdict(5, spans=spans))
    assert words == [
        Words("la ", "unchecked"),
        Words("lampe", "target", (2,)),
        Words(", la", "unchecked"),
        Words(" "),
        Words("fenêtre", "landmark", (6,)),
        Words("."),
    ]


def test_words_stay_plain_without_spans_or_an_opinion():
    sample = sample_of("a lamp", 2)
    for check in (None, Verdict(5), Verdict.failed("It broke.")):
        assert coloured_words(SCENE, sample, check) == [Words("a lamp")]


def test_a_comparison_is_framed_and_measured_from_the_rival_too():
    sample = sample_of("la lampe la plus proche de la porte", 2)
    fits = (Fit(2, 0.1, (0.0,), ((5,),)), Fit(3, 0.9, (1.0,), ((5,),)))
    check = Verdict(1, rivals=(3,), clauses=("la plus proche de la porte",), fits=fits)
    plain = drawing_of(sample, check)
    compared = drawing_of(sample, replace(check, comparisons=(0,)))
    assert labels(compared) == [("target", "lamp"), ("rival", "lamp"), ("landmark", "door")]
    assert plain.lines == ()  # only a comparison rests on distances
    assert [line.role for line in compared.lines] == ["landmark", "rival"]
    assert len(compared.subjects) == len(plain.subjects) + 1


def test_the_viewpoint_is_the_nearest_object_of_its_name():
    text = "facing the table, the lamp on the right"
    drawing = drawing_of(sample_of(text, 3), verdict_on(text, 3))
    assert ("landmark", "facing: table") in labels(drawing)


def test_a_numbered_objects_tag_is_its_number_alone():
    sample = sample_of("the couch", 4)
    drawing = drawing_of(sample, None, trace=result(trace_of("the couch", SCENE)), numbers=(7, 4))
    assert labels(drawing) == [("target", "2"), ("peer", "1")]


def test_a_stale_verdict_or_pick_is_not_drawn():
    sample = sample_of("a lamp", 2)
    verdict = Verdict(1, rivals=(3,))
    trace = trace_of("the couch", SCENE)
    fresh = drawing_of(sample, None, verdict=result(verdict), trace=result(trace))
    stale = drawing_of(sample, None, verdict=result(verdict, stale=True), trace=result(trace, stale=True))
    assert [shape.role for shape in fresh.shapes] == ["target", "rival", "pick"]
    assert [shape.role for shape in stale.shapes] == ["target"]


def test_one_clause_is_drawn_with_its_truth_and_only_its_landmark():
    verdict = verdict_on("the lamp on a table, closest to the door", 3)
    drawing = highlights.clause_drawing(SCENE, verdict, verdict.fits[0], 1)
    assert labels(drawing) == [("candidate", "lamp: “closest to the door” 100%"), ("landmark", "door")]


def test_an_edit_is_shown_word_by_word():
    assert difference("the red lamp", "the white lamp") == [
        Words("the "),
        Words("red ", "removed"),
        Words("white ", "added"),
        Words("lamp"),
    ]
