from concurrent.futures import ThreadPoolExecutor

import pytest

from lab.errors import LabError
from lab.files.writing import write_whole


def test_a_replaced_file_keeps_its_mode_and_its_link(tmp_path):
    file, link = tmp_path / "private.toml", tmp_path / "link.toml"
    file.write_text("old")
    file.chmod(0o600)
    link.symlink_to(file)
    write_whole(link, b"new")
    assert (file.read_text(), file.stat().st_mode & 0o777, link.is_symlink()) == ("new", 0o600, True)


def test_threads_that_write_one_file_leave_one_whole_text_and_no_draft(tmp_path):
    file, texts = tmp_path / "made" / "file", [bytes([letter]) * 100_000 for letter in range(64)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda text: write_whole(file, text), texts))
    assert file.read_bytes() in texts
    assert list(file.parent.iterdir()) == [file]


def test_a_place_that_cannot_be_written_is_named_with_the_remedy(tmp_path):
    with pytest.raises(LabError, match=rf"{tmp_path.name}.*cannot be written.*Name a file"):
        write_whole(tmp_path, b"text", "Name a file.")
