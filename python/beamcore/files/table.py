"""What a file holds, and what a caller can say about how to read it."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from beamcore.files.names import find
from beamcore.files.sheet import HEADER, Sheet, is_missing


@dataclass(frozen=True)
class Hints:
    features_in_rows: bool | None = None
    part: str | None = None  # a workbook's sheet, or a MATLAB variable
    rank: str | None = None
    metadata: Collection[str] | None = None  # all the numeric columns that are no features
    roles: Collection[str] = ()  # the columns with labels, targets or groups, if they are here
    samples: Collection[str] = ()  # ids from another file
    features: Collection[str] = ()  # names from a model
    has_replicates: bool = False  # whether an id may repeat


@dataclass(frozen=True)
class Metadata:
    """Columns about samples. `rows` gives each sample's row of the sheet, by its id."""

    sheet: Sheet
    rows: "pd.Series[int]"
    columns: Mapping[str, int]
    id_column: int | None  # None if the samples are only numbered
    are_row_numbers: bool = False  # the ids count the rows, as those that R and pandas add do
    replicated: Mapping[str, str] = field(default_factory=dict)  # from ``A (2)`` to ``A``

    @classmethod
    def of_frame(cls, name: str, frame: pd.DataFrame, *, has_ids: bool = True) -> Self:
        """For a format that has no lines to point at."""

        def place(row: int) -> str:
            return name if row == HEADER else f"{name}, sample {frame.index[row]!r}"

        header = [str(column) for column in frame.columns]
        return cls(
            Sheet.of_frame(name, header, frame, ".", place),
            pd.Series(np.arange(len(frame)), frame.index),
            {column: number for number, column in enumerate(header)},
            len(header) if has_ids else None,
        )

    @property
    def has_ids(self) -> bool:
        return self.id_column is not None

    @property
    def described(self) -> list[str]:
        """The columns, but for the ids."""
        return [name for name, column in self.columns.items() if column != self.id_column]

    def find(self, column: str) -> str | None:
        return find(column, self.columns)

    def text(self, column: str) -> "pd.Series[str]":
        """A missing value is the empty text."""
        cells = self.sheet.column(self.columns[column]).to_numpy(object)[self.rows]
        return pd.Series(["" if is_missing(c) else c for c in cells], self.rows.index, str, column)

    def numbers(self, column: str) -> "pd.Series[float]":
        """A missing value is NaN."""
        rows, places = np.unique(self.rows, return_inverse=True)
        values = self.sheet.numbers(rows, [self.columns[column]], missing_ok=True)
        return pd.Series(values[places, 0], self.rows.index, name=column)

    def of_samples(self, samples: "pd.Index[Any] | list[str]") -> Self:
        return replace(self, rows=self.rows[samples])


@dataclass(frozen=True)
class Table:
    name: str
    values: pd.DataFrame  # samples by features
    metadata: Metadata
    notes: tuple[str, ...] = ()  # what was taken, and what was left out
    lineages: Mapping[str, str] = field(default_factory=dict)  # of features named by an id
    companions: tuple[Metadata, ...] = ()  # other sheets of the same file

    def noting(self, *notes: str) -> Self:
        return replace(self, notes=(*self.notes, *notes))


def row_numbers(count: int) -> "pd.Index[str]":
    """The names of samples that have none."""
    return pd.RangeIndex(count).astype(str)
