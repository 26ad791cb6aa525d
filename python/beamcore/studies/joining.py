"""Pairs a table's samples with columns of its own or of other files."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from beamcore.common.settings import listing, suggestion
from beamcore.files import names
from beamcore.files.disk import PathLike
from beamcore.files.reading import load_metadata, load_table
from beamcore.files.sheet import HEADER
from beamcore.files.table import Hints, Metadata, Table
from beamcore.studies.study import Labelled, Study

_FILE_ENDING = re.compile(r"\.(csv|tsv|txt|tab|gz|xls[xmb]?|ods|parquet)(:|$)", re.IGNORECASE)
# What profilers add to an id, and what R and spreadsheets do to a numeric one.
_DECORATION = re.compile(
    r"[._-](profiled?|metaphlan\w*|taxonomic_profile|bracken)$|^x(?=\d)|^0+|\.0$"
)


@dataclass(frozen=True)
class Reference:
    """A column, written as ``COLUMN``, ``FILE`` or ``FILE:COLUMN``."""

    file: str | None
    column: str | None

    @classmethod
    def of(cls, given: PathLike) -> Self:
        text = str(given)
        if not isinstance(given, str) or _is_file(text):
            return cls(text, None)
        for colon in re.finditer(":", text):
            if _is_file(text[: colon.start()]):
                return cls(text[: colon.start()], text[colon.end() :])
        if ending := _FILE_ENDING.search(text):  # a missing file, which reading it will report
            return cls(text[: ending.end(1)], None)
        return cls(None, text)


@dataclass(frozen=True, eq=False)
class Column:
    """Of the table's samples, those that its file has."""

    source: Metadata
    name: str

    def __str__(self) -> str:
        return f"{self.name!r} of {self.source.sheet.name}"

    def text(self) -> "pd.Series[str]":
        return self.source.text(self.name)


