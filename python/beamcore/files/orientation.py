"""Decides whether the rows of a table are samples or features."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from beamcore.common.arrays import Floats
from beamcore.common.settings import listing
from beamcore.files import names
from beamcore.files.sheet import is_number
from beamcore.files.table import Hints

# What speaks for features in rows, and what speaks for samples in rows.
Evidence = tuple[bool, bool]


@dataclass(frozen=True)
class Margins:
    corner: str
    column_names: list[str]
    row_names: Any  # a list or an array
    text_columns: list[str]
    numbers: Callable[[], Floats]  # with NaN for other cells


def features_are_in_rows(file: str, margins: Margins, hints: Hints) -> bool:
    """By the strongest evidence that points one way."""
    if hints.features_in_rows is not None:
        return hints.features_in_rows
    for in_rows, in_columns in _evidence(margins, hints):
        if in_rows != in_columns:
            return in_rows
    raise ValueError(
        f"{file}: nothing shows whether its rows ({listing(margins.row_names[:50], 3)}) or its "
        f"columns ({listing(margins.column_names, 3)}) are the samples. Say which, with "
        "features_in_rows=True or False, or at a terminal --features-in-rows or --samples-in-rows."
    )


def _evidence(margins: Margins, hints: Hints) -> Iterator[Evidence]:
    rows, columns, corner = margins.row_names, margins.column_names, margins.corner
    yield _mostly_in(hints.samples, [corner, *columns], rows)
    yield _mostly_in(hints.features, rows, [corner, *columns])
    unexplained = [name for name in columns[:1000] if not names.is_sample_measure(name)]
    yield (
        names.are_taxon_ids(rows) or names.heads_features(corner),
        names.are_taxon_ids(unexplained),
    )
    are_names = 2 * len(set(rows[:1000])) > len(rows[:1000])
    yield names.are_spectral(rows) and are_names, names.are_spectral(columns)
    yield names.are_species(rows) and are_names, names.are_species(unexplained)
    yield _mostly_in(hints.roles, rows, [corner, *columns])
    are_measured = sum(is_number(name) and not name.isdecimal() for name in rows[:20]) > 1
    yield False, names.heads_samples(corner) or are_measured or not are_names
    yield (
        any(map(names.describes_features, margins.text_columns)),
        any(names.describes_samples(name) or names.heads_samples(name) for name in columns),
    )
    yield names.are_sample_ids(columns), names.are_sample_ids(rows)
    values = margins.numbers()
    yield _are_wholes(np.nansum(values, axis=0)), _are_wholes(np.nansum(values, axis=1))
    yield False, not names.heads_names(corner) and names.are_numbered([corner, *columns])
    is_list_of_ids = names.loose(corner) == "id" and names.have_digits(rows)
    yield False, is_list_of_ids and not names.have_digits(columns)


def _mostly_in(wanted: Collection[str], first: Any, second: Any) -> Evidence:
    """Samples that are numbered 1, 2, 3 can match on both sides, so a side must win clearly."""
    if not wanted:
        return False, False
    keys = {names.loose(name) for name in wanted}
    counts = [len(keys.intersection(map(names.loose, side))) for side in (first, second)]
    return counts[0] > 2 * counts[1], counts[1] > 2 * counts[0]


def _are_wholes(totals: Floats) -> bool:
    """Whether they are the totals of fractions or of percentages."""
    filled = totals[totals != 0]
    return len(filled) > 1 and any(np.allclose(filled, whole, rtol=0.01) for whole in (1, 100))
