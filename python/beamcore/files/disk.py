"""Whole files, in and out."""

import gzip
import io
import os
import uuid
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TextIO

from beamcore.files.limits import require_unpackable

PathLike = str | os.PathLike[str]

_CHUNK = 1 << 22
# A larger file is measured before it is held, so that one past the limit costs no memory.
_HELD_UNMEASURED = 1 << 28


class Source:
    """A file that can be read more than once, even if it is a pipe or its name ends in ``.gz``."""

    def __init__(self, path: PathLike, content: bytes | None = None) -> None:
        self.name = os.fspath(path)
        if content is None and self.name.lower().endswith(".gz"):
            content = _gunzipped(self.name)
        elif content is None and not Path(path).is_file():
            content = Path(path).read_bytes()
        self._content = content

    def open(self) -> BinaryIO:
        return Path(self.name).open("rb") if self._content is None else io.BytesIO(self._content)

    def path_or_stream(self) -> Path | BinaryIO:
        """For libraries that are faster on a path."""
        return Path(self.name).absolute() if self._content is None else self.open()

    def start(self, n_bytes: int) -> bytes:
        with self.open() as file:
            return file.read(n_bytes)

    @contextmanager
    def text(self) -> Iterator[TextIO]:
        """Line ends become newlines."""
        with self.as_utf8(), io.TextIOWrapper(self.open(), encoding="utf-8-sig") as file:
            yield file

    @contextmanager
    def as_utf8(self) -> Iterator[None]:
        try:
            yield
        except UnicodeDecodeError as error:
            raise ValueError(
                f"{self.name}: not UTF-8 text (it has the byte {error.object[error.start]:#04x}). "
                "Save it again as text with the UTF-8 encoding."
            ) from None


def read_text(path: PathLike) -> str:
    with Source(path).text() as file:
        return file.read()


def write_text(path: PathLike, text: str) -> None:
    """Afterwards the file holds either all of `text`, or what it held before."""
    write_together({Path(path): text})


def write_together(texts: Mapping[Path, str]) -> None:
    """No file is replaced until all are on the disk in full."""
    drafts = {path: path.resolve().with_name(f".beamcore-{uuid.uuid4().hex}") for path in texts}
    try:
        for path, draft in drafts.items():
            with draft.open("x", encoding="utf-8", newline="\n") as file:
                file.write(texts[path])
                file.flush()
                os.fsync(file.fileno())
        for path, draft in drafts.items():
            draft.replace(path.resolve())
    except OSError as error:
        raise type(error)(error.errno, error.strerror, os.fspath(path)) from None
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)


def _gunzipped(name: str) -> bytes:
    try:
        with gzip.open(name) as file:
            content = file.read(_HELD_UNMEASURED)
            if len(content) < _HELD_UNMEASURED:
                return content
            while file.read(_CHUNK):
                require_unpackable(name, file.tell())
            file.seek(0)
            return file.read()
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise ValueError(f"{name}: not a whole gzip file ({error}).") from None
