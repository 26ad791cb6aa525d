"""``beamcore beam``."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from beamcore.beam.classifier import BeamClassifier
from beamcore.beam.options import DATA_TYPE, beam_options
from beamcore.cli import fitting
from beamcore.cli.beam_summary import print_best_model
from beamcore.cli.output import (
    MODEL_FILE,
    SCORECARD_FILE,
    note,
    write_results,
)
from beamcore.common.settings import listing, suggestion
from beamcore.files.names import is_unassigned
from beamcore.report.beam import beam_report, beam_scores, beam_verdicts
from beamcore.report.runs import BeamRun
from beamcore.saving import model_text
from beamcore.scorecard.classifier import BaggedBeamClassifier
from beamcore.studies.study import Study


def run_beam(
    study: Study,
    folder: Path,
    checking: fitting.Checking,
    scorecard_features: int,
    settings: dict[str, Any],
) -> BeamRun:
    """`settings` are BeamClassifier's. With no `scorecard_features` there is no scorecard."""
    study, classifier = _prepared(study, settings | {"seed": checking.seed})
    note(*study.account())
    n_folds = checking.n_folds(study)
    run = BeamRun(study, classifier, n_repeats=checking.repeats)
    with fitting.kept_if_stopped(run):
        fitting.fit(classifier, study, "level")
        run.validation = checking.validate(classifier, study, n_folds)
        if scorecard_features:
            shared = BaggedBeamClassifier().get_params().keys() & vars(classifier).keys() - {
                "k_stop"
            }
            bagged = BaggedBeamClassifier(
                max_features=scorecard_features, **{name: vars(classifier)[name] for name in shared}
            )
            fitting.fit(bagged, study, "scorecard")
            run.scorecard = bagged
            unshuffled = replace(checking, permutations=0)
            run.scorecard_validation = unshuffled.validate(bagged, study, n_folds)

    texts = {MODEL_FILE: model_text(classifier)}
    tables = {"models": classifier.models_, "features": classifier.features_}
    if run.scorecard is not None:
        texts[SCORECARD_FILE] = model_text(run.scorecard)
        tables["scorecard"] = run.scorecard.scorecard_.table()
    write_results(
        folder, texts, lambda: beam_report(run), fitting.validation_tables(run.validation) | tables
    )
    print_best_model(classifier, study)
    fitting.conclude(run, beam_scores(run), beam_verdicts(run))
    return run


def _prepared(study: Study, settings: dict[str, Any]) -> tuple[Study, BeamClassifier]:
    features = study.X.columns.tolist()
    for name in {"include_features", "exclude_features"} & settings.keys():
        settings[name] = [_full_name(given, features) for given in settings[name]]
    if unassigned := list(filter(is_unassigned, features)):
        settings["exclude_features"] = [*settings.get("exclude_features", []), *unassigned]
        remark = f"No taxon, so in the totals but in no model: {listing(unassigned)}."
        study = replace(study, notes=(*study.notes, remark))
    classifier = BeamClassifier(**settings, case_class=study.case_class)
    floored = DATA_TYPE("data_type", "log") | DATA_TYPE("data_type", "prev")
    is_floored = beam_options(vars(classifier)).data_type & floored
    if (
        study.X.to_numpy().min() < 0
        and (classifier.normalize or "data_type" not in settings)
        and is_floored
    ):
        raise ValueError(
            "The table has negative values, so it holds no abundances. For values such as log "
            "ratios, add --as-given --data-type zscore."
        )
    return study, classifier


def _full_name(given: str, features: list[str]) -> str:
    """The end of a lineage will do."""
    if given in features:
        return given
    matches = [name for name in features if name.endswith((f"|{given}", f";{given}", f"__{given}"))]
    if len(matches) != 1:
        hint = f" It could be {listing(matches, 3)}." if matches else suggestion(given, features)
        raise ValueError(f"{given!r} names no single feature of the table.{hint}")
    return matches[0]
