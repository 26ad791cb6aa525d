"""The steps that every searching command takes."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Self

import click
import numpy as np
import pandas as pd

from beamcore.cli.output import note, progress_bar
from beamcore.report.page import Score
from beamcore.report.runs import Run
from beamcore.studies.study import Study
from beamcore.validation.result import Validation
from beamcore.validation.run import validate

USUAL_FOLDS = 5


@dataclass(frozen=True)
class Checking:
    """How to validate. No folds means not at all, and None as many as is usual and possible."""

    folds: int | None = None
    repeats: int = 1
    permutations: int = 0
    seed: int = 0

    @classmethod
    def of(cls, folds: int | None, no_validate: bool, **others: int) -> Self:
        return cls(0 if no_validate else folds, **others)

    def n_folds(self, study: Study) -> int:
        """It is asked before the search, so that a fault costs no time."""
        most, reason = most_folds(study)
        if self.folds == 0 or (self.folds is not None and self.folds <= most):
            return self.folds
        if self.folds is not None or most < 2:
            remedy = f"--folds {most}" if most > 1 else "--no-validate"
            raise ValueError(f"Too few for {self.folds or 2} folds: {reason}. Use {remedy}.")
        if most < USUAL_FOLDS:
            note(f"Validating in {most} folds, since {reason}.")
        return min(most, USUAL_FOLDS)

    def validate(
        self, estimator: Any, study: Study, n_folds: int, **more: Any
    ) -> Validation | None:
        if n_folds == 0:
            return None
        settings = {"n_repeats": self.repeats, "seed": self.seed} | more
        arguments = study.X, study.y, n_folds, study.groups, self.permutations
        try:
            with progress_bar("validation") as on_progress:
                return validate(estimator, *arguments, on_progress=on_progress, **settings)
        except ValueError as error:  # the search itself has worked, and is kept
            note(f"note: the search could not be validated. {error}")
            return None


def most_folds(study: Study) -> tuple[int, str]:
    limits = {f"there are {len(study.X)} samples": len(study.X)}
    if study.case_class is not None:
        counts = study.y[study.y != study.unknown_class].value_counts()
        limits[f"the label {counts.index[-1]} has {counts.iloc[-1]} samples"] = counts.iloc[-1]
    if study.groups is not None:
        limits[f"there are {study.groups.nunique()} groups"] = study.groups.nunique()
    if study.groups is not None and study.case_class is not None:
        spread = study.groups.groupby(study.y).nunique()
        limits[f"the label {spread.idxmin()} is in {spread.min()} group(s)"] = spread.min()
    reason = min(limits, key=limits.__getitem__)
    return int(limits[reason]), reason


def fit(estimator: Any, study: Study, unit: str, **more: Any) -> None:
    with progress_bar(unit) as on_progress:
        try:
            estimator.set_params(on_progress=on_progress).fit(
                study.X, study.y, study.groups, **more
            )
        finally:
            estimator.set_params(on_progress=None)


@contextmanager
def kept_if_stopped(run: Run) -> Iterator[None]:
    """Ctrl-C ends the block. If there is a model by then, the caller goes on and saves it."""
    try:
        yield
    except KeyboardInterrupt:
        if not hasattr(run.model, "n_features_in_"):
            raise
        note("note: the run was stopped. This is what it had finished.")
        run.was_interrupted = True


def conclude(run: Run, scores: Iterable[Score], verdicts: Iterable[str] = ()) -> None:
    """Prints the run's figures, and passes on a Ctrl-C that was held back."""
    click.echo()
    for score in scores:
        click.echo(f"{score.label + ':':<29}{score.value:>8}  ({score.detail})")
    if lines := list(verdicts):
        click.echo("\n".join(["", *lines]))
    if run.was_interrupted:
        raise KeyboardInterrupt


def validation_tables(validation: Validation | None) -> dict[str, pd.DataFrame | None]:
    if validation is None:
        return {}
    return {"predictions": validation.table, "stability": validation.stability}


def given(**options: Any) -> dict[str, Any]:
    """Those that the user set, so that the rest keep the estimator's own defaults."""
    return {name: value for name, value in options.items() if value is not None and np.size(value)}
