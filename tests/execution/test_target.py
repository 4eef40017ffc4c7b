import pytest

from lab.errors import LabError
from lab.execution.target import Target, read_targets
from lab.files.config import Config

TABLE = '[targets.local]\nbase_url = "http://127.0.0.1:3000/api/"\n'


@pytest.mark.parametrize(
    "url", ["", "host:80", "file:///x", "http://", "http://u:hush@h", "http://h?k=hush", "http://h:x", "http://h/a/.."]
)
def test_a_bad_url_is_refused_without_being_repeated(url):
    with pytest.raises(LabError, match="base URL") as raised:
        Target.from_url(url)
    assert "hush" not in str(raised.value)


def test_targets_are_read_and_other_tables_left_alone(write):
    path = write("toollab.toml", TABLE + 'timeout_sec = 2\ncredentials = { bearer = "TOKEN" }\n[other]\nx = 1\n')
    expected = Target("local", "http://127.0.0.1:3000/api", timeout_sec=2, credentials={"bearer": "TOKEN"})
    assert read_targets(Config.find(path)) == {"local": expected}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TABLE + "timeout = 2", "targets.local.*Did you mean 'timeout_sec'"),
        (TABLE + 'allow_mutations = "no"', "allow_mutations"),
        (TABLE + "concurrency = 0", "concurrency"),
        (TABLE + 'credentials = { bearer = "hush" }', "environment variables"),
        ("[targets.local]", "'base_url' is missing"),
        ("targets = 1", "one table for each"),
        ("[targets", "not valid TOML"),
    ],
)
def test_an_error_names_the_file_and_the_key(write, text, message):
    with pytest.raises(LabError, match=f"toollab.toml.*{message}") as raised:
        read_targets(Config.find(write("toollab.toml", text)))
    assert "hush" not in str(raised.value)
