"""Plots of signed models and scorecards."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm, Normalize
from matplotlib.ticker import MaxNLocator, PercentFormatter
from sklearn.metrics import auc, roc_curve

from beamcore.beam import labels
from beamcore.beam.classifier import BeamClassifier
from beamcore.common.samples import as_new_samples
from beamcore.plots import style
from beamcore.scorecard.card import Scorecard, feature_values
from beamcore.scorecard.classifier import BaggedBeamClassifier
from beamcore.scorecard.rules import Model, card_of, rule_of
from beamcore.validation.result import Validation


def fit_by_size_table(classifier: BeamClassifier) -> pd.DataFrame:
    return classifier.levels_[["k", "best_fit", "n_scored"]]


def plot_fit_by_size(classifier: BeamClassifier, *, ax: Axes | None = None) -> Axes:
    """The best fit of each model size. Fits are selection scores."""
    table, ax = fit_by_size_table(classifier), style.prepared(ax)
    ax.plot(table["k"], table["best_fit"], "o-", color=style.CONTROL, markersize=4)
    chosen = classifier.best_model_.k, classifier.best_fit_
    ax.plot(*chosen, "o", color=style.CASE, markersize=9, label="chosen model")
    ax.set(xlabel="Features in the model", ylabel="Best fit (a selection score)")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    style.legend_above(ax)
    return ax


def scores_table(model: Model, X: Any, y: Any) -> pd.DataFrame:
    """Each labelled sample's ``label`` and ``score``, and whether it ``is_case``."""
    rule, samples = rule_of(model), as_new_samples(X)
    given = labels.as_labels(y, samples)
    codes = labels.encode(given, rule.classes, rule.unknown_class)
    columns = {
        "label": given,
        "is_case": codes == labels.CASE,
        "score": rule.decision_function(samples),
    }
    table = pd.DataFrame(columns, samples.index).rename_axis("sample")
    return table.iloc[np.flatnonzero(codes != labels.UNKNOWN)]


def plot_scores(model: Model, X: Any, y: Any, *, ax: Axes | None = None) -> Axes:
    """Each sample's score, by class, with the threshold."""
    table, rule, ax = scores_table(model, X, y), rule_of(model), style.prepared(ax)
    jitter = np.random.default_rng(0).uniform(-0.25, 0.25, len(table))
    colors = np.where(table["is_case"], style.CASE, style.CONTROL)
    dots: dict[str, Any] = {"s": 14, "alpha": 0.6, "linewidths": 0, "rasterized": len(table) > 2000}
    ax.scatter(table["is_case"] + jitter, table["score"], c=colors, **dots)
    if rule.threshold is not None:
        ax.axhline(rule.threshold, color="black", ls="--", lw=1, label="threshold")
        if interval := getattr(rule, "threshold_interval", None):
            ax.axhspan(*interval, color=style.MUTED, alpha=0.25, lw=0, label="rejected")
        style.legend_above(ax)
    ax.set_xticks([0, 1], [_class_text(name) for name in rule.classes])
    ax.set(xlim=(-0.6, 1.6), ylabel="Score")
    return ax


def roc_table(source: Model | Validation, X: Any = None, y: Any = None) -> pd.DataFrame:
    """Of a model on X and y, or of a validation's out-of-fold predictions."""
    if isinstance(source, Validation):
        is_case, scores = source.table["observed"] == source.case_class, source.table["predicted"]
    else:
        table = scores_table(source, X, y)
        is_case, scores = table["is_case"], table["score"]
    false_positives, sensitivity, thresholds = roc_curve(is_case, scores)
    return pd.DataFrame(
        {"threshold": thresholds, "specificity": 1 - false_positives, "sensitivity": sensitivity}
    )


def plot_roc(
    source: Model | Validation,
    X: Any = None,
    y: Any = None,
    *,
    label: str | None = None,
    ax: Axes | None = None,
    **line: Any,
) -> Axes:
    """Call it again with the same `ax` to compare curves. `line` goes to ``Axes.plot``."""
    table, ax = roc_table(source, X, y), style.prepared(ax)
    x, height = 1 - table["specificity"].to_numpy(), table["sensitivity"].to_numpy()
    area = auc(x, height)
    if not ax.lines:
        ax.plot([0, 1], [0, 1], color=style.MUTED, lw=0.8, ls=":")
    ax.plot(
        x, height, label=f"{style.literal(label) + ': ' if label else ''}AUC {area:.3f}", **line
    )
    ax.set(xlabel="1 - specificity", ylabel="Sensitivity", xlim=(-0.02, 1), ylim=(0, 1.02))
    ax.legend(loc="lower right", frameon=False, fontsize="small")
    return ax


