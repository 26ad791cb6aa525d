"""``beamcore run``."""

from pathlib import Path

from beamcore.beam.classifier import BeamClassifier
from beamcore.beam.config import Config, read_config
from beamcore.beam.labels import CASE, CONTROL, UNKNOWN
from beamcore.beam.study import Labelled, class_names, load_study
from beamcore.cli import beam_summary
from beamcore.cli.terminal import (
    MODEL_FILE,
    note,
    output_folder,
    progress_bar,
    write_model,
    write_table,
)
from beamcore.files.text import write_text

_SETTINGS_FILE = "settings.yaml"
_TABLES = ("models", "levels", "features", "folds", "importance", "experts")


def run_config(path: Path, out: Path | None, force: bool) -> None:
    config = read_config(path)
    general, data = config.settings.general, config.settings.data
    folder = output_folder(
        out, force, [MODEL_FILE, _SETTINGS_FILE, *(f"{name}.csv" for name in _TABLES)]
    )
    study = load_study(config)
    training, test = study.training, study.test
    case = CONTROL if data.inverse_classes else CASE
    _describe("Training", training, case)
    if test:
        _describe("Test" if data.Xtest else "Test (held out from data.X)", test, case)

    classifier = BeamClassifier(
        **config.estimator_parameters(), feature_penalties=study.feature_penalties
    )
    if names := class_names(config):
        classifier.set_params(case_class=names[case], unknown_class=names[UNKNOWN])
        training = Labelled(training.X, training.y.map(names))
        test = test and Labelled(test.X, test.y.map(names))
    interruption = None
    try:
        with progress_bar("level") as on_progress:
            classifier.set_params(on_progress=on_progress).fit(
                training.X, training.y, strata=study.strata
            )
    except KeyboardInterrupt as error:
        if not hasattr(classifier, "best_model_"):
            raise
        note("note: the search was stopped. This is what it had finished.")
        interruption = error

    _write_results(classifier, config, folder)  # first, so that no fault in a test table loses them
    parts, count = beam_summary.parts_of(training, test), general.n_model_to_display or None
    beam_summary.print_levels(classifier)
    beam_summary.print_folds(classifier)
    beam_summary.print_family(classifier, parts)
    beam_summary.print_models(classifier, count, parts, study.feature_tags)
    beam_summary.print_importance(classifier, count)
    beam_summary.print_jury(classifier, parts, with_votes=config.settings.voting.complete_display)
    if interruption:
        raise interruption


def _write_results(classifier: BeamClassifier, config: Config, folder: Path) -> None:
    write_model(classifier, folder)
    write_text(folder / _SETTINGS_FILE, config.full_text())
    for name in _TABLES:
        path = folder / f"{name}.csv"
        table = None
        if config.settings.general.csv_report:
            table = (
                getattr(classifier.jury_, name, None)
                if name == "experts"
                else getattr(classifier, f"{name}_")
            )
        if table is None:
            path.unlink(missing_ok=True)  # or an earlier run's would pass for this one's
        else:
            write_table(table.reset_index(drop=table.index.name is None), path)


def _describe(role: str, part: Labelled, case: int) -> None:
    control = CONTROL + CASE - case
    n_unknown = (part.y == UNKNOWN).sum()
    note(
        f"{role}: {part.X.shape[1]} features of {len(part.y)} samples, which sum to about "
        f"{part.typical_total:.3g}. Cases (label {case}): {(part.y == case).sum()}, controls: "
        f"{(part.y == control).sum()}" + (f", unknown: {n_unknown}." if n_unknown else ".")
    )
