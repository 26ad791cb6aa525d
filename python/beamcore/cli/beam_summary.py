"""A fitted beam search, as text."""

import warnings

import click
import pandas as pd

from beamcore.beam.classifier import BeamClassifier
from beamcore.beam.signed_model import AbsentFeaturesWarning
from beamcore.beam.study import Labelled
from beamcore.cli.terminal import note
from beamcore.common.samples import as_samples


def print_levels(classifier: BeamClassifier) -> None:
    features = classifier.features_
    signs = features["sign"][features["selected"]]
    click.echo(
        f"Pre-selection kept {len(signs)} of {classifier.n_features_in_} features: "
        f"{(signs > 0).sum()} higher in cases, {(signs < 0).sum()} higher in controls."
    )
    if classifier.too_few_features_passed_:
        note("note: fewer than 10 features passed the cut, so the most significant were searched.")
    click.echo("\nLevels (a fit is a selection score: it guided the search)")
    click.echo(f"{'k':>4} {'models scored':>16} {'best fit':>10}")
    for k, n_scored, best_fit, device in classifier.levels_.itertuples(index=False):
        click.echo(f"{k:>4} {n_scored:>16,} {best_fit:>10.4f}{'  on the GPU' * (device == 'cuda')}")
    click.echo(f"{'all':>4} {classifier.n_models_scored_:>16,}")


def print_models(
    classifier: BeamClassifier, count: int | None, training: Labelled, test: Labelled | None
) -> None:
    models = classifier.models_[:count]
    parts = {"training (selection scores)": training} | ({"test": test} if test else {})
    tables = {name: as_samples(part.X) for name, part in parts.items()}
    click.echo("\nBest models" if len(models) > 1 else "\nBest model")
    for rank, (model, fit) in enumerate(zip(models["model"], models["fit"], strict=True), 1):
        click.echo(f"{rank:>3}. k={model.k}, {model.language}/{model.data_type}, fit {fit:.4f}")
        click.echo(f"     {model}")
        for name, part in parts.items():
            with warnings.catch_warnings():
                if rank > 1:
                    warnings.simplefilter("ignore", AbsentFeaturesWarning)
                metrics = model.evaluate(
                    tables[name], part.y, unknown_class=classifier.unknown_class
                )
            click.echo(f"     {name + ':':<29}{_metrics_text(metrics, part.y, model.classes)}")


def _metrics_text(metrics: dict[str, float], y: "pd.Series[int]", classes: tuple[int, int]) -> str:
    if not all((y == label).any() for label in classes):
        return f"accuracy {metrics['accuracy']:.3f} (no AUC, as a class is absent)"
    return (
        "AUC {auc:.3f}  accuracy {accuracy:.3f}  sensitivity {sensitivity:.3f}  "
        "specificity {specificity:.3f}"
    ).format(**metrics)
