"""The report of a beam search."""

import functools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from beamcore import plots
from beamcore.beam.signed_model import SignedModel
from beamcore.files.taxonomy import short_names
from beamcore.plots import style
from beamcore.report import shared
from beamcore.report.beam_methods import method_sentences
from beamcore.report.page import Named, Plot, Score, Section, Table, render, rows_height
from beamcore.report.runs import BeamRun
from beamcore.scorecard.rules import rule_of
from beamcore.studies.study import Labelled, Study
from beamcore.validation.result import Validation
from beamcore.validation.statistics import auc_interval

_ROWS_SHOWN = 20
_ROWS_BESIDE = 16  # in a plot that shares its row with another


def beam_report(run: BeamRun) -> str:
    control, case = map(run.study.class_text, run.model.best_model_.classes)
    X = run.study.X
    return render(
        f"A signed classifier: {case} against {control}",
        f"{run.model.best_model_.k} of {X.shape[1]:,} features, found in {len(X):,} samples",
        [
            Section(
                "The model, and how well it predicts",
                list(beam_verdicts(run)),
                beam_scores(run),
                _short_formula(run.model.best_model_),
                plots=list(_lead_plots(run)),
            ),
            _model_section(run),
            Section("Plots", plots=list(_plots(run))),
            _scorecard_section(run),
            Section("Tables", tables=[*shared.fold_tables(run.validation), *_tables(run)]),
            shared.data_section(run),
            shared.methods_section(run, list(method_sentences(run))),
        ],
    )


def beam_scores(run: BeamRun) -> list[Score]:
    """The honest ones first."""
    scores = [shared.out_of_fold_score(run.validation)] if run.validation else []
    scores += _test_score("Test AUC", run.model, run.study)
    if run.scorecard_validation:
        scores.append(shared.out_of_fold_score(run.scorecard_validation, "Scorecard: "))
    if run.scorecard:
        scores += _test_score("Scorecard: test AUC", run.scorecard, run.study)
    if run.validation:
        scores.append(shared.baseline_score(run.validation))
    training = run.model.best_model_.evaluate(run.study.X, run.study.y)
    return [*scores, shared.selection_score("AUC", training["auc"])]


def _test_score(label: str, model: Any, study: Study) -> list[Score]:
    if study.test is None or (table := plots.scores_table(model, *study.test)).empty:
        return []
    metrics = rule_of(model).evaluate(*study.test)
    if _usable_test(study) is None:
        rate = "sensitivity" if table["is_case"].all() else "specificity"
        detail = f"no AUC, as all {len(table)} test samples are of one class"
        return [Score(label.replace("AUC", rate), f"{metrics[rate]:.0%}", detail)]
    scores, is_case = table["score"].to_numpy(), table["is_case"].to_numpy()
    clusters = study.test_clusters(table.index)
    interval = auc_interval(scores, is_case, clusters, is_out_of_fold=False)
    return [shared.honest_score(label, "AUC", metrics["auc"], interval)]


def _usable_test(study: Study) -> Labelled | None:
    """One that has both classes."""
    classes = set(study.y) - {study.unknown_class}
    return study.test if study.test and classes <= set(study.test.y) else None


def beam_verdicts(run: BeamRun) -> Iterator[str]:
    yield from shared.caveats(run)
    if (validation := run.validation) is None:
        return
    text = "Out of fold, the whole search is redone without the samples that it is then judged on."
    text += f" There, {_rates(validation)}."
    if validation.interval[0] <= 0.5:
        text += " The interval includes 0.5, so these data do not show that it beats chance."
    elif validation.score <= validation.baseline_score:
        text += " It does no better than the best single feature."
    yield text


def _rates(validation: Validation) -> str:
    everyone = validation.table
    table = everyone[everyone["call"].isin(everyone["observed"])]
    is_right, is_case = (
        table["call"] == table["observed"],
        table["observed"] == validation.case_class,
    )
    text = (
        f"sensitivity is {is_right[is_case].mean():.0%} and specificity "
        f"{is_right[~is_case].mean():.0%}"
    )
    rejected = 1 - len(table) / len(everyone)
    return f"{text}, leaving out the {rejected:.0%} that were rejected" if rejected else text


