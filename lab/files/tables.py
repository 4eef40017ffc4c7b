"""CSV and TSV, as spreadsheets save them and as they can open them safely."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator, Sequence

from lab.errors import LabError
from lab.files.documents import Document
from lab.files.source import SourceFile
from lab.text import split_words

_DELIMITERS = ",\t;|"
_ROWS_ABOVE_HEADER = 20
_FORMULA = re.compile(r"'*(?:\s*[=+\-@]|[\t\r])")


def normal_key(heading: str) -> str:
    """`Expected Target`, `expectedTarget` and `expected_target` are one key."""
    return "_".join(split_words(heading))


def read_table(file: SourceFile, required: Collection[str]) -> list[Document]:
    """One dict for each row under the first row that has the required headings. Empty cells are left out."""
    text = file.text()
    delimiter, header_line, header = _find_header(file, text, required)
    if repeated := next((key for key in header if key and header.count(key) > 1), None):
        raise LabError(f"Two columns are called {repeated!r}.", "Rename one.", where=file.at_line(header_line))
    rows = []
    for line, cells in _rows(file, text, delimiter, strict=True):
        if line <= header_line or not any(cells) or [normal_key(cell) for cell in cells] == header:
            continue
        if any(cells[len(header) :]):
            problem = f"The row has {len(cells)} cells, but the header has {len(header)}."
            raise LabError(problem, f"Put quotes around text that holds {delimiter!r}.", where=file.at_line(line))
        rows.append(Document({k: _unguard(cell) for k, cell in zip(header, cells, strict=False) if k and cell}, line))
    return rows


def write_csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe, which `read_table` takes off."""
    output = io.StringIO()
    csv.writer(output).writerows(
        [f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in row]
        for row in (header, *rows)
    )
    return output.getvalue().encode("utf-8-sig")


def _unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell, 1) else cell


def _find_header(file: SourceFile, text: str, required: Collection[str]) -> tuple[str, int, list[str]]:
    head = "\n".join(text.split("\n", _ROWS_ABOVE_HEADER)[:_ROWS_ABOVE_HEADER])
    for delimiter in _DELIMITERS:
        for line, cells in _rows(file, head, delimiter, strict=False):
            header = [normal_key(cell) for cell in cells]
            if all(key in header for key in required):
                return delimiter, line, header
    names = " and ".join(repr(key) for key in required)
    raise LabError(f"No header row has the columns {names}.", "Add or rename them.", where=file.at_line(1))


def _rows(file: SourceFile, text: str, delimiter: str, *, strict: bool) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for cells in reader:
            yield line, [cell.strip() for cell in cells]
            line = reader.line_num + 1
    except csv.Error as error:
        remedy = 'Close the quotes that open there, and write a quote inside a cell as "".'
        raise LabError(f"The row cannot be read ({error}).", remedy, where=file.at_line(line)) from None
