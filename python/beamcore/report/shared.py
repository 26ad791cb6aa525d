"""The parts that both kinds of report have."""

import math
from collections.abc import Iterator
from typing import Any

import pandas as pd

from beamcore.report.page import Score, Section, Table
from beamcore.report.runs import Run
from beamcore.validation.result import Validation, format_score
from beamcore.validation.statistics import LEVEL


def honest_score(label: str, metric: str, score: float, interval: tuple[float, float]) -> Score:
    lower, upper = (format_score(metric, end) for end in interval)
    detail = f"{LEVEL:.0%} interval {lower} to {upper}"
    return Score(
        label,
        format_score(metric, score),
        "too few samples for an interval" if math.isnan(interval[0]) else detail,
    )


def out_of_fold_score(validation: Validation, whose: str = "") -> Score:
    label = (
        f"{whose}out-of-fold {validation.metric}" if whose else f"Out-of-fold {validation.metric}"
    )
    return honest_score(label, validation.metric, validation.score, validation.interval)


def baseline_score(validation: Validation) -> Score:
    label = validation.baseline[0].upper() + validation.baseline[1:]
    detail = f"out-of-fold {validation.metric}, same folds"
    return Score(label, validation.formatted(validation.baseline_score), detail)


def selection_score(metric: str, score: float) -> Score:
    detail = "It guided the search, so it is too good. Do not quote it."
    return Score("Selection score", format_score(metric, score), detail, is_selection_score=True)


def caveats(run: Run) -> Iterator[str]:
    if run.was_interrupted:
        yield "The run was stopped early. This is what it had finished."
    if run.validation is None and run.study.test is None:
        yield "Nothing was validated, so this page does not show how the model does on new samples."
    if run.validation is not None and run.validation.p_value is not None:
        n_permutations = len(run.validation.permutation_scores)
        yield f"Permutation test: p = {run.validation.p_value:.3g}, from {n_permutations} shuffles."


def fold_tables(validation: Validation | None) -> list[Table]:
    if validation is None:
        return []
    table = validation.folds.reset_index()
    headings = ["Fold", "Training samples", "Held out", "Features", validation.metric, "Baseline"]
    return [Table("Folds", table.set_axis([*headings, "Selection score"], axis=1))]


def data_section(run: Run) -> Section:
    return Section("Data", items=run.study.account())


def methods_section(run: Run, sentences: list[str]) -> Section:
    settings = {k: v for k, v in run.model.get_params().items() if k != "on_progress"}
    texts = [_shortened(value) for value in settings.values()]
    table = Table("All settings", pd.DataFrame({"Setting": list(settings), "Value": texts}))
    return Section("Methods", [" ".join(sentences)], tables=[table])


def validation_sentences(run: Run, steps: str) -> Iterator[str]:
    if (validation := run.validation) is not None:
        kind = " that kept each group in one fold" if run.study.groups is not None else ""
        repeats = f", repeated {run.n_repeats} times" if run.n_repeats > 1 else ""
        yield (
            f"Performance was estimated by {len(validation.folds) // run.n_repeats}-fold "
            f"cross-validation{kind}{repeats}, with {steps} redone in each training part."
        )
        if validation.metric == "AUC":
            yield "Held-out scores were ranked against their fold's training scores, and pooled."
        yield f"The {LEVEL:.0%} interval is from {validation.interval_method}."
        yield (
            f"The stability of the selection was {validation.stability_index:.2f} "
            "(Nogueira et al. 2018)."
        )
        if validation.p_value is not None:
            yield (
                f"The whole procedure was repeated on {len(validation.permutation_scores)} "
                f"permutations of the outcome (p = {validation.p_value:.3g})."
            )
    if run.study.test is not None:
        yield f"The final model was applied once to {len(run.study.test.X)} test samples."


def _shortened(value: Any) -> str:
    text = str(value)
    return text if len(text) < 200 else f"{text[:200]}…"
