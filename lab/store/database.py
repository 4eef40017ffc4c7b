"""Opens the store for one short operation at a time.

DuckDB lets one process write and then shuts out all others. So nobody keeps a connection, and everybody, readers
too, takes turns under a lock on a side file.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb
from filelock import FileLock, Timeout

from lab.errors import LabError
from lab.files.source import PathLike
from lab.model.signoff import Access
from lab.store.schema import format_version, migrate, migrations

Connection = duckdb.DuckDBPyConnection

DEFAULT_PATH = ".toollab/lab.duckdb"
_LONGEST_WAIT = 120
_POLL = 0.01
_CONFIG: dict[str, str | bool] = {
    "storage_compatibility_version": "v1.4.0",
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
}
_MAGIC = slice(8, 12)


class Store:
    def __init__(self, path: PathLike | None = None, access: Access | None = None) -> None:
        self.access = access or Access()
        self.name = os.fspath(path or os.environ.get("TOOLLAB_STORE") or DEFAULT_PATH)
        self.path = Path(self.name).expanduser().resolve()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Store) and self.path == other.path

    def __hash__(self) -> int:
        return hash(self.path)

    def check(self) -> None:
        """Raises now what a later read would."""
        with self.reading():
            pass

    def check_access(self) -> None:
        if self.access.refusal:
            raise LabError(self.access.refusal, "Nothing was saved.")

    def stamp(self) -> tuple[int, int]:
        """Changes with every write, and costs no connection."""
        try:
            status = self.path.stat()
        except OSError:
            return 0, 0
        return status.st_mtime_ns, status.st_size

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """A store that does not exist reads as an empty one, and is not created."""
        with self._explaining_faults():
            if self._exists():
                with self._turn(), self._open(read_only=True) as db:
                    yield db
            else:
                with _connect(":memory:") as db:
                    migrate(db, 0)
                    yield db

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """One transaction: all of it is stored, or nothing. Every write passes here, and so does its permission."""
        self.check_access()
        with self._explaining_faults():
            self._exists()
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self._turn():
                if not self._exists():
                    self._create()
                with self._open(read_only=False) as db:
                    db.begin()
                    yield db
                    db.commit()

    def _exists(self) -> bool:
        if self.path.is_dir():
            raise LabError("This is a folder.", "Name a file as the store, such as lab.duckdb.", where=self.name)
        return self.path.exists() and self.path.stat().st_size > 0

    def _beside(self, suffix: str) -> Path:
        return self.path.with_name(self.path.name + suffix)

    @contextmanager
    def _turn(self) -> Iterator[None]:
        # Whoever holds the first lock is next, so a busy process cannot take the second again and again.
        lock = FileLock(self._beside(".lock"))
        with FileLock(self._beside(".queue")).acquire(_LONGEST_WAIT, poll_interval=_POLL):
            lock.acquire(_LONGEST_WAIT, poll_interval=_POLL)
        try:
            yield
        finally:
            lock.release()

    def _create(self) -> None:
        """Under another name first, so that a kill cannot leave a store without its header."""
        draft = self._beside(".new")
        for leftover in (draft, self._beside(".new.wal"), self._beside(".wal")):
            leftover.unlink(missing_ok=True)
        with _connect(draft) as db:
            migrate(db, 0)
        draft.replace(self.path)

    def _open(self, *, read_only: bool) -> Connection:
        with self.path.open("rb") as file:  # DuckDB would open a CSV or JSON file as if it were a database
            if file.read(_MAGIC.stop)[_MAGIC] != b"DUCK":
                raise LabError("This file is not a store.", "Name another file with --store.", where=self.name)
        db = _connect(self.path, read_only=read_only)
        try:
            version = self._checked_version(db)
            if version < len(migrations()):
                db.close()
                db = _connect(self.path)
                migrate(db, version)
        except BaseException:
            db.close()
            raise
        return db

    def _checked_version(self, db: Connection) -> int:
        version = format_version(db)
        if version is None:
            raise LabError("This is another program's database.", "Name another file with --store.", where=self.name)
        if version > len(migrations()):
            problem = f"A newer lab wrote this store: it has format {version}, and this lab reads {len(migrations())}."
            raise LabError(problem, "Upgrade the lab.", where=self.name)
        return version

    @contextmanager
    def _explaining_faults(self) -> Iterator[None]:
        try:
            yield
        except RuntimeError as error:
            if "interrupted" in str(error):  # how DuckDB passes on Ctrl-C
                raise KeyboardInterrupt from None
            raise
        except Timeout:
            raise LabError("The store stays busy.", "End the lab process that hangs.", where=self.name) from None
        except OSError as error:
            remedy = "Check the path, its permissions and the free space."
            raise LabError(f"The store cannot be used ({error.strerror}).", remedy, where=self.name) from None
        except (duckdb.OperationalError, duckdb.FatalException, duckdb.InternalError) as error:
            detail = str(error).splitlines()[0].rstrip(".")
            is_locked = "lock" in detail.lower().split()
            remedy = "Close the program that has it open." if is_locked else "Check the disk, or restore a copy."
            raise LabError(f"The store cannot be used ({detail}).", remedy, where=self.name) from None


def _connect(path: Path | str, *, read_only: bool = False) -> Connection:
    return duckdb.connect(path, read_only=read_only, config=dict(_CONFIG))
