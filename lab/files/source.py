"""A user's file, whether it lies on disk or was uploaded."""

import codecs
import io
import os
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import BinaryIO

from lab.errors import LabError
from lab.limits import FILE_SIZE

PathLike = str | os.PathLike[str]

OLD_OFFICE = b"\xd0\xcf\x11\xe0"  # also the wrapping of a workbook that has a password
_ZIP = b"PK\x03\x04"
_CHUNK = 1 << 20
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_EMPTY_STEMS = frozenset(
    "suite suites cases case queries test tests data eval catalog catalogue tools openapi swagger spec api index "
    "profile config trajectories conversations messages logs results".split()
)


def says_nothing(stem: str) -> bool:
    return stem.lower() in _EMPTY_STEMS


@dataclass(frozen=True, slots=True)
class SourceFile:
    name: str  # as the user gave it
    data: bytes
    path: Path | None = None

    @classmethod
    def open(cls, path: PathLike) -> "SourceFile":
        name = os.fspath(path).encode(errors="replace").decode()
        try:
            with Path(path).open("rb") as stream:
                FILE_SIZE.check(os.fstat(stream.fileno()).st_size, name)
                return cls.read(name, stream, Path(path).absolute())
        except FileNotFoundError:
            raise LabError("There is no such file.", "Check the path.", where=name) from None
        except IsADirectoryError:
            raise LabError("This is a folder.", "Name a file in it.", where=name) from None
        except OSError as error:
            raise LabError(f"It cannot be read ({error.strerror}).", "Check its permissions.", where=name) from None

    @classmethod
    def read(cls, name: str, stream: BinaryIO, path: Path | None = None) -> "SourceFile":
        """In pieces, since a pipe or a device may never end."""
        data = io.BytesIO()
        while chunk := stream.read(_CHUNK):
            FILE_SIZE.check(data.tell() + len(chunk), name)
            data.write(chunk)
        return cls(name, data.getvalue(), path)

    @property
    def is_workbook(self) -> bool:
        return self.data.startswith((_ZIP, OLD_OFFICE))

    @property
    def suffix(self) -> str:
        return PurePath(self.name).suffix.lower()

    @property
    def title(self) -> str:
        """The file's stem, after its folder's name where the stem says nothing."""
        stem = PurePath(self.name).stem
        folder = self.path.resolve().parent.name if self.path else ""
        return f"{folder}-{stem}" if folder and says_nothing(stem) else stem

    def at_line(self, line: int) -> str:
        return f"{self.name}, line {line}"

    def text(self) -> str:
        """The content with plain line ends. A binary file is refused."""
        FILE_SIZE.check(len(self.data), self.name)
        try:
            text = self.data.decode(self._encoding())
        except UnicodeDecodeError as error:
            where = self.at_line(self.data.count(b"\n", 0, error.start) + 1)
            raise LabError("The text is in no encoding that the lab knows.", "Save it as UTF-8.", where=where) from None
        if "\0" in text:
            problem = "This is not a text file: it holds a NUL character."
            raise LabError(problem, "Export it as JSON, YAML or CSV.", where=self.name)
        return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n").removesuffix("\x1a")

    def encoded(self, text: str) -> bytes:
        """A new content, in this file's encoding and line ends where they can hold it."""
        encoding = "utf-8-sig" if self.data.startswith(codecs.BOM_UTF8) else self._encoding()
        lines = text.replace("\n", "\r\n") if "\r\n" in self.data.decode(encoding) else text
        try:
            return lines.encode(encoding)
        except UnicodeEncodeError:
            return lines.encode()

    def encoding_warnings(self) -> list[str]:
        if self.is_workbook or self._encoding() != "cp1252":
            return []
        return [f"{self.name}: It is not UTF-8, so it was read as Windows-1252. If letters look wrong, save as UTF-8."]

    def _encoding(self) -> str:
        for mark, encoding in _BYTE_ORDER_MARKS:
            if self.data.startswith(mark):
                return encoding
        head = self.data[:8]
        if len(head) == 8 and head.count(0) == 4 and not (any(head[::2]) and any(head[1::2])):
            return "utf-16-le" if head[0] else "utf-16-be"
        try:
            self.data.decode()
        except UnicodeDecodeError:
            return "latin-1" if 0 in self.data else "cp1252"
        return "utf-8"
