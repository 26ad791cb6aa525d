"""``beamcore run``."""

from pathlib import Path

from beamcore.beam.classifier import BeamClassifier
from beamcore.beam.config import read_config
from beamcore.beam.labels import CASE, CONTROL, UNKNOWN
from beamcore.beam.study import Labelled, class_names, load_study
from beamcore.cli.beam_summary import print_levels, print_models
from beamcore.cli.terminal import note, output_folder, progress_bar, write_model


def run_config(path: Path, out: Path | None, force: bool) -> None:
    config = read_config(path)
    folder = output_folder(out, force)
    training, test = load_study(config)
    data = config.settings.data
    case = CONTROL if data.inverse_classes else CASE
    _describe("Training", training, case)
    if test:
        _describe("Test" if data.Xtest else "Test (held out from data.X)", test, case)

    classifier = BeamClassifier(**config.estimator_parameters())
    if names := class_names(config):
        classifier.set_params(case_class=names[case], unknown_class=names[UNKNOWN])
        training = Labelled(training.X, training.y.map(names))
        test = test and Labelled(test.X, test.y.map(names))
    interruption = None
    try:
        with progress_bar("level") as on_progress:
            classifier.set_params(on_progress=on_progress).fit(training.X, training.y)
    except KeyboardInterrupt as error:
        if not hasattr(classifier, "best_model_"):
            raise
        note("note: the search was stopped. These are the levels that it finished.")
        interruption = error

    write_model(classifier, folder)  # first, so that no fault of the test table can lose it
    print_levels(classifier)
    print_models(classifier, config.settings.general.n_model_to_display or None, training, test)
    if interruption:
        raise interruption


def _describe(role: str, part: Labelled, case: int) -> None:
    control = CONTROL + CASE - case
    n_unknown = (part.y == UNKNOWN).sum()
    note(
        f"{role}: {part.X.shape[1]} features of {len(part.y)} samples. "
        f"Cases (label {case}): {(part.y == case).sum()}, controls: {(part.y == control).sum()}"
        + (f", unknown: {n_unknown}." if n_unknown else ".")
    )
