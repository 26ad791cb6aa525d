"""Whole files of text, in and out."""

import gzip
import os
import uuid
import zlib
from pathlib import Path

PathLike = str | os.PathLike[str]


def read_text(path: PathLike) -> str:
    """A UTF-8 file, gzipped if its name ends in ``.gz``. Line ends become newlines."""
    opener = gzip.open if Path(path).suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig") as file:
            return file.read()
    except UnicodeDecodeError as error:
        raise ValueError(
            f"{path}: not UTF-8 text (it has the byte {error.object[error.start]:#04x}). "
            "Save it again as text with the UTF-8 encoding."
        ) from None
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise ValueError(f"{path}: not a whole gzip file ({error}).") from None


def write_text(path: PathLike, text: str) -> None:
    """Afterwards the file holds either all of `text`, or what it held before."""
    target = Path(path).resolve()
    draft = target.with_name(f".{target.name}.{uuid.uuid4().hex}.part")
    try:
        with draft.open("x", encoding="utf-8", newline="\n") as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise type(error)(error.errno, error.strerror, os.fspath(path)) from None
    finally:
        draft.unlink(missing_ok=True)
