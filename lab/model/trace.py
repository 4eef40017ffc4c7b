"""One attempt of an agent in production, after scrubbing."""

from dataclasses import dataclass
from datetime import datetime

from lab.model.hashing import content_hash


@dataclass(frozen=True, slots=True)
class Trace:
    query: str
    tools: tuple[str, ...]  # in the order of their calls, the target last
    success: bool
    time: datetime | None = None
    repeat: int = 0  # how many before it in its file look the same

    @property
    def id(self) -> str:
        """The same in whichever file the attempt arrives."""
        return content_hash([self.query, self.tools, self.success, self.time and self.time.timestamp(), self.repeat])[
            :24
        ]