class Join:
    """A table, its sources of metadata, and the samples that have been dropped so far."""

    def __init__(
        self,
        path: PathLike,
        outcomes: Sequence[Reference],
        groups: PathLike | None,
        test: str | None,
        hints: Hints,
    ) -> None:
        self._groups = None if groups is None else Reference.of(groups)
        self._test = None if test is None else _column_and_value(test)
        references = [*outcomes, *filter(None, [self._groups, self._test and self._test[0]])]
        roles = [reference.column for reference in references if reference.column]
        files = dict.fromkeys(reference.file for reference in references if reference.file)
        self._files = {file: load_metadata(file, Hints(roles=roles)) for file in files}
        others = [source for sources in self._files.values() for source in sources]
        self.table = load_table(
            path,
            replace(
                hints,
                roles=[*roles, *(name for source in others for name in source.described)],
                samples=[name for source in others if source.has_ids for name in source.rows.index],
            ),
        )
        self.notes = list(self.table.notes)
        self.dropped: dict[str, str] = {}
        self._joined: dict[int, Metadata] = {id(self.table.metadata): self.table.metadata}

    @property
    def samples(self) -> "pd.Index[str]":
        everyone = self.table.values.index
        return everyone[~everyone.isin(list(self.dropped))]

    def drop(self, samples: Iterable[str], reason: str) -> None:
        for sample in samples:
            self.dropped.setdefault(sample, reason)

    def candidates(self, reference: Reference) -> list[Column]:
        """The one column that it names, or all those of its file."""
        files = self._files.values() if reference.file is None else [self._files[reference.file]]
        sources = [source for sheets in files for source in sheets]
        if reference.file is None:
            sources += [self.table.metadata, *self.table.companions]
        if reference.column is None:
            sources = self._matching(sources)
            return [Column(self._join(s), name) for s in sources for name in s.described]
        for source in sources:
            if name := source.find(reference.column):
                return [Column(self._join(source), name)]
        present = [name for source in sources for name in source.described]
        where = listing(dict.fromkeys(source.sheet.name for source in sources))
        raise ValueError(
            f"There is no file or column {reference.column!r}: "
            + (f"the metadata in {where} are {listing(present, 20)}." if present else "")
            + ("" if present else f"{where} has no metadata.")
            + suggestion(reference.column, present)
            + " For a column of another file, write FILE:COLUMN."
        )

    def require(self, column: Column, is_present: "pd.Series[bool]", what: str) -> None:
        """Drops the samples that lack a value."""
        absent = self.samples.difference(list(is_present.index), sort=False)
        self.drop(absent, f"no row in {column.source.sheet.name}")
        self.drop(is_present.index[~is_present], f"no {what}")

    def groups(self) -> "pd.Series[str] | None":
        if self._groups is None:
            return None
        columns = self.candidates(self._groups)
        likely = [column for column in columns if names.heads_subjects(column.name)]
        column = only_one(columns if len(columns) == 1 else likely, columns, "the groups")
        groups = unified(column.text())
        self.require(column, groups != "", "group")
        self.notes.append(f"Groups: {groups[self.samples].nunique()}, from {column}.")
        return groups

    def study(self, y: Any, groups: "pd.Series[str] | None", headline: str, **more: Any) -> Study:
        X = self.table.values
        everyone = Labelled(X.loc[self.samples] if self.dropped else X, y.loc[self.samples])
        is_test = self._is_test()
        training = everyone.rows(~is_test) if is_test.any() else everyone
        if groups is not None:
            groups = groups[self.samples]
            if shared := set(groups[is_test]) & set(groups[~is_test]):
                raise ValueError(
                    f"The groups {listing(sorted(shared))} have both training and test samples, "
                    "so the test score would be too good. Give each group to one side."
                )
        return Study(
            *training,
            groups=None if groups is None else groups[~is_test],
            test_groups=None if groups is None else groups[is_test],
            test=everyone.rows(is_test) if is_test.any() else None,
            dropped=self.dropped,
            notes=(f"{self.table.name}: {headline}.", *self.notes),
            descriptions=self.table.lineages,
            **more,
        )

    def _is_test(self) -> Any:
        if self._test is None:
            return np.zeros(len(self.samples), dtype=bool)
        reference, value = self._test
        (column,) = self.candidates(reference)
        cells = unified(column.text()).reindex(self.samples, fill_value="")
        is_test = (cells.map(spelling_key) == spelling_key(value)).to_numpy()
        if is_test.all() or not is_test.any():
            raise ValueError(
                f"{'Every' if is_test.any() else 'No'} sample has {value!r} in {column}, so there "
                f"is no split into training and test samples. It holds {listing(cells.unique())}."
            )
        self.notes.append(f"Test set: the {is_test.sum()} samples with {value!r} in {column}.")
        return is_test

    def _matching(self, sources: list[Metadata]) -> list[Metadata]:
        """Of a workbook's sheets, those that are about these samples."""
        ids = self.table.values.index
        return [source for source in sources if ids.isin(source.rows.index).any()] or sources

    def _join(self, source: Metadata) -> Metadata:
        if id(source) not in self._joined:
            self._joined[id(source)] = joined(self.table, source, self.notes)
        return self._joined[id(source)]


def joined(table: Table, source: Metadata, notes: list[str]) -> Metadata:
    """`source`, under the table's ids and in their order. What is remarkable goes to `notes`."""
    own, file = table.metadata, source.sheet.name
    if all(side.are_row_numbers or not side.has_ids for side in (own, source)) or not (
        own.has_ids and source.has_ids
    ):
        return _joined_without_ids(table, source, notes)
    id_of = {sample: own.replicated.get(sample, sample) for sample in table.values.index}
    ours = pd.Index(dict.fromkeys(id_of.values()))
    source = _by_matching_column(source, ours)
    theirs = source.rows.index
    partners = _partners(ours, theirs)
    if not partners:
        turned = table.values.columns.isin(theirs).any()
        raise ValueError(
            f"{file} names none of the samples of {table.name}: it has {listing(theirs, 3)}, and "
            f"the table has {listing(ours, 3)}."
            + " The table's rows and columns are the other way round: change features_in_rows."
            * bool(turned)
        )
    first_cell = source.sheet.header[source.id_column or 0]
    if first_cell in ours and first_cell not in partners:
        raise source.sheet.error(HEADER, f"{first_cell!r} is a sample. Add a row of column names.")
    if respelled := [(a, b) for a, b in partners.items() if a != b]:
        notes.append(
            f"{len(respelled)} ids are spelled otherwise in {file}, such as {respelled[0][0]!r}, "
            f"which was taken to be {respelled[0][1]!r}."
        )
    if unused := theirs.difference(list(partners.values()), sort=False).tolist():
        notes.append(f"{file} has {len(unused)} samples that the table lacks: {listing(unused)}.")
    matched = {sample: partners[name] for sample, name in id_of.items() if name in partners}
    return replace(source, rows=source.rows[list(matched.values())].set_axis(list(matched)))


