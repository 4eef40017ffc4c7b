import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from lab.errors import LabError
from lab.files.tables import read_table, write_csv
from tests.builders import seeded, source


def read(content):
    return read_table(source(content, "cases.csv"), ["query", "expected_target"])


@pytest.mark.parametrize("delimiter", ",\t;|")
def test_the_delimiter_is_found_from_the_header(delimiter):
    text = f'query{delimiter}expected_target\n"a, b; c"{delimiter}getOrder'
    assert read(text) == [("line 2", {"query": "a, b; c", "expected_target": "getOrder"})]


@pytest.mark.parametrize("heading", ["Expected Target", "expectedTarget", " EXPECTED_TARGET "])
def test_a_heading_may_be_written_in_any_style(heading):
    assert read(f"Query,{heading}\nq,t")[0][1] == {"query": "q", "expected_target": "t"}


def test_titles_blank_rows_and_repeated_headers_are_skipped():
    rows = read("Our cases\n\nquery,expected_target\na,b\n,\nquery,expected_target\nc,d\n")
    assert [(row["query"], place) for place, row in rows] == [("a", "line 4"), ("c", "line 7")]


def test_a_cell_of_several_lines_does_not_upset_the_line_numbers():
    rows = read('query,expected_target\n"two\nlines",b\nc,d')
    assert [(row["query"], place) for place, row in rows] == [("two\nlines", "line 2"), ("c", "line 4")]


def test_empty_and_absent_cells_are_left_out():
    assert [row for _, row in read("query,expected_target,tags\na,,,,\nb")] == [{"query": "a"}, {"query": "b"}]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("question,tool\na,b", "line 1: No header row has the columns 'query' and 'expected_target'"),
        ("query,expected_target,Query\na,b,c", "line 1: Two columns are called 'query'"),
        ("query,expected_target\na,b\nc, d,e", "line 3: The row has 3 cells, but the header has 2. Put quotes"),
        ('query,expected_target\na,b\n"open,c\nd,e', "line 3: The row cannot be read"),
    ],
)
def test_a_malformed_table_is_reported_with_its_name_and_line(text, message):
    with pytest.raises(LabError, match=f"cases.csv, {message}"):
        read(text)


@pytest.mark.parametrize("cell", ["=1+1", "+1", "-x", "@sum", " =1", "\tx"])
def test_text_that_a_spreadsheet_would_run_is_written_with_an_apostrophe(cell):
    assert write_csv(["a"], [[cell]]).decode("utf-8-sig") == f"a\r\n'{cell}\r\n"


def test_numbers_are_written_as_numbers_after_the_mark_that_spreadsheets_need():
    assert write_csv(["a", "b", "c"], [[-1, 0.5, None]]) == b"\xef\xbb\xbfa,b,c\r\n-1,0.5,\r\n"


# Reading trims cells and makes line ends plain, so only such cells can come back unchanged.
LETTERS = st.sampled_from("'\"=-@,;\t\n a") | st.characters(codec="utf-8", exclude_characters="\0\r")
CELLS = st.text(LETTERS, max_size=8).map(str.strip).filter(bool)


@seeded
@given(st.lists(st.tuples(CELLS, CELLS), max_size=5))
@example([("'=x", "'\tx")])
def test_what_is_written_is_read_back(rows):
    assert [tuple(row.values()) for _, row in read(write_csv(["query", "expected_target"], rows))] == rows


@seeded
@given(st.binary() | st.text(LETTERS).map(str.encode))
def test_any_bytes_under_a_header_give_rows_or_an_error_that_names_the_file(content):
    try:
        assert all(place != "line 1" for place, _ in read(b"query,expected_target\n" + content))
    except LabError as error:
        assert str(error).startswith("cases.csv")
