from reviewer.formats.descriptions.scanrefer import tokenize


def test_a_text_is_split_by_the_datasets_own_rule():
    tokens = tokenize("It's a T-shaped desk; you cannot miss it, don't you?")
    assert " ".join(tokens) == "it 's a t - shaped desk ; you can not miss it , do n't you ?"
