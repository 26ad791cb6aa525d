"""The report of a wavelength selection."""

import functools
from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from beamcore import plots
from beamcore.common.estimator import column_names
from beamcore.common.installation import __version__
from beamcore.common.settings import listing
from beamcore.common.wavelengths import axis_unit, spectral_axis
from beamcore.plots import style
from beamcore.pls.bve import BVE
from beamcore.report import shared
from beamcore.report.page import Plot, Score, Section, Table, render
from beamcore.report.runs import BveRun
from beamcore.validation.statistics import rmse, rmse_interval

# Closer than this, two out-of-fold errors are alike for any practical purpose.
_ALIKE = 0.05
_CHOICES = {
    "best_step": "the subset with the lowest error",
    "best": "the subset with the lowest error, the full set included",
    "one_se": "the smallest subset within one standard error of the lowest error",
}


def bve_report(run: BveRun) -> str:
    model, X = run.model, run.study.X
    n_kept = int(model.support_.sum())
    rule = (
        f"PLS with {model.n_components_} components on {n_kept:,} of {X.shape[1]:,} columns: "
        f"{kept_bands(model)}. A prediction is the intercept plus the sum of each kept column's "
        "value times its coefficient."
    )
    coefficients = Table("Coefficients", coefficient_table(model).map(str), "On the raw spectra.")
    path = plots.error_by_size_table(model).set_axis(
        ["Columns", "Components", "RMSE", "SE"], axis=1
    )
    tables = [Table("The path", path, "These errors are selection scores.")]
    return render(
        f"A calibration for {listing(_targets(model))}",
        f"{n_kept:,} of {X.shape[1]:,} columns, chosen on {len(X):,} spectra",
        [
            Section(
                "The model, and how well it predicts",
                list(bve_verdicts(run)),
                bve_scores(run),
                rule,
                plots=list(_lead_plots(run)),
            ),
            Section("Plots", plots=list(_plots(run))),
            Section("Tables", tables=[*shared.fold_tables(run.validation), *tables, coefficients]),
            shared.data_section(run),
            shared.methods_section(run, list(_method_sentences(run))),
        ],
    )


def bve_scores(run: BveRun) -> list[Score]:
    """The honest ones first."""
    scores = [shared.out_of_fold_score(run.validation)] if run.validation else []
    if (test := run.study.test) is not None:
        errors = (run.model.predict(test.X) - test.y.to_numpy()).reshape(len(test.y), -1)
        interval = rmse_interval(
            errors, run.study.test_clusters(test.X.index), is_out_of_fold=False
        )
        scores.append(shared.honest_score("Test RMSE", "RMSE", rmse(errors), interval))
    if run.validation:
        scores.append(shared.baseline_score(run.validation))
    return [*scores, shared.selection_score("RMSE", run.model.selection_rmse_)]


def bve_verdicts(run: BveRun) -> Iterator[str]:
    yield from shared.caveats(run)
    if (validation := run.validation) is None:
        return
    yield (
        "Out of fold, the whole selection is redone without the samples that it is then judged on."
    )
    table = validation.table
    by_target = table.groupby("target", sort=False) if "target" in table else [("", table)]
    for name, (_, rows) in zip(_targets(run.model), by_target, strict=True):
        observed = rows["observed"].to_numpy()
        deviation = rmse(observed - observed.mean())
        error, whole = (
            rmse(rows[column].to_numpy() - observed) for column in ("predicted", "baseline")
        )
        upper = error * validation.interval[1] / (validation.score or 1)
        yield (
            f"For {name}, the error is {validation.formatted(error)} and the standard deviation "
            f"{validation.formatted(deviation)}, so R² is {1 - (error / deviation) ** 2:.3f}. "
            + (
                "These data do not show that the spectra predict it."
                if upper >= deviation
                else _gain(error, whole)
            )
        )