def shared_features_table(classifier: BeamClassifier, n_models: int = 100) -> pd.DataFrame:
    """Each feature's ``sign``, and the ``share`` of the best models that hold it."""
    models = classifier._fitted().models
    best = models.take(range(min(n_models, len(models))))
    names = np.array(best.conventions.columns.names, dtype=object)[best.terms["column"]]
    signs = pd.Series(best.terms["coefficient"]).groupby(names)
    table = pd.DataFrame({"sign": np.sign(signs.sum()), "share": signs.size() / len(best)})
    table["in_best_model"] = table.index.isin(list(classifier.best_model_.coefficients))
    return table.rename_axis("feature").sort_values("share", ascending=False, kind="stable")


def plot_shared_features(
    classifier: BeamClassifier, *, n_models: int = 100, n_features: int = 25, ax: Axes | None = None
) -> Axes:
    """Which features the best models share."""
    table, ax = shared_features_table(classifier, n_models)[:n_features], style.prepared(ax)
    case = _class_text(classifier.case_class_)
    for is_side, color, word in (
        (table["sign"] > 0, style.CASE, "higher"),
        (table["sign"] <= 0, style.CONTROL, "lower"),
    ):
        if is_side.any():
            rows = np.flatnonzero(is_side)
            ax.barh(rows, table["share"][is_side], color=color, label=f"{word} in {case}")
    style.label_rows(ax, table.index.tolist())
    ax.set(xlabel="Share of the best models", xlim=(0, 1))
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    style.legend_above(ax)
    return ax


def barcode_table(classifier: BeamClassifier, X: Any, y: Any) -> pd.DataFrame:
    """The best model's features, by samples. Controls come first, and each class by its scores."""
    samples, best = as_new_samples(X), classifier._fitted().models.take([0])
    terms = best.terms[np.argsort(-best.terms["coefficient"], kind="stable")]
    values = feature_values(terms["column"].tolist(), samples, best.conventions)
    scored = scores_table(classifier, samples, y)
    is_known = labels.as_labels(y, samples) != best.conventions.unknown_class
    names = [best.conventions.columns.names[column] for column in terms["column"]]
    table = pd.DataFrame(values[:, is_known], pd.Index(names, name="feature"), scored.index)
    return table.iloc[:, np.lexsort((scored["score"], scored["is_case"]))]


def plot_barcode(classifier: BeamClassifier, X: Any, y: Any, *, ax: Axes | None = None) -> Axes:
    """The value of each of the best model's features in each sample. White is absent."""
    table, ax = barcode_table(classifier, X, y), style.prepared(ax)
    model, values = classifier.best_model_, table.to_numpy()
    are_abundances = values.min() >= 0 < values.max()
    image = ax.imshow(
        np.ma.masked_equal(values, 0) if are_abundances else values,
        norm=LogNorm() if are_abundances else Normalize(),
        cmap="viridis_r",
        aspect="auto",
        interpolation="nearest" if values.shape[1] < 1000 else "antialiased",
    )
    unit = "Share of the sample" if model.normalize else "Value"
    ax.figure.colorbar(image, ax=ax, label=unit, pad=0.02, fraction=0.04)
    signs = ["(+)" if model.coefficients[name] > 0 else "(-)" for name in table.index]
    style.label_rows(ax, table.index.tolist(), signs)
    n_controls = int((~scores_table(classifier, X, y)["is_case"]).sum())
    ax.axvline(n_controls - 0.5, color=style.CASE, lw=1.5)
    middles = [n_controls / 2, (n_controls + values.shape[1]) / 2]
    ax.set_xticks(middles, [_class_text(name) for name in model.classes])
    ax.tick_params(axis="x", length=0)
    ax.set_xlabel("Samples, by score within each class")
    return ax


def scorecard_table(model: BaggedBeamClassifier | Scorecard) -> pd.DataFrame:
    """The card's steps, with the ``total`` of the feature's points up to each."""
    table = card_of(model).table()
    return table.assign(total=table.groupby("feature")["points"].cumsum())


def plot_scorecard(
    model: BaggedBeamClassifier | Scorecard, *, n_features: int = 25, ax: Axes | None = None
) -> Axes:
    """The points that each of the weightiest features gives above each of its cuts."""
    card, ax = card_of(model).cut(n_features), style.prepared(ax)
    table = scorecard_table(card)
    row_of = {name: row for row, name in enumerate(card.features)}
    case = _class_text(card.classes[1])
    for sign, color, word in ((1, style.CASE, "for"), (-1, style.CONTROL, "against")):
        steps = table[sign * table["points"] > 0]
        if len(steps):
            starts = steps.groupby("feature")["points"].cumsum() - steps["points"]
            rows = steps["feature"].map(row_of)
            edges: dict[str, Any] = {"edgecolor": "white", "linewidth": 0.8}
            ax.barh(
                rows, steps["points"], left=starts, color=color, label=f"{word} {case}", **edges
            )
    ax.axvline(0, color="black", lw=0.8)
    style.label_rows(ax, card.features)
    ax.set_xlabel("Points, one block for each cut")
    style.legend_above(ax)
    return ax


def _class_text(label: object) -> str:
    return style.literal(labels.class_text(label))
