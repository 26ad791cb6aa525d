"""``beamcore run``."""

from pathlib import Path

import pandas as pd

from beamcore.beam.classifier import BeamClassifier
from beamcore.beam.config import FILE_KEYS, read_config
from beamcore.cli import beam_summary, fitting
from beamcore.cli.output import (
    MODEL_FILE,
    SETTINGS_FILE,
    note,
    output_folder,
    write_results,
)
from beamcore.report.beam import beam_report, beam_scores
from beamcore.report.runs import BeamRun
from beamcore.saving import model_text
from beamcore.studies.configured import load_study


def run_config(path: Path, out: Path | None, force: bool) -> None:
    config = read_config(path)
    general = config.settings.general
    folder = output_folder(out, force, (getattr(config.settings.data, key) for key in FILE_KEYS))
    study, strata, penalties = load_study(config)
    note(*study.account())
    classes = {"case_class": study.case_class, "unknown_class": study.unknown_class}
    classifier = BeamClassifier(
        **config.estimator_parameters() | classes, feature_penalties=penalties
    )
    run = BeamRun(study, classifier)
    with fitting.kept_if_stopped(run):
        fitting.fit(classifier, study, "level", strata=strata)
        if general.cv or study.test is None:
            n_folds = min(
                classifier.outer_folds or fitting.USUAL_FOLDS, fitting.most_folds(study)[0]
            )
            checking = fitting.Checking(seed=general.seed)
            run.validation = checking.validate(classifier, study, n_folds, strata=strata)

    texts = {MODEL_FILE: model_text(classifier), SETTINGS_FILE: config.full_text()}
    tables = _tables(run) if general.csv_report else {}
    write_results(folder, texts, lambda: beam_report(run), tables)
    parts, count = beam_summary.parts_of(study), general.n_model_to_display or None
    beam_summary.print_levels(classifier)
    beam_summary.print_folds(classifier)
    beam_summary.print_family(classifier, parts)
    beam_summary.print_models(classifier, count, parts, study.descriptions)
    beam_summary.print_importance(classifier, count)
    beam_summary.print_jury(classifier, parts, with_votes=config.settings.voting.complete_display)

    fitting.conclude(run, beam_scores(run))


def _tables(run: BeamRun) -> dict[str, pd.DataFrame | None]:
    names = ("models", "levels", "features", "folds", "importance")
    return (
        {name: getattr(run.model, f"{name}_") for name in names}
        | {"experts": None if run.model.jury_ is None else run.model.jury_.experts}
        | fitting.validation_tables(run.validation)
    )
