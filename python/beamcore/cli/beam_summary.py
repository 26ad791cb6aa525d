"""A fitted beam search, as text."""

import warnings
from collections.abc import Mapping
from typing import Any

import click
import pandas as pd

from beamcore.beam.classifier import BeamClassifier
from beamcore.beam.matching import AbsentFeaturesWarning
from beamcore.cli.output import note
from beamcore.report.beam import signed_names
from beamcore.studies.study import Labelled, Study

Parts = Mapping[str, Labelled]


def parts_of(study: Study) -> Parts:
    training = {"training (selection scores)": Labelled(study.X, study.y)}
    return training | ({"test": study.test} if study.test else {})


def print_best_model(classifier: BeamClassifier, study: Study) -> None:
    model = classifier.best_model_
    click.echo(
        f"The best of {classifier.n_models_scored_:,} models ({model.language}, {model.data_type}) "
        f"gives {study.class_text(classifier.case_class_)} from a score of {model.threshold:.4g}:"
    )
    click.echo("\n".join(f"  {term}" for term in signed_names(model)))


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


def print_folds(classifier: BeamClassifier) -> None:
    if classifier.folds_ is None:
        return
    click.echo("\nOuter folds: the mean metrics of each fold's Family of Best Models")
    if classifier.fit_on_valid:
        click.echo(
            "The validation parts ranked these models, so their metrics are selection scores."
        )
    table = classifier.folds_.rename(columns=lambda name: name.replace("_", " "))
    click.echo(table.reset_index().to_string(index=False, float_format="{:.3f}".format))


def print_family(classifier: BeamClassifier, parts: Parts) -> None:
    family = classifier.family()
    click.echo(
        f"\nFamily of Best Models (Wald, alpha 0.05): the mean over "
        f"{len(family)} of the {len(classifier.models_)} returned"
    )
    for name, part in parts.items():
        with warnings.catch_warnings(action="ignore", category=AbsentFeaturesWarning):
            _print_metrics(name, classifier.evaluate_family(part.X, part.y), part, classifier)


def print_models(
    classifier: BeamClassifier,
    count: int | None,
    parts: Parts,
    tags: Mapping[str, str] | None = None,
) -> None:
    models = classifier.models_[:count]
    click.echo("\nBest models" if len(models) > 1 else "\nBest model")
    for rank, (model, fit) in enumerate(zip(models["model"], models["fit"], strict=True), 1):
        click.echo(f"{rank:>3}. k={model.k}, {model.language}/{model.data_type}, fit {fit:.4f}")
        click.echo(f"     {model}")
        for name, part in parts.items():
            with warnings.catch_warnings(
                action="ignore" if rank > 1 else None, category=AbsentFeaturesWarning
            ):
                _print_metrics(name, model.evaluate(part.X, part.y), part, classifier)
    shown = dict.fromkeys(feature for model in models["model"] for feature in model.coefficients)
    if lines := [
        f"  {feature}: {tags[feature]}" for feature in shown if tags and tags.get(feature)
    ]:
        click.echo("\n".join(["\nTheir features", *lines]))


def print_importance(classifier: BeamClassifier, count: int | None) -> None:
    if classifier.importance_ is not None:
        click.echo("\nImportance: the fall in AUC when a feature is shuffled")
        table = classifier.importance_[:count].reset_index()
        click.echo(table.to_string(index=False, float_format="{:.4f}".format))


def print_jury(classifier: BeamClassifier, parts: Parts, *, with_votes: bool) -> None:
    jury = classifier.jury_
    if jury is None:
        return
    click.echo(f"\nJury: {len(jury.models)} experts, {jury.method.lower()} at {jury.threshold:g}")
    for name, part in parts.items():
        _print_metrics(name, jury.evaluate(part.X, part.y), part, classifier)
    for name, part in parts.items() if with_votes else ():
        marks = {classifier.case_class_: "+", classifier.best_model_.classes[0]: "-"}
        votes = [
            "".join(marks.get(vote, ".") for vote in row) for row in jury.votes(part.X).to_numpy()
        ]
        table = pd.DataFrame({"label": part.y, "verdict": jury.predict(part.X), "votes": votes})
        click.echo(f"\nVotes on {name.split()[0]} samples (+ case, - control, . none)")
        with pd.option_context("display.max_colwidth", None):
            click.echo(table.to_string())


def _print_metrics(
    name: str, metrics: dict[str, Any], part: Labelled, classifier: BeamClassifier
) -> None:
    text = "AUC {auc:.3f}  accuracy {accuracy:.3f}  "
    text += "sensitivity {sensitivity:.3f}  specificity {specificity:.3f}"
    if not all((part.y == label).any() for label in classifier.classes_):
        text = "accuracy {accuracy:.3f} (no AUC, as a class is absent)"
    if metrics["rejection_rate"] > 0:
        text += "  rejected {rejection_rate:.1%}"
    click.echo(f"     {name + ':':<29}{text.format(**metrics)}")
