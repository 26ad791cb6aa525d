"""All that a fitted BeamClassifier knows."""

import functools
from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd

from beamcore.beam.calibration import Calibration
from beamcore.beam.jury import Jury
from beamcore.beam.model_set import ModelSet, Records
from beamcore.beam.options import DEVICE


@dataclass
class Findings:
    models: ModelSet
    levels: Records
    tested: Records
    too_few_passed: bool
    n_labelled: int
    calibrate: Callable[[], Calibration]  # put off, as it takes longer than a small search
    folds: pd.DataFrame | None = None
    importance: pd.DataFrame | None = None
    jury: Jury | None = None

    @functools.cached_property
    def calibration(self) -> Calibration:
        return self.calibrate()

    def level_table(self) -> pd.DataFrame:
        table = pd.DataFrame(self.levels)
        table["device"] = table["device"].map(DEVICE.names)
        return table[["k", "n_scored", "best_fit", "device"]]

    def feature_table(self) -> pd.DataFrame:
        names = self.models.conventions.columns.names
        index = pd.Index([names[column] for column in self.tested["column"]], name="feature")
        return pd.DataFrame(self.tested, index=index).astype({"selected": bool})
