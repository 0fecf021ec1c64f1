import pytest

from reviewer.engines.geometry.parse.description import parse
from reviewer.engines.geometry.parse.terms import MAX_WORDS

# Each parse is written as noun[clause, clause], with a clause's landmarks after its name.
PARSES = [
    # Attributes.
    ("the piano", "piano"),
    ("a tall red bookcase", "bookcase[tall, red]"),
    ("this is a curtain hanged from the rail", "curtain[high, mention rail]"),
    ("a two door silver fridge", "fridge[grey]"),
    ("the lamp is on a desk, left of it is the sink", "lamp[on desk, right sink]"),
    ("a black and white stool", "stool[loosely black, loosely white]"),
    ("the light green kettle", "kettle[pale, green]"),
    ("the stool is round", "stool[round]"),
    ("the stool is a black recliner", "stool[black]"),
    ("this is a green stool. it is a green stool", "stool[green]"),
    ("the largest of the stools", "stool[biggest]"),
    # Relations, and whose they are.
    ("the vase on the piano", "vase[on piano]"),
    ("the vase on the piano near the door", "vase[on piano, loosely near door]"),
    ("the vase on the piano that is near the door", "vase[on piano[near door]]"),
    ("the stool near the piano with a vase on it", "stool[near piano[supporting vase]]"),
    ("the stool right next to the piano", "stool[near piano]"),
    ("the stool at and near the piano", "stool[near piano]"),
    ("the stool to the left of the piano", "stool[left piano]"),
    ("the stool at the corner of the piano", "stool[corner_of piano]"),
    ("the stool sitting on the rug", "stool[on rug]"),
    ("the stool facing the piano", "stool[facing piano]"),
    ("the stool next to another one", "stool[near stool]"),
    ("facing the piano, the stool to the left of it", "stool[left piano]"),
    # Several landmarks.
    ("the stool near the piano and the door", "stool[near piano, near door]"),
    ("the stool between the piano and the door", "stool[between piano & door]"),
    ("the stool between the pianos", "stool[between piano & piano]"),
    ("the stool in the middle of two plants", "stool[between plant & plant]"),
    ("the stool between the piano and the other one", "stool[between piano & stool]"),
    # Comparisons.
    ("the closest stool to the piano", "stool[closest piano]"),
    ("the stool is the furthest one from the piano", "stool[farthest piano]"),
    ("the stool closest in distance to the piano", "stool[closest piano]"),
    ("the nearest stool", "stool[closest reader]"),
    ("the stool nearest to you", "stool[closest reader]"),
    # Said from the landmark's side.
    ("the piano with a vase on it", "piano[supporting vase]"),
    ("a piano with a stool to its left", "piano[right stool]"),
    ("a piano with a stool on the left", "piano[right stool]"),
    ("this is a piano. there is a vase on it", "piano[supporting vase]"),
    ("this is a piano. to its right is a stool", "piano[left stool]"),
    ("this is a piano. behind it is a plant", "piano[front plant]"),
    ("this is a stool. there is a stool behind it", "stool[front stool]"),
    # Which noun is the target.
    ("under the window stands a piano", "piano[under window]"),
    ("a vase stands on this piano", "piano[supporting vase]"),
    ("near the door, choose the stool", "stool[near door]"),
    ("against the wall is a piano", "piano[wall]"),
    ("it is by the door. there is a vase on it", "object[near door, supporting vase]"),
    ("this is a piano. the plant is green", "piano[mention plant[green]]"),
    ("facing the stools, the one on the left", "stool[left]"),
    # Places.
    ("the stool on the left", "stool[left]"),
    ("the leftmost stool", "stool[leftmost]"),
    ("the stool in the corner of the room", "stool[corner]"),
    ("the stool in the center of the room", "stool[room_middle]"),
    ("the stool in the middle of the objects", "stool[middle]"),
    ("the stool in the kitchen", "stool[mention stove]"),
    ("the vase on top", "vase[high]"),
    ("the vase underneath", "vase[low]"),
    ("the vase on the floor", "vase[floor]"),
    ("the mirror on the wall", "mirror[wall]"),
    ("the mirror on the left wall", "mirror[wall, loosely left]"),
    ("the mirror on the green wall", "mirror[on wall[green]]"),
    # Counting.
    ("the second stool", "stool[ordinal 2]"),
    ("the third stool from the right", "stool[ordinal_right 3]"),
    ("the second stool on the left", "stool[ordinal_left 2, left]"),
    ("the second stool from the piano", "stool[ordinal 2 piano]"),
    ("the second closest stool to the piano", "stool[nth_closest 2 piano]"),
    ("the stool second closest to the piano", "stool[nth_closest 2 piano]"),
    ("one of three stools", "stool[group 3]"),
    ("the stool is one of four", "stool[group 4]"),
    ("the second stool from left to right", "stool[ordinal_left 2]"),
    ("the second to last stool", "stool[ordinal 2]"),
    ("the stool in the third row", "stool[ordinal_row 3]"),
    ("the stool in the row closest to the piano", "stool[row_closest piano]"),
    ("the stool in the row farthest from the piano", "stool[row_farthest piano]"),
    # Scopes.
    ("of the stools by the piano, the left one", "stool[among near piano, left]"),
    ("a stool. of those by the piano, it is the tallest", "stool[among near piano, tall]"),
    # Directions in the writer's view.
    ("the northernmost stool", "stool[north]"),
    ("the stool south of the piano", "stool[south, side_of piano]"),
    ("the top right stool", "stool[upper, right]"),
    ("the stool on the far side of the piano", "stool[far_side, side_of piano]"),
    ("the stool at the back of the room", "stool[room_back]"),
    ("the stool is facing left", "stool[turned_left]"),
    ("the stool is facing away", "stool[turned_away]"),
    ("the stool on the long side of the piano", "stool[long_side_of piano]"),
    # Poses, and parts.
    ("the open door", "door[open]"),
    ("the vertical picture", "picture[upright]"),
    ("the stool is pushed in", "stool[tucked]"),
    ("the stool is pulled out", "stool[pulled_out]"),
    ("a kettle with a red lid", "kettle[loosely red]"),
    ("a kettle without a red lid", "kettle"),
    ("a dresser with three drawers on it", "dresser"),
    # Which noun is the target.
    ("left of the stool is a piano. right of the stool is a door", "stool[right piano, left door]"),
    ("there is a piano with two vases. it is the vase on the left", "vase[left, mention piano[has vase]]"),
    ("there is a piano. the stool you want is red", "stool[red, mention piano]"),
    ("the piano has two stools under it. choose the one on the right", "stool[right, mention piano[above stool]]"),
    ("face the door so that the piano is on your left. the stool is red", "stool[right piano, red]"),
    ("enter through the door. a stool is in the corner", "stool[corner]"),
    ("this object is used for sleeping", "bed"),
    ("a box shaped basket", "basket"),
    ("furthest stool from window", "stool[farthest window]"),
    ("light above the piano", "light[above piano]"),
    ("the stand is wooden", "stand[wooden]"),
    # Which landmark is meant.
    ("the stool by the stool in the corner", "stool[near stool[corner]]"),
    ("the stool between the piano with the vase and the door", "stool[between piano[has vase] & door]"),
    ("the stool between a piano on the left and a door on the right", "stool[between piano & door]"),
    ("the stool between two others", "stool[between stool & stool]"),
    # Negation.
    ("the piano with no vase", "piano[not has vase]"),
    ("the stool that is not red", "stool[not red]"),
    ("the stool is not near the piano", "stool[not near piano]"),
    ("the piano without a vase", "piano[not has vase]"),
    ("a stool, not the one by the door", "stool[not near door]"),
    ("the stool far from the wall", "stool[off_wall]"),
    ("the stool farthest from the corner", "stool[not corner]"),
    # Slips, and words with two meanings.
    ("the stool next to the paino", "stool[near piano]"),
    ("the closet to the left", "closet[left]"),
    ("its a stool", "stool"),
    ("you can see a red can", "can[red]"),
    ("a cabinet unit", "cabinet"),
]


