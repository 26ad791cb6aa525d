"""Labelled samples with a classifier's settings: all that the core is asked about them."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from beamcore import _core
from beamcore.beam import labels
from beamcore.beam.matching import TrainingColumns
from beamcore.beam.model_set import Conventions, ModelSet, Records
from beamcore.beam.options import beam_options
from beamcore.common.arrays import Floats, Indices
from beamcore.common.folds import Codes, deal_classes, numbered
from beamcore.common.runtime import finished, listener, thread_count
from beamcore.common.samples import (
    Samples,
    as_samples,
    column_indices,
    default_names,
)
from beamcore.common.settings import SettingError, real_number


@dataclass(frozen=True)
class Search:
    """What one search gave."""

    models: ModelSet
    levels: Records
    tested: Records
    too_few_passed: bool
    interruption: BaseException | None = None


@dataclass(frozen=True)
class Problem:
    samples: Samples
    codes: Codes
    strata: Indices | None
    groups: Indices | None
    inner_fold_of: Codes | None
    conventions: Conventions
    parameters: Mapping[str, Any]

    @classmethod
    def of(cls, X: Any, y: Any, strata: Any, groups: Any, parameters: Mapping[str, Any]) -> Self:
        samples = as_samples(X)
        given = labels.as_labels(y, samples)
        unknown_class = parameters["unknown_class"]
        roles = labels.control_and_case(
            labels.find_classes(given, unknown_class), parameters["case_class"]
        )
        options = beam_options(parameters, for_search=False)
        names = samples.columns or default_names(samples.n_features)
        conventions = Conventions(
            TrainingColumns(names, were_named=samples.columns is not None),
            roles,
            unknown_class,
            options.epsilon,
            "total" if options.normalize else None,
        )
        folds = parameters["inner_folds"]
        return cls(
            samples,
            labels.encode(given, roles, unknown_class),
            None if strata is None else numbered(strata, samples, "strata"),
            None if groups is None else numbered(groups, samples, "groups"),
            numbered(folds, samples, "inner_folds").astype(np.int32) if np.ndim(folds) else None,
            conventions,
            parameters,
        )

    @property
    def n_labelled(self) -> int:
        return int(np.count_nonzero(self.codes != labels.UNKNOWN))

    def rows(self, chosen: NDArray[Any]) -> Self:
        return replace(
            self,
            samples=Samples(self.samples.values[chosen], self.samples.columns),
            codes=self.codes[chosen],
            strata=None if self.strata is None else self.strata[chosen],
            groups=None if self.groups is None else self.groups[chosen],
            inner_fold_of=None if self.inner_fold_of is None else self.inner_fold_of[chosen],
        )

    def in_order_of_names(self) -> Self:
        """So that what is drawn at random does not depend on the order of a named table's rows."""
        return self if self.samples.index is None else self.rows(self.samples.order_of_names())

    def deal(self, setting: str) -> Codes:
        """Each sample's fold, of as many as that setting says."""
        n_folds, seed = self.parameters[setting], self.parameters["seed"]
        return deal_classes(
            setting, n_folds, self.codes, seed, strata=self.strata, groups=self.groups
        )

    def with_settings(self, **changes: Any) -> Self:
        return replace(self, parameters={**self.parameters, **changes})

    def search(self) -> Search:
        found, interruption = _core.beam(
            self.samples.values,
            self.codes,
            self.samples.columns,
            beam_options(self.parameters),
            self._arrays(),
            self._n_threads(),
            listener(self.parameters["on_progress"]),
        )
        if found["gpu_failure"]:
            warnings.warn(f"Running on the CPU. {found['gpu_failure']}", stacklevel=3)
        models = ModelSet(found["models"], found["terms"], self.conventions)
        return Search(
            models, found["levels"], found["tested"], found["too_few_passed"], interruption
        )

    def tested(self) -> Records:
        """The pre-selection's table. The least search there is comes with it."""
        forced = self.parameters["include_features"]
        k = max(1, 0 if forced is None else len(forced))
        least = {"k_start": k, "k_stop": k, "n_models_kept": 1, "max_nb_of_models": 100}
        plain = {"overfit_penalty": 0, "threshold_ci_n_bootstrap": 0, "language": "ter"}
        return self.with_settings(**least, **plain, on_progress=None, device="cpu").search().tested

    def assess(self, models: ModelSet) -> ModelSet:
        """The same models in the same order, with their thresholds and fits on these samples."""
        rows, terms = self.assess_compiled(models.compiled())
        return replace(models, rows=rows, terms=terms)

    def assess_compiled(self, models: _core.Models) -> tuple[Records, Records]:
        options = beam_options(self.parameters, for_search=False)
        found = finished(
            models.assess(
                self.samples.values, self.codes, options, self._arrays(), self._n_threads()
            )
        )
        return found["models"], found["terms"]

    def importance(self, models: ModelSet, n_permutations: int) -> Floats:
        """The mean fall of the model's AUC for each term."""
        arguments = (n_permutations, self.parameters["seed"], self._n_threads())
        losses: Floats = finished(
            models.compiled().importance(self.samples.values, self.codes, *arguments)
        )
        return losses

    def _n_threads(self) -> int:
        return thread_count(self.parameters["n_threads"])

    def _arrays(self) -> _core.OptionArrays:
        included, excluded = (
            column_indices(name, self.parameters[name], self.samples)
            for name in ("include_features", "exclude_features")
        )
        fold_of = self.inner_fold_of
        if fold_of is None and self.groups is not None and self.parameters["overfit_penalty"]:
            fold_of = self.deal("inner_folds")
        return _core.OptionArrays(included, excluded, self._penalties(), fold_of, self.strata)

    def _penalties(self) -> Floats | None:
        given = self.parameters["feature_penalties"]
        if given is None:
            return None
        if not isinstance(given, Mapping | pd.Series):
            raise SettingError("feature_penalties", "must be a dict from features to numbers.")
        by_feature = dict(given.items())
        values = [real_number(f"The penalty of {f!r}", value) for f, value in by_feature.items()]
        if not np.isfinite(values).all():
            raise SettingError(
                "feature_penalties", "must all be finite. Leave a feature out for none."
            )
        penalties = np.zeros(self.samples.n_features)
        penalties[column_indices("feature_penalties", by_feature, self.samples)] = values
        return penalties
