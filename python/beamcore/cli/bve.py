"""``beamcore bve``."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import click
import numpy as np

from beamcore.cli import fitting
from beamcore.cli.output import MODEL_FILE, note, write_results
from beamcore.common.wavelengths import spectral_axis
from beamcore.pls.bve import BVE
from beamcore.report.bve import bve_report, bve_scores, bve_verdicts, coefficient_table, kept_bands
from beamcore.report.runs import BveRun
from beamcore.saving import model_text
from beamcore.studies.study import Study


def run_bve(
    study: Study,
    folder: Path,
    checking: fitting.Checking,
    settings: dict[str, Any],
    keep: Sequence[str] = (),
    exclude: Sequence[str] = (),
) -> BveRun:
    """`settings` are BVE's. `keep` and `exclude` are columns, or ranges such as 1900-1980."""
    defaults = BVE.recommended(*study.X.shape).get_params()
    if "interval_width" in settings:
        del defaults["interval_size"]
    if study.groups is not None:
        defaults["n_folds"] = max(2, min(defaults["n_folds"], study.groups.nunique()))
    if exclude:
        study = _without(study, exclude)
    kept = _columns_in(keep, study) or None
    selector = BVE(**defaults | settings).set_params(keep=kept, seed=checking.seed)
    note(*study.account())
    n_folds = checking.n_folds(study)
    run = BveRun(study, selector, n_repeats=checking.repeats)
    with fitting.kept_if_stopped(run):
        fitting.fit(selector, study, "step")
        run.validation = checking.validate(selector, study, n_folds)

    texts = {MODEL_FILE: model_text(selector)}
    path = selector.path_.drop(columns=["removed", "restored"])
    tables = {"path": path, "coefficients": coefficient_table(selector)}
    write_results(
        folder, texts, lambda: bve_report(run), fitting.validation_tables(run.validation) | tables
    )
    click.echo(
        f"Kept {selector.support_.sum()} of {study.X.shape[1]} columns, with "
        f"{selector.n_components_} components: {kept_bands(selector)}"
    )
    fitting.conclude(run, bve_scores(run), bve_verdicts(run))
    return run


def _columns_in(ranges: Sequence[str], study: Study) -> list[str]:
    names = study.X.columns
    axis, chosen = spectral_axis(names.tolist()), np.zeros(len(names), dtype=bool)
    for given in ranges:
        found = names == given
        ends = spectral_axis(given.split("-"))
        if not found.any() and axis is not None and ends is not None:
            found = (ends.min() <= axis) & (axis <= ends.max())
        if not found.any():
            raise ValueError(
                f"{given!r} is no column, and no range that holds one. The columns run from "
                f"{names[0]} to {names[-1]}. Write a range as LOW-HIGH."
            )
        chosen |= found
    return names[chosen].tolist()


def _without(study: Study, ranges: Sequence[str]) -> Study:
    columns = _columns_in(ranges, study)
    if len(columns) == study.X.shape[1]:
        raise ValueError("--exclude leaves no column.")
    return replace(
        study,
        X=study.X.drop(columns=columns),
        test=study.test and study.test._replace(X=study.test.X.drop(columns=columns)),
        notes=(*study.notes, f"Excluded as asked: {len(columns)} columns, {', '.join(ranges)}."),
    )
