"""What a beam search found, as the core returns it, and its tables."""

import functools
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from beamcore.beam.options import DATA_TYPE, DEVICE, LANGUAGE
from beamcore.beam.signed_model import SignedModel, TrainingColumns

Records = NDArray[np.void]


@dataclass(frozen=True)
class Findings:
    tested: Records
    too_few_passed: bool
    levels: Records
    models: Records
    terms: Records  # of each model in turn
    columns: TrainingColumns
    classes: tuple[Any, Any]
    epsilon: float
    normalize: str | None

    @functools.cached_property
    def _term_starts(self) -> list[int]:
        return [0, *np.cumsum(self.models["k"]).tolist()]

    def model(self, row: int) -> SignedModel:
        found = self.models[row]
        terms = self.terms[self._term_starts[row] : self._term_starts[row + 1]].tolist()
        names = self.columns.names
        data_type = DATA_TYPE.names[int(found["data_type"])]
        moments = {names[column]: (center, scale) for column, _, center, scale in terms}
        return SignedModel(
            {names[column]: sign for column, sign, _, _ in terms},
            language=LANGUAGE.names[int(found["language"])],
            data_type=data_type,
            threshold=float(found["threshold"]),
            classes=self.classes,
            epsilon=self.epsilon,
            normalize=self.normalize,
            standardization=moments if data_type == "zscore" else None,
            training_columns=self.columns,
        )

    def model_table(self) -> pd.DataFrame:
        table = pd.DataFrame(self.models)
        table["language"] = table["language"].map(LANGUAGE.names)
        table["data_type"] = table["data_type"].map(DATA_TYPE.names)
        return table.assign(model=pd.Series([self.model(row) for row in range(len(table))]))

    def level_table(self) -> pd.DataFrame:
        table = pd.DataFrame(self.levels)
        table["device"] = table["device"].map(DEVICE.names)
        return table[["k", "n_scored", "best_fit", "device"]]

    def feature_table(self) -> pd.DataFrame:
        names = [self.columns.names[column] for column in self.tested["column"]]
        table = pd.DataFrame(self.tested, index=pd.Index(names, name="feature"))
        return table.astype({"selected": bool})