def only_one(chosen: list[Column], among: list[Column], what: str) -> Column:
    if len(chosen) == 1:
        return chosen[0]
    if not among:
        raise ValueError(f"The file for {what} has no column beside the ids. Add one.")
    file = among[0].source.sheet.name.partition("[")[0]
    raise ValueError(
        f"Which column of {file} holds {what}? It has {listing((c.name for c in among), 20)}. "
        f"Name one, as in {file}:{(chosen or among)[0].name}"
    )


def spelling_key(cell: str) -> str:
    """The same for ``Healthy`` and ``healthy``, and for ``1`` and ``1.0``."""
    words = unicodedata.normalize("NFKC", cell).casefold().split()
    return re.sub(r"^(-?\d+)[.,]0+$", r"\1", " ".join(words))


def unified(cells: "pd.Series[str]") -> "pd.Series[str]":
    """Each value in its commonest spelling."""
    spellings: dict[str, str] = {}
    for cell, _ in sorted(Counter(cells).items(), key=lambda item: (-item[1], item[0])):
        spellings.setdefault(spelling_key(cell), cell)
    return cells.map(lambda cell: spellings[spelling_key(cell)])


def _is_file(text: str) -> bool:
    return bool(text) and Path(text).exists() and not Path(text).is_dir()


def _column_and_value(test: str) -> tuple[Reference, str]:
    column, _, value = test.rpartition("=")
    if not column or (reference := Reference.of(column)).column is None:
        raise ValueError(f"test is {test!r}. Write COLUMN=VALUE, such as set=validation.")
    return reference, value


def _by_matching_column(source: Metadata, ours: "pd.Index[str]") -> Metadata:
    """A file may have several kinds of id, such as a sample's and its sequencing run's."""
    if not _partners(ours, source.rows.index):
        for name in source.described:
            cells = source.text(name)
            if cells.is_unique and 2 * cells.isin(ours).sum() > min(len(cells), len(ours)):
                return replace(
                    source, rows=source.rows.set_axis(list(cells)), id_column=source.columns[name]
                )
    return source


def _partners(ours: "pd.Index[str]", theirs: "pd.Index[str]") -> dict[str, str]:
    """Ids that are equal, or that are alone in being alike."""

    def by_key(ids: "pd.Index[str]") -> dict[str, str]:
        keys = [re.sub(r"[\W_]", ".", _DECORATION.sub("", name.casefold())) for name in ids]
        counts = Counter(keys)
        return {key: name for key, name in zip(keys, ids, strict=True) if counts[key] == 1}

    found = {name: name for name in ours.intersection(list(theirs))}
    if len(found) < min(len(ours), len(theirs)):
        others = by_key(theirs)
        found |= {name: others[key] for key, name in by_key(ours).items() if key in others}
    return {name: found[name] for name in ours if name in found}


def _joined_without_ids(table: Table, source: Metadata, notes: list[str]) -> Metadata:
    ours, file = table.values.index, source.sheet.name
    if any(side.has_ids and not side.are_row_numbers for side in (table.metadata, source)):
        lacking, other = (file, table.name) if not source.has_ids else (table.name, file)
        raise ValueError(
            f"{lacking} has no column of sample ids, so it cannot be joined to {other}. Add one "
            "named 'sample', with each id once."
        )
    if len(source.rows) != len(ours):
        raise ValueError(
            f"Neither {table.name} nor {file} has sample ids, and they have {len(ours)} and "
            f"{len(source.rows)} rows. Add a column named 'sample' to both."
        )
    notes.append(f"Neither it nor {file} has ids, so their rows were paired in order.")
    return replace(source, rows=source.rows.set_axis(ours))
