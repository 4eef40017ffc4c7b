import subprocess
import sys

import numpy as np
import pytest
from filelock import FileLock

from lab.files.caches import cache_folder
from lab.retrieval.embedding import cache
from lab.retrieval.embedding.cache import VectorCache

VECTORS = np.arange(12, dtype=np.float32).reshape(3, 4)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "cache" / "vectors"


def test_another_reader_gets_the_same_numbers_and_the_file_has_no_text(path):
    reader = VectorCache(path, 4)
    assert reader.read(["secret plan"])[1] == [0]
    VectorCache(path, 4).add(["secret plan", "", "\ud800"], VECTORS)
    vectors, missing = reader.read(["\ud800", "other", "secret plan"])
    assert (vectors[[0, 2]].tolist(), missing) == (VECTORS[[2, 0]].tolist(), [1])
    assert b"secret" not in path.read_bytes()


@pytest.mark.parametrize("damage", [lambda data: data[:-9], lambda data: data[:-9] + b"x" + data[-8:]])
def test_a_damaged_record_is_a_miss_until_it_is_written_again(path, damage):
    VectorCache(path, 4).add(["a", "b"], VECTORS[:2])
    path.write_bytes(damage(path.read_bytes()))
    reader = VectorCache(path, 4)
    assert reader.read(["a", "b"])[1] == [1]
    reader.add(["b", "c"], VECTORS[1:])
    assert reader.read(["a", "b", "c"])[0].tolist() == VECTORS.tolist()


def test_a_file_that_was_begun_again_never_gives_another_texts_vector(path):
    reader = VectorCache(path, 4)
    reader.add(["a"], VECTORS[:1])
    reader.read(["a"])
    path.unlink()
    reader.add(["b", "c"], VECTORS[1:])
    assert reader.read(["a"])[1] == [0]
    assert reader.read(["b", "c"])[0].tolist() == VECTORS[1:].tolist()


def test_processes_can_write_at_once(path):
    script = """
import sys, pathlib, numpy
from lab.retrieval.embedding.cache import VectorCache
cache = VectorCache(pathlib.Path(sys.argv[1]), 4)
for n in range(int(sys.argv[2]), 600, 3):
    while not cache.add([str(n)], numpy.full((1, 4), n)):
        pass
"""
    writers = [subprocess.Popen([sys.executable, "-c", script, path, str(first)]) for first in range(3)]
    assert [writer.wait(60) for writer in writers] == [0, 0, 0]
    assert VectorCache(path, 4).read([str(n) for n in range(600)])[0][:, 3].tolist() == list(range(600))


def test_a_lock_that_is_never_given_up_holds_nobody_for_long(path, monkeypatch):
    monkeypatch.setattr(cache, "_LOCK_WAIT_SEC", 0.05)
    VectorCache(path, 4).add(["a"], VECTORS[:1])
    with FileLock(f"{path}.lock"):
        assert not VectorCache(path, 4).add(["b"], VECTORS[:1])
        assert VectorCache(path, 4).read(["a", "b"])[1] == [1]


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on a file's size")
def test_a_full_disk_loses_only_what_did_not_fit(path):
    script = """
import sys, pathlib, resource, numpy
from lab.retrieval.embedding.cache import VectorCache
resource.setrlimit(resource.RLIMIT_FSIZE, (50, 50))
print(VectorCache(pathlib.Path(sys.argv[1]), 4).add(["a", "b"], numpy.ones((2, 4))))
"""
    assert subprocess.check_output([sys.executable, "-B", "-c", script, path], text=True).strip() == "False"
    assert VectorCache(path, 4).read(["a", "b"])[1] == [1]


def test_the_folder_is_the_variables_else_the_users(monkeypatch, tmp_path):
    monkeypatch.setenv("TOOLLAB_CACHE", str(tmp_path))
    assert cache_folder() == tmp_path
    monkeypatch.delenv("TOOLLAB_CACHE")
    for variable in ("XDG_CACHE_HOME", "LOCALAPPDATA"):
        monkeypatch.setenv(variable, str(tmp_path))
    assert cache_folder() == tmp_path / "toollab"
