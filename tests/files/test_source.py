import pytest

from lab.errors import LabError
from lab.files.source import SourceFile
from tests.builders import source


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_unicode_is_read_in_any_encoding_without_a_warning(encoding):
    file = source("query: café 주문".encode(encoding))
    assert file.text() == "query: café 주문"
    assert file.encoding_warnings() == []


def test_a_windows_file_is_read_with_a_warning():
    file = source("café €5".encode("cp1252"), "cases.csv")
    assert file.text() == "café €5"
    assert "cases.csv: It is not UTF-8" in file.encoding_warnings()[0]


def test_all_line_ends_become_newlines():
    assert source("a\r\nb\rc\n").text() == "a\nb\nc\n"


def test_a_binary_file_is_refused():
    with pytest.raises(LabError, match=r"cases\.xlsx: This is not a text file"):
        source(b"PK\x03\x04\x14\x00\x06\x00\x08\xff", "cases.xlsx").text()


def test_bytes_in_no_known_encoding_are_reported_with_their_line():
    with pytest.raises(LabError, match=r"cases\.csv, line 2: .*Save it as UTF-8"):
        source(b"fine\nbad \x81", "cases.csv").text()


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(LabError, match=r"gone\.json: There is no such file"):
        SourceFile.open(tmp_path / "gone.json")


def test_a_folder_is_refused(tmp_path):
    with pytest.raises(LabError, match="This is a folder"):
        SourceFile.open(tmp_path)


@pytest.mark.parametrize(("name", "title"), [("refunds.jsonl", "refunds"), ("suite.jsonl", "billing-suite")])
def test_a_title_takes_the_folder_only_where_the_stem_says_nothing(tmp_path, name, title):
    assert SourceFile(name, b"", tmp_path / "billing" / name).title == title