def _gain(error: float, of_all_columns: float) -> str:
    change = error / of_all_columns - 1 if of_all_columns else 0
    if change > _ALIKE:
        return f"Selection does not help here: the error is {change:.0%} above that of all columns."
    if change < -_ALIKE:
        return f"The error is {-change:.0%} below that of all columns."
    return f"The error is within {_ALIKE:.0%} of that of all columns."


def kept_bands(model: BVE) -> str:
    names, runs = column_names(model), model.selected_ranges_[["first", "last"]].to_numpy()
    axis = spectral_axis(names)
    unit = axis_unit(names, axis) if axis is not None and names[0][0].isdigit() else None
    bands = listing((a if a == b else f"{a} to {b}" for a, b in runs), 40)
    return f"{bands} {unit}" if unit and unit not in names[0] else bands


def coefficient_table(model: BVE) -> pd.DataFrame:
    slopes = np.atleast_2d(model.coef_)[:, model.support_].T
    table = pd.DataFrame(
        np.vstack([np.atleast_1d(model.intercept_), slopes]), columns=_targets(model)
    )
    table.insert(0, "column", ["intercept", *model.get_feature_names_out()], allow_duplicates=True)
    return table


def _targets(model: BVE) -> list[str]:
    return model.target_names_ or ["the target"]


def _lead_plots(run: BveRun) -> Iterator[Plot]:
    model, X = run.model, run.study.X
    draw_bands = functools.partial(plots.plot_bands, model, X)
    yield Plot.drawn("Kept bands", "Over the mean spectrum.", draw_bands, height=3, is_wide=True)
    if run.validation is not None:
        yield Plot.drawn(
            "Stability",
            f"How often the folds kept each column. The index is "
            f"{run.validation.stability_index:.2f}, where 1 is always the same and 0 is chance.",
            functools.partial(plots.plot_stability, run.validation, X.columns.tolist()),
            height=2,
            is_wide=True,
        )


def _plots(run: BveRun) -> Iterator[Plot]:
    model = run.model
    for target in _targets(model):
        draw = functools.partial(_draw_predicted, run, target)
        yield Plot.drawn("Predicted against measured", "On the line they agree.", draw)
    draw_path = functools.partial(plots.plot_error_by_size, model)
    yield Plot.drawn("Error against size", "The search ran from right to left.", draw_path)


def _draw_predicted(run: BveRun, target: str, ax: Axes) -> None:
    draw = functools.partial(plots.plot_predicted, target=target, ax=ax)
    if run.validation is not None:
        draw(run.validation, label="out of fold", color=style.CONTROL)
    else:
        draw(run.model, run.study.X, run.study.y, label="training", color=style.MUTED)
    if run.study.test is not None:
        draw(run.model, *run.study.test, label="test", color=style.CASE)


def _method_sentences(run: BveRun) -> Iterator[str]:
    model, X = run.model, run.study.X
    if model.interval_width is not None:
        unit = f"band of width {model.interval_width:g}"
    else:
        unit = (
            f"interval of {model.interval_size} columns"
            if (model.interval_size or 1) > 1
            else "column"
        )
    components = f"up to {model.n_components}" if model.choose_components else model.n_components
    grouped = " by group" if run.study.groups is not None else ""
    yield (
        f"Columns were selected from {len(X):,} spectra of {X.shape[1]:,} columns by backward "
        f"elimination with beamcore {__version__}. Each step removed the {unit} without which a "
        "PLS "
        f"regression ({'autoscaled' if model.scale_x else 'mean-centred'}, {components} "
        "components) "
        f"had the lowest RMSE in {model.n_folds}-fold cross-validation{grouped}."
    )
    if model.keep:
        yield f"These columns had to stay: {listing(model.keep)}."
    yield (
        "The final model is "
        f"{_CHOICES.get(str(model.choose), 'the subset of the size asked for')}: "
        f"{model.support_.sum():,} columns and {model.n_components_} components."
    )
    yield from shared.validation_sentences(run, "elimination and the choice of size and components")
