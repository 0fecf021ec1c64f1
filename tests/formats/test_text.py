import pytest

from reviewer.core.errors import ReviewerError
from reviewer.formats.descriptions.annotations import read_annotations
from reviewer.formats.tables.records import file_bytes
from reviewer.formats.text import decode

HEADER = "scene,object,description\r\n"
ENGLISH = ["the white lamp that stands on the brown table"] * 400
WESTERN = {
    "one accent": ["the café's lamp"],
    "one accent deep inside": [*ENGLISH[:130], "the café's lamp", *ENGLISH],
    "many accents": ["le réfrigérateur est à gauche de l'évier", "une boîte dorée à côté de la télé"] * 40,
    "capitals": ["ÉTAGÈRE À CÔTÉ"] * 40,
    "typography": ["it’s the “big” chair – 30° left… €5"],
}
UNICODE = {
    "UTF-8": ("", "utf-8"),
    "UTF-8 with a mark": ("\ufeff", "utf-8"),
    "UTF-16 LE with a mark": ("\ufeff", "utf-16-le"),
    "UTF-16 BE with a mark": ("\ufeff", "utf-16-be"),
    "UTF-32 LE with a mark": ("\ufeff", "utf-32-le"),
    "UTF-32 BE with a mark": ("\ufeff", "utf-32-be"),
}
FOREIGN = {
    "cp1251": "белая лампа на коричневом столе",
    "cp1253": "το λευκό φωτιστικό δίπλα στο παράθυρο",
    "shift_jis": "茶色のテーブルの上の白いランプ。",
    "gbk": "棕色桌子上的白色台灯",
    "euc_kr": "갈색 탁자 위의 흰색 램프",
}


def table_of(descriptions):
    return HEADER + "".join(f"room0,2,{description}\r\n" for description in descriptions)


@pytest.mark.parametrize("rows", WESTERN)
@pytest.mark.parametrize("form", [*UNICODE, "Windows-1252"])
def test_a_file_is_read_rightly_and_written_back_byte_for_byte(tmp_path, rows, form):
    mark, encoding = UNICODE.get(form, ("", "cp1252"))
    text = table_of(WESTERN[rows])
    data = (mark + text).encode(encoding)
    (tmp_path / "own.csv").write_bytes(data)
    assert decode(data, "own.csv").text == text
    annotations = read_annotations(tmp_path / "own.csv")
    assert file_bytes(annotations.source.layout, annotations.records) == data


@pytest.mark.parametrize(
    "text", ["1", "é", "0\n1\n" * 500, "→→ ★☆ ### ©®™ §§", "chairстул椅子", "room0,2,a bell\x07 in the café"]
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_tiny_or_messy_unicode_is_read_as_it_is(text, encoding):
    assert decode(text.encode(encoding), "x").text == text


@pytest.mark.parametrize("encoding", FOREIGN)
def test_another_code_page_is_read_once_it_is_named(encoding):
    text = table_of([FOREIGN[encoding]] * 5)
    assert decode(text.encode(encoding), "own.csv", encoding).text == text


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf_16_without_a_mark_is_refused_until_it_is_named(encoding):
    with pytest.raises(ReviewerError, match=r"own\.csv.*--encoding"):
        decode(HEADER.encode(encoding), "own.csv")
    assert decode(HEADER.encode(encoding), "own.csv", encoding).text == HEADER


@pytest.mark.parametrize("name", ["klingon", "base64", "undefined", "a\0b"])
def test_what_is_not_an_encoding_is_refused(name):
    with pytest.raises(ReviewerError, match="is not an encoding"):
        decode(b"text", "own.csv", name)


def test_a_named_encoding_that_does_not_fit_is_refused_with_the_line():
    with pytest.raises(ReviewerError, match="line 2: not valid utf-8"):
        decode(table_of(["café"]).encode("cp1252"), "own.csv", "utf-8")


def test_a_file_past_the_size_limit_is_refused_unread(tmp_path):
    with (tmp_path / "huge.json").open("wb") as file:
        file.truncate(2 << 30)
    with pytest.raises(ReviewerError, match="past the limit of 1,024 MB"):
        read_annotations(tmp_path / "huge.json")