def _model_section(run: BeamRun) -> Section:
    model, (X, y) = run.model.best_model_, (run.study.X, run.study.y)
    features = sorted(model.coefficients, key=lambda name: -model.coefficients[name])
    columns: dict[str, Any] = {
        "Sign": [_sign_text(model.coefficients[name]) for name in features],
        "Feature": _named(features, run.study),
    }
    for label in model.classes[::-1]:
        present = (X.loc[y == label, features] != 0).mean()
        columns[f"Present in {run.study.class_text(label)} (%)"] = _percent(present)
    if run.validation is not None:
        chosen = run.validation.stability["frequency"].reindex(features, fill_value=0)
        columns["Folds that chose it (%)"] = _percent(chosen)
    table = Table(f"Its {model.k} features", pd.DataFrame(columns), is_folded=False)
    exact = Table("The exact formula", pd.DataFrame({"Formula": [Named("", str(model))]}))
    return Section("Using the model", [_rule_text(model, run.study)], tables=[table, exact])


def _rule_text(model: SignedModel, study: Study) -> str:
    control, case = map(study.class_text, model.classes)
    value = "share of the sample's total" if model.normalize else "value"
    floor = f"{model.epsilon:g}"
    taken = {
        "log": f"For each feature take ln(max(x, {floor}) / {floor}), where x is its {value}.",
        "prev": f"Count a feature as 1 if its {value} is above {floor}, and otherwise as 0.",
        "raw": f"Take each feature's {value}.",
        "zscore": f"Standardise each feature's {value}, as in the exact formula.",
    }[model.data_type]
    if model.language == "ratio":
        joined = f"Divide the sum of the + features by that of the others plus {floor}."
    else:
        joined = "Add them up with their signs."
    if model.threshold_interval is not None:
        lower, upper = model.threshold_interval
        rule = f"A score above {upper:.4g} means {case}, and one below {lower:.4g} {control}."
        return f"{taken} {joined} {rule} Others are rejected."
    return f"{taken} {joined} A score of {model.threshold:.4g} or more means {case}."


def _lead_plots(run: BeamRun) -> Iterator[Plot]:
    draw_roc = functools.partial(_draw_roc, run)
    yield Plot.drawn("ROC", "On held-out samples, unless it says training.", draw_roc)
    if run.validation is not None:
        yield Plot.drawn(
            "Stability",
            f"How often the folds chose each feature. Index: {run.validation.stability_index:.2f}.",
            functools.partial(plots.plot_stability, run.validation, n_features=_ROWS_BESIDE),
        )


def _plots(run: BeamRun) -> Iterator[Plot]:
    model, training, test = run.model, (run.study.X, run.study.y), _usable_test(run.study)
    yield Plot.drawn(
        "Scores by class",
        "Of the test samples." if test else "Of the training samples. New ones will overlap more.",
        functools.partial(plots.plot_scores, model, *(test or training)),
    )
    yield Plot.drawn(
        "Shared features",
        "Among the search's 100 best models.",
        functools.partial(plots.plot_shared_features, model, n_features=_ROWS_BESIDE),
    )
    yield Plot.drawn(
        "Barcode",
        "The model's features in each training sample. White is absent.",
        functools.partial(plots.plot_barcode, model, *training),
        height=rows_height(model.best_model_.k),
        is_wide=True,
    )
    yield Plot.drawn(
        "Fit against size",
        f"The best {model.metric.upper()} of each size on the training samples, less penalties.",
        functools.partial(plots.plot_fit_by_size, model),
        height=2.6,
        is_wide=True,
    )


