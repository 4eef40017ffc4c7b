import pytest
from hypothesis import given
from hypothesis import strategies as st

from lab.errors import LabError
from lab.files.documents import Document, read_documents
from tests.builders import seeded, source


def yaml_value(text):
    (document,) = read_documents(source(text, "spec.yaml"), as_catalog=True)
    return document.value


def test_json_lines_keep_their_line_numbers():
    assert read_documents(source('{"a": 1}\n\n{"a": 2}\n', "a.jsonl")) == [Document({"a": 1}, 1), Document({"a": 2}, 3)]


def test_a_yaml_stream_gives_each_document_that_is_not_empty():
    assert read_documents(source("a: 1\n---\n---\na: 2\n", "a.yml")) == [Document({"a": 1}, 1), Document({"a": 2}, 4)]


@pytest.mark.parametrize("text", ['{"a": 1}', "a: 1"])
def test_without_a_known_suffix_the_content_decides_the_format(text):
    assert read_documents(source(text, "download")) == [Document({"a": 1}, 1)]


@pytest.mark.parametrize("word", ["2024-01-31", "2024-13-45", "on", "no", "Yes", "off", "007", "1.10", "12:30", "1e3"])
def test_yaml_words_stay_the_strings_that_the_author_meant(word):
    assert yaml_value(f"{word}: {word}") == {word: word}


def test_yaml_keys_are_strings_while_plain_values_keep_their_type():
    assert yaml_value("200: [1, -2.5, true, null]\ntrue: x") == {"200": [1, -2.5, True, None], "true": "x"}


def test_a_yaml_mapping_wins_over_what_it_merges_and_an_earlier_merge_over_a_later():
    value = yaml_value("a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc: {x: 3, <<: [*a, *b]}")
    assert value["c"] == {"x": 3, "y": 1, "z": 2}


def test_yaml_layers_that_each_merge_the_last_twice_are_read():
    layers = [f"l{n}: &l{n} {{<<: [*l{n - 1}, *l{n - 1}]}}" for n in range(1, 60)]
    assert yaml_value("\n".join(["l0: &l0 {x: 1}", *layers]))["l59"] == {"x": 1}


def test_half_an_emoji_becomes_text_that_can_be_stored():
    (document,) = read_documents(source(r'["cut \ud83d", "whole \ud83d\ude00"]'))
    assert document.value == ["cut ?", "whole 😀"]


@pytest.mark.parametrize(
    ("name", "text", "line"),
    [
        ("a.json", '{\n"a": 1,\n"b" 2\n}', 3),
        ("a.jsonl", '{"a": 1}\n{"a": 2\n{"a": 3}', 2),
        ("a.jsonl", '{"a": 1}\n' + "[" * 100_000, 2),
        ("a.json", "9" * 5000, 1),
        ("a.yaml", "a: 1\nb: c: d", 2),
        ("a.yaml", "a: 1\nb: 2\na: 3", 3),
        ("a.yaml", "a: 1\nb: *nowhere", 2),
        ("a.yaml", "é: 1\nb: x\x01", 2),
        ("a.yaml", "a: 1\nb: !!int ''", 2),
        ("a.yaml", "a: 1\nb: !!bool maybe", 2),
        ("a.yaml", "a: 1\nb: !!map [x]", 2),
        ("a.yaml", "a: 1\nb: !!python/name:len ''", 2),
        ("a.yaml", "a: 1\nb: {<<: 3}", 2),
        ("a.yaml", "a: 1\n[b]: 2", 2),
        ("a.yaml", "a: 1\nb: " + "[" * 1000, 2),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_malformed_file_is_reported_with_its_name_and_line(name, text, line):
    with pytest.raises(LabError, match=rf"^{name}, line {line}\b"):
        read_documents(source(text, name))


def test_a_yaml_mapping_that_merges_itself_is_refused():
    with pytest.raises(LabError, match="merged into itself"):
        yaml_value("&a {<<: *a}")


@pytest.mark.parametrize(("name", "text"), [("a.json", ""), ("a.jsonl", " \n"), ("a.yaml", "# only a comment")])
def test_an_empty_file_is_refused(name, text):
    with pytest.raises(LabError, match=f"{name}: The file is empty"):
        read_documents(source(text, name))


SYNTAX = [*"{}[],:\"'\n -?|>#a1", ": ", "- ", "&a ", "*a", "<<: ", "---\n", "!!int ", "!!map ", "!!set ", "!!float "]


@pytest.mark.parametrize("name", ["a.json", "a.yaml"])
@seeded
@given(content=st.binary() | st.lists(st.sampled_from(SYNTAX)).map("".join))
def test_any_bytes_give_documents_or_an_error_that_names_the_file(name, content):
    try:
        assert read_documents(source(content, name))
    except LabError as error:
        assert str(error).startswith(name)
