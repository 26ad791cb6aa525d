"""Spectra, with the targets to calibrate for."""

import os
from collections.abc import Collection, Sequence

import pandas as pd

from beamcore.files.disk import PathLike
from beamcore.files.reading import hints_of
from beamcore.studies.joining import Join, Reference, only_one
from beamcore.studies.study import Study, describe_spectra


def read_spectra(
    path: PathLike,
    target: PathLike | Sequence[PathLike],
    *,
    groups: PathLike | None = None,
    test: str | None = None,
    features_in_rows: bool | None = None,
    sheet: str | None = None,
    variable: str | None = None,
    metadata: Collection[str] | None = None,
) -> Study:
    """Read spectra and their targets. Samples that lack a target are dropped, and listed.

    Parameters
    ----------
    target : str or list of str
        A column, a file, or ``FILE:COLUMN``. A column may be on another sheet of the workbook, or
        be a vector of the MATLAB file.
    groups, test
        As for :func:`read_cohort`.
    features_in_rows, sheet, variable, metadata
        As for :func:`read_table`.
    """
    given = [target] if isinstance(target, str | os.PathLike) else target
    references = [Reference.of(one) for one in given]
    hints = hints_of(features_in_rows, sheet, variable, None, metadata)
    join = Join(path, references, groups, test, hints)
    targets = {}
    for reference in references:
        columns = join.candidates(reference)
        column = only_one(columns, columns, "the target")
        targets[column] = column.source.numbers(column.name)
        join.require(column, targets[column].notna(), f"value of {column.name!r}")
    if join.samples.empty:
        raise ValueError(f"No sample of {join.table.name} has a value for every target.")
    group_of = join.groups()

    y = pd.concat([values[join.samples] for values in targets.values()], axis=1)
    for column, (_, values) in zip(targets, y.items(), strict=True):
        join.notes.append(f"Target: {column}, from {values.min():.4g} to {values.max():.4g}.")
        others = values[values != 0]
        if len(others) < len(values) and others.min() > 3 * others.std():
            join.notes.append(
                f"It is exactly 0, far from the rest, for {', '.join(values.index[values == 0])}. "
                "If that stands for not measured, empty those cells."
            )
    headline = describe_spectra(join.table.values.loc[join.samples])
    return join.study(y.iloc[:, 0] if len(targets) == 1 else y, group_of, headline)