def phrase_outline(phrase):
    name = "reader" if phrase.kind == "viewer" else phrase.name
    if not phrase.clauses:
        return name
    return f"{name}[{', '.join(map(clause_outline, phrase.clauses))}]"


def clause_outline(clause):
    words = []
    if clause.negated:
        words.append("not")
    if clause.scoping:
        words.append("among")
    if clause.loose:
        words.append("loosely")
    words.append(clause.name)
    if clause.number:
        words.append(str(clause.number))
    if clause.landmarks:
        words.append(" & ".join(map(phrase_outline, clause.landmarks)))
    return " ".join(words)


@pytest.mark.parametrize(("text", "expected"), PARSES)
def test_a_sentence_is_parsed_into_its_target_and_clauses(text, expected):
    assert phrase_outline(parse(text).target) == expected


@pytest.mark.parametrize(
    ("text", "facing", "standing_at"),
    [
        ("facing the piano, the stool on the left", "piano", None),
        ("the stool on the left when you look at the piano", "piano", None),
        ("the stool left of the piano when facing it", "piano", None),
        ("the left stool when facing them", "stool", None),
        ("standing at the piano, the stool on the left", None, "piano"),
        ("from the window, the stool on the left", None, "window"),
        ("as you enter, the stool on the left", None, "door"),
        ("with your back to the door, facing the piano, the left stool", "piano", "door"),
        ("when looking the piano, the left stool", "piano", None),
        ("facing the wall with the piano, the left stool", "wall", None),
        ("standing in the middle of the room this stool is on the left", None, None),
        ("the stool facing the piano", None, None),
    ],
)
def test_the_readers_viewpoint_is_kept_apart_from_the_clauses(text, facing, standing_at):
    parsed = parse(text)
    assert parsed.target.name == "stool"
    assert (parsed.facing and parsed.facing.name) == facing
    assert (parsed.standing_at and parsed.standing_at.name) == standing_at


@pytest.mark.parametrize(
    ("text", "unchecked"),
    [
        ("the red stool near the piano", []),
        ("a padded leather stool", ["padded leather"]),
        ("the glass door", ["glass"]),
        ("a cabinet with a door", ["a door"]),
        ("a cabinet with a door beside it", []),
        ("a two slot toaster", ["two slot"]),
        ("the stool by the piano, not the red couch", ["the red couch"]),
        ("the stool is opposite", ["opposite"]),
        ("a vase on a piano that is by a plant that is by a door that is by a bed", ["by a bed"]),
    ],
)
def test_words_that_cannot_be_checked_are_listed(text, unchecked):
    parsed = parse(text)
    assert [parsed.quote(span) for span in parsed.unchecked] == unchecked


def test_the_end_of_a_very_long_text_is_unchecked():
    parsed = parse("very " * (MAX_WORDS - 1) + "stool near the piano")
    assert phrase_outline(parsed.target) == "stool"
    assert [parsed.quote(span) for span in parsed.unchecked] == ["near the piano"]


def test_a_scenes_own_label_is_a_noun():
    text = "the stool near the zorbulator"
    assert phrase_outline(parse(text).target) == "stool"
    assert phrase_outline(parse(text, frozenset({("zorbulator",)})).target) == "stool[near zorbulator]"
