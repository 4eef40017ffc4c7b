"""A profile's versions, with the note that each was saved with."""

from dataclasses import dataclass
from datetime import UTC, datetime

from lab.model.run import InputKind, InputVersion
from lab.store.database import Connection


@dataclass(frozen=True, slots=True)
class NotedVersion:
    version: InputVersion
    saved_at: datetime
    note: str
    author: str
    was_in_file: bool


def add(db: Connection, version: InputVersion, note: str, author: str, *, in_file: bool) -> None:
    """A version keeps its first note."""
    db.execute(
        """INSERT INTO profile_notes VALUES (?, ?, ?, ?, ?)
           ON CONFLICT DO UPDATE SET was_in_file = was_in_file OR excluded.was_in_file""",
        [version.name, version.version, note, author, in_file],
    )


def of_profile(db: Connection, name: str) -> list[NotedVersion]:
    """The newest first."""
    rows = db.execute(
        """SELECT version, content_hash, saved_at, coalesce(note, ''), coalesce(author, ''),
               coalesce(was_in_file, false)
           FROM input_versions LEFT JOIN profile_notes USING (name, version)
           WHERE kind = 'profile' AND name = ? ORDER BY version DESC""",
        [name],
    )
    return [
        NotedVersion(InputVersion(InputKind.PROFILE, name, number, digest), saved_at.replace(tzinfo=UTC), *noted)
        for number, digest, saved_at, *noted in rows.fetchall()
    ]