def _draw_roc(run: BeamRun, ax: Axes) -> None:
    if run.validation is not None:
        plots.plot_roc(run.validation, label="out of fold", color=style.CONTROL, ax=ax)
    if run.scorecard_validation is not None:
        label = "scorecard, out of fold"
        plots.plot_roc(run.scorecard_validation, label=label, color=style.ACCENT, ax=ax)
    if test := _usable_test(run.study):
        plots.plot_roc(run.model, *test, label="test", color=style.CASE, ax=ax)
    training = run.study.X, run.study.y
    plots.plot_roc(run.model, *training, label="training", color=style.MUTED, ls="--", lw=1, ax=ax)


def _scorecard_section(run: BeamRun) -> Section | None:
    if run.scorecard is None:
        return None
    card = run.scorecard.scorecard_
    columns = {
        "Feature": _named(card.features, run.study),
        "Points": card.ladder_texts(),
        "Searches that chose it (%)": _percent([ladder.share for ladder in card.ladders]),
    }
    text = f"It sums {run.scorecard.n_estimators_} narrow searches on subsamples."
    if run.scorecard_validation is not None:
        text += f" Out of fold, {_rates(run.scorecard_validation)}."
    plot = Plot.drawn(
        "The weightiest features",
        "A sample gets the points of each block whose cut it lies above.",
        functools.partial(plots.plot_scorecard, card, n_features=_ROWS_SHOWN),
        height=rows_height(min(len(card.features), _ROWS_SHOWN)),
        is_wide=True,
    )
    return Section(
        "The scorecard",
        [text],
        formula=". ".join(str(card).splitlines()[:2]),
        plots=[plot],
        tables=[Table(f"Its {len(card.features)} features", pd.DataFrame(columns))],
    )


def _tables(run: BeamRun) -> Iterator[Table]:
    model = run.model
    best = model.models_.drop_duplicates("k").sort_values("k")
    formulas = [Named("", _short_formula(one)) for one in best["model"]]
    figures = best[["k", "language", "data_type", "fit", "auc"]].assign(Features=np.array(formulas))
    yield Table(
        "The best model of each size",
        figures.set_axis(["Size", "Language", "Data type", "Fit", "AUC", "Features"], axis=1),
        "On the training samples, so these are selection scores.",
    )
    tested = model.features_[:50]
    columns = {
        "Feature": _named(tested.index.tolist(), run.study),
        "Higher in": [
            run.study.class_text(model.best_model_.classes[int(sign > 0)])
            for sign in tested["sign"]
        ],
        "p": tested["p_value"].to_numpy(),
        "q": tested["q_value"].to_numpy(),
    }
    n_selected, n_tested = model.features_["selected"].sum(), len(model.features_)
    caption = f"{n_selected:,} of the {n_tested:,} tested features were searched."
    yield Table("The most significant features", pd.DataFrame(columns), caption)
    if model.importance_ is not None:
        table = model.importance_[:50].reset_index()
        table["feature"] = pd.Series(_named(table["feature"].tolist(), run.study))
        yield Table("Importance", table, "The fall in AUC when a feature is shuffled.")


def signed_names(model: SignedModel) -> list[str]:
    """Short ones, the added first."""
    terms = zip(model.coefficients.values(), short_names(list(model.coefficients)), strict=True)
    return [f"{_sign_text(sign)} {name}" for sign, name in sorted(terms, key=lambda term: -term[0])]


def _short_formula(model: SignedModel) -> str:
    return " \N{EN SPACE}".join(
        term.replace(" ", "\N{NO-BREAK SPACE}", 1) for term in signed_names(model)
    )


def _sign_text(sign: int) -> str:
    return "+" if sign > 0 else "-"


def _named(features: Sequence[str], study: Study) -> list[Named]:
    return [
        Named(short, study.descriptions.get(name) or (name if name != short else ""))
        for name, short in zip(features, short_names(features), strict=True)
    ]


def _percent(shares: Any) -> Any:
    return np.rint(100 * np.asarray(shares)).astype(int)
