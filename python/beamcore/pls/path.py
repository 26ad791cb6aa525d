"""The subsets that backward elimination passed through."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from beamcore.common.arrays import Floats, Indices, Mask
from beamcore.common.settings import Choice, SettingError, whole_number

RULES = Choice({"best_step": 0, "best": 1, "one_se": 2})


def check_choice(choose: object) -> str | int:
    if isinstance(choose, str):
        return RULES.canonical("choose", choose)
    return whole_number("choose", choose)


@dataclass(frozen=True)
class EliminationPath:
    """Entry 0 is the full set, and entry s + 1 is the subset after step s."""

    n_features: Indices
    n_components: Indices
    rmse: Floats
    standard_error: Floats
    fold_rmse: Floats
    removed: list[list[int]]
    restored: list[list[int]]
    best_step: int  # -1 if no step was taken
    full_set_is_best: bool

    def entry_for(self, choose: str | int) -> int:
        best_step = self.best_step + 1
        best = 0 if self.full_set_is_best else best_step
        if choose == "best_step":
            return best_step
        if choose == "best":
            return best
        if choose == "one_se":
            within = np.flatnonzero(self.rmse <= self.rmse[best] + self.standard_error[best])
            return int(within[np.argmin(self.n_features[within])])
        of_size = np.flatnonzero(self.n_features == choose)
        if len(of_size) == 0:
            nearest = self.n_features[np.argmin(np.abs(self.n_features - int(choose)))]
            raise SettingError(
                "choose",
                f"is {choose}, but the path has no subset of that size. The nearest has {nearest} "
                "columns. n_steps=None takes the path down to min_features.",
            )
        return int(of_size[np.argmin(self.rmse[of_size])])

    def support(self, entry: int) -> Mask:
        kept = np.ones(int(self.n_features[0]), dtype=bool)
        for step in range(entry + 1):
            for column in self.removed[step]:
                kept[column] = False
            for column in self.restored[step]:
                kept[column] = True
        return kept

    def removal_places(self) -> Floats:
        """The step at which each column last left, or the number of steps if it stayed."""
        n_steps = len(self.removed) - 1
        places = np.full(int(self.n_features[0]), float(n_steps))
        for step in range(n_steps):
            places[self.removed[step + 1]] = step
            places[self.restored[step + 1]] = n_steps
        return places

    def table(self) -> pd.DataFrame:
        folds = {f"fold_{fold}": scores for fold, scores in enumerate(self.fold_rmse.T)}
        columns = {
            "n_features": self.n_features,
            "n_components": self.n_components,
            "rmse": self.rmse,
            "standard_error": self.standard_error,
            "removed": self.removed,
            "restored": self.restored,
        }
        return pd.DataFrame(
            columns | folds, index=pd.RangeIndex(-1, len(self.rmse) - 1, name="step")
        )
