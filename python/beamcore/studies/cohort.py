"""A table of abundances, with its cases and controls."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from beamcore.common.settings import listing, suggestion
from beamcore.files import names
from beamcore.files.disk import PathLike
from beamcore.files.reading import hints_of
from beamcore.files.sheet import is_number
from beamcore.studies.joining import Column, Join, Reference, only_one, spelling_key, unified
from beamcore.studies.study import Study, describe_abundances, empty_samples

_names_labels = names.one_of(
    "class label diagnosis (disease|health|case)?(status|state) disease (study)?condition "
    "phenotype group outcome target y case"
)
_is_control = names.one_of(
    r"(healthy|control|normal|negative)\w* \w+control ctrl? ctl con hc hd h nc n no none false neg "
    r"non\w+ not\w+ un\w+ed hv td nt cn neurotypical no(disease|cancer) well lean placebo benign "
    r"wt wildtype"
)
_is_case = names.one_of(
    r"cases? patients? diseased? ill sick yes y true pos(itive)? \w*cancer tumou?r affected treated"
)
_is_unknown = names.one_of("unknown notapplicable notcollected notprovided")


def read_cohort(
    path: PathLike,
    labels: PathLike,
    *,
    case: str | Sequence[str] | None = None,
    control: str | Sequence[str] | None = None,
    groups: PathLike | None = None,
    test: str | None = None,
    features_in_rows: bool | None = None,
    sheet: str | None = None,
    variable: str | None = None,
    rank: str | None = None,
    metadata: Collection[str] | None = None,
) -> Study:
    """Read a table of abundances, and join its samples to their labels by id.

    Samples with no label, no group or no reads are dropped, and the result lists them.

    Parameters
    ----------
    labels, groups : str
        A column, a file, or ``FILE:COLUMN``. A column is looked for in every file that is named.
    case, control : str or list of str, default=None
        The labels of each side. With two labels they follow from words such as "healthy".
    test : str, default=None
        ``COLUMN=VALUE`` sets those samples aside as a test set.
    features_in_rows, sheet, variable, rank, metadata
        As for :func:`read_table`.
    """
    reference = Reference.of(labels)
    hints = hints_of(features_in_rows, sheet, variable, rank, metadata)
    join = Join(path, [reference], groups, test, hints)
    candidates = join.candidates(reference)
    column = _label_column(candidates)
    given = _labels_in(column)
    join.require(column, given != "", "label")
    _require_several(column, given[join.samples])
    cases, controls = _sides(column, given[join.samples], _as_list(case), _as_list(control))
    for label in given[~given.isin([*cases, *controls])].unique():
        join.drop(given.index[given == label], f"the label {label!r}")
    _set_aside_recoded_labels(join, given[join.samples].isin(cases))
    X = join.table.values
    if (X.to_numpy() >= 0).all():
        join.drop(empty_samples(X), "only zeros")
    group_of = join.groups()

    _require_several(
        column, given[join.samples].isin(cases).map({True: cases[0], False: controls[0]})
    )
    case_class, control_class = _class_names(cases, controls)
    is_case = given[join.samples].isin(cases)
    y = is_case.map({True: case_class, False: control_class})
    join.notes.append(
        f"Labels: {column}. Cases: {is_case.sum()} labelled {case_class!r}. "
        f"Controls: {(~is_case).sum()} labelled {control_class!r}."
    )
    if (
        not (case or control)
        and _likeness_to_a_case(cases[0])[:2] == _likeness_to_a_case(controls[0])[:2]
    ):
        join.notes.append("Which is the case class was a guess. Set it with case= or --case.")
    headline = describe_abundances(X.loc[join.samples])
    return join.study(
        y, group_of, headline, case_class=case_class, class_meanings=_meanings(y, candidates)
    )


def _as_list(labels: object) -> list[str]:
    if labels is None:
        return []
    return [str(label) for label in (labels if isinstance(labels, list | tuple) else [labels])]


def _labels_in(column: Column) -> "pd.Series[str]":
    cells = unified(column.text())
    return cells.mask(cells.map(_is_unknown).astype(bool), "")


def _label_column(columns: list[Column]) -> Column:
    """One that is named as labels are, or the only one with two values."""
    if len(columns) == 1:
        return columns[0]
    labels = {column.name: _labels_in(column) for column in columns}
    binary = [column for column in columns if len(set(labels[column.name]) - {""}) == 2]
    named = [column for column in columns if _names_labels(column.name)]
    chosen = [column for column in named if column in binary] or named or binary
    splits = {tuple(pd.factorize(labels[column.name])[0]) for column in chosen}
    return only_one(chosen[:1] if len(splits) == 1 else chosen, columns, "the labels")


def _meanings(y: "pd.Series[Any]", columns: list[Column]) -> dict[Any, str]:
    """Words for labels that are numbers, from a column that splits the samples alike."""
    for column in columns if y.dtype.kind == "i" else ():
        words = _labels_in(column).reindex(y.index, fill_value="")
        pairs = set(zip(y.tolist(), words, strict=True))
        if len(pairs) == words.nunique() == 2 and all(w and not is_number(w) for _, w in pairs):
            return dict(pairs)
    return {}


def _require_several(column: Column, labels: "pd.Series[str]") -> None:
    if labels.nunique() < 2:
        held = f"only {labels.iloc[0]!r}" if len(labels) else "no label"
        raise ValueError(f"{column} holds {held} for these samples. Two classes are needed.")


def _sides(
    column: Column, labels: "pd.Series[str]", case: list[str], control: list[str]
) -> tuple[list[str], list[str]]:
    counts = labels.value_counts().sort_index()
    present = {spelling_key(label): label for label in counts.index}
    held = listing((f"{label!r} ({count})" for label, count in counts.items()), 12)
    for label in (*case, *control):
        if spelling_key(label) not in present:
            hint = suggestion(label, counts.index)
            raise ValueError(f"No sample has the label {label!r}. {column} holds {held}.{hint}")
    cases, controls = ([present[spelling_key(one)] for one in side] for side in (case, control))
    if shared := set(cases) & set(controls):
        raise ValueError(f"{listing(shared)} cannot be both a case and a control.")
    if cases and controls:
        return cases, controls
    others = [label for label in counts.index if label not in (*cases, *controls)]
    if len(others) == 1:
        return cases or others, controls or others
    if len(counts) != 2 or not others:
        raise ValueError(
            f"{column} holds {len(counts)} classes: {held}. Name the two sides with case= and "
            "control=, or --case and --control. Each takes several, and the rest are dropped."
        )
    lower, higher = sorted(others, key=_likeness_to_a_case)
    return [higher], [lower]


def _likeness_to_a_case(label: str) -> tuple[int, float, str]:
    number = float(label.replace(",", ".")) if is_number(label) else 0
    return _is_case(label) - _is_control(label), number, label.casefold()


def _class_names(cases: list[str], controls: list[str]) -> tuple[Any, Any]:
    """Whole numbers stay numbers."""
    case, control = " or ".join(cases), " or ".join(controls)
    if all(re.fullmatch(r"-?(0|[1-9]\d*)", spelling_key(name)) for name in (case, control)):
        return int(spelling_key(case)), int(spelling_key(control))
    return case, control


def _set_aside_recoded_labels(join: Join, is_case: "pd.Series[bool]") -> None:
    """A column with one value for all cases and another for all controls is the label again."""
    X = join.table.values
    values = X.to_numpy()
    of_cases, of_controls = (
        values[X.index.get_indexer(is_case.index[s])] for s in (is_case, ~is_case)
    )
    is_recoded = (np.ptp(of_cases, axis=0) == 0) & (np.ptp(of_controls, axis=0) == 0)
    suspects = X.columns[is_recoded & (of_cases[0] != of_controls[0])]
    if recoded := [name for name in suspects if not names.is_taxon(name)]:
        join.table = replace(join.table, values=X.drop(columns=recoded))
        join.notes.append(f"Left out, as they only repeat the labels: {listing(recoded)}.")
