"""A vote among the best models."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from beamcore import _core
from beamcore.beam import labels
from beamcore.beam.labels import CASE, CONTROL, UNKNOWN
from beamcore.beam.model_set import ModelSet
from beamcore.common.arrays import Floats
from beamcore.common.samples import as_new_samples

# Shares are sums of fractions, so one that equals a threshold in theory may miss it by this.
_ROUNDING = 1e-12


@dataclass(frozen=True)
class Jury:
    """Experts that vote on each sample. A sample on which they do not decide is rejected."""

    models: ModelSet
    weights: Floats
    roles: NDArray[np.str_]  # which of its votes count: "both", "case", "control" or "none"
    method: str
    threshold: float
    window: float

    @property
    def experts(self) -> pd.DataFrame:
        """Each expert's training metrics, weight, role and model."""
        return self.models.table().assign(weight=self.weights, role=self.roles)

    def votes(self, X: Any) -> pd.DataFrame:
        """Samples by experts: the class that each expert calls, or the unknown class."""
        samples = as_new_samples(X)
        return pd.DataFrame(self._decoded(self._calls(samples).T), index=samples.index)

    def decision_function(self, X: Any) -> Floats:
        """The weighted share of votes for the case class. It is NaN where no expert votes."""
        calls = self._calls(X)
        for_case, for_control = (
            np.einsum("e,es->s", self.weights * np.isin(self.roles, ("both", role)), calls == call)
            for role, call in (("case", CASE), ("control", CONTROL))
        )
        total = for_case + for_control
        shares: Floats = np.divide(
            for_case, total, out=np.full_like(total, np.nan), where=total > 0
        )
        return np.round(shares, 12)

    def predict(self, X: Any) -> NDArray[Any]:
        """Each sample's class, or the unknown class (None by default) where it is rejected."""
        return self._decoded(self.verdicts(self.decision_function(X)))

    def evaluate(self, X: Any, y: Any) -> dict[str, float]:
        """The metrics of the samples that are not rejected, and the rejection rate."""
        samples = as_new_samples(X)
        codes = labels.codes_of(y, samples, self.models.conventions)
        return self.metrics(self.decision_function(samples), codes)

    def verdicts(self, shares: Floats) -> NDArray[np.int32]:
        is_case = shares >= self.threshold - _ROUNDING
        if self.method == "Consensus":
            is_decided = is_case | (1 - shares >= self.threshold - _ROUNDING)
        else:
            is_decided = np.abs(shares - self.threshold) >= max(self.window - _ROUNDING, _ROUNDING)
        return np.where(is_decided, np.where(is_case, CASE, CONTROL), UNKNOWN).astype(np.int32)

    def metrics(self, shares: Floats, codes: NDArray[np.int32]) -> dict[str, float]:
        verdicts = self.verdicts(shares)
        return _core.evaluate(
            np.nan_to_num(shares), verdicts, np.where(verdicts == UNKNOWN, verdicts, codes)
        )

    def _calls(self, X: Any) -> NDArray[np.int32]:
        return self.models.calls(self.models.scores(as_new_samples(X)))

    def _decoded(self, calls: NDArray[np.int32]) -> NDArray[Any]:
        shared = self.models.conventions
        return labels.decode(calls, shared.classes, shared.unknown_class)
