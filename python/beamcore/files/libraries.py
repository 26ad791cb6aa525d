"""Calling the libraries that read each format."""

import importlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

from beamcore.files.limits import TooLargeError, require_holdable, require_unpackable


def optional_library(module: str, extra: str, name: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError:
        raise ImportError(
            f"{name} needs the {module.partition('.')[0]} package. In beamcore's folder, run: "
            f'pip install ".[{extra}]"'
        ) from None


@contextmanager
def readable_as(kind: str, name: str) -> Iterator[None]:
    """For a call to a format's library, which may raise anything on a damaged file."""
    try:
        yield
    except (MemoryError, TooLargeError):
        raise
    except Exception as error:
        raise ValueError(f"{name}: cannot be read as {kind} ({error}). Export it again.") from None


@contextmanager
def open_hdf5(file: BinaryIO, kind: str, extra: str, name: str) -> Iterator[Any]:
    """Its datasets together are within the limits. The block is `readable_as` that kind."""
    h5py = optional_library("h5py", extra, name)
    with readable_as(kind, name), h5py.File(file) as content:
        items: list[Any] = []
        content.visititems(lambda _, item: items.append(item))
        datasets = [item for item in items if isinstance(item, h5py.Dataset) and item.shape]
        require_holdable(name, sum(dataset.size for dataset in datasets))
        require_unpackable(name, sum(d.nbytes - d.id.get_storage_size() for d in datasets))
        yield content
