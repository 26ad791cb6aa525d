"""All that a command has found, which the page and the terminal then show."""

from dataclasses import dataclass
from typing import Any

from beamcore.beam.classifier import BeamClassifier
from beamcore.pls.bve import BVE
from beamcore.scorecard.classifier import BaggedBeamClassifier
from beamcore.studies.study import Study
from beamcore.validation.result import Validation


@dataclass
class Run:
    """A part is None if it was not asked for, or if Ctrl-C came first."""

    study: Study
    model: Any
    validation: Validation | None = None
    n_repeats: int = 1
    was_interrupted: bool = False


@dataclass
class BeamRun(Run):
    model: BeamClassifier
    scorecard: BaggedBeamClassifier | None = None
    scorecard_validation: Validation | None = None


@dataclass
class BveRun(Run):
    model: BVE
