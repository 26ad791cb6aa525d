"""Many signed models of one table, in the arrays that the core reads and writes."""

import functools
import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from beamcore import _core
from beamcore.beam.labels import called
from beamcore.beam.matching import TrainingColumns, match_columns
from beamcore.beam.options import DATA_TYPE, INTERVAL, LANGUAGE, normalization
from beamcore.beam.signed_model import SignedModel
from beamcore.common.arrays import Floats, Indices
from beamcore.common.samples import Samples

Records = NDArray[np.void]
_INTERVAL_FIGURES = ["threshold_lower", "threshold_upper", "rejection_rate"]


@dataclass(frozen=True)
class Conventions:
    """What all the models of one fit share."""

    columns: TrainingColumns
    classes: tuple[Any, Any]  # the control class, then the case class
    unknown_class: Any
    epsilon: float
    normalize: str | None


@dataclass(frozen=True)
class ModelSet:
    rows: Records
    terms: Records  # of each model in turn
    conventions: Conventions

    def __len__(self) -> int:
        return len(self.rows)

    @functools.cached_property
    def term_owners(self) -> Indices:
        """The model that each term belongs to."""
        return np.repeat(np.arange(len(self)), self.rows["k"])

    @functools.cached_property
    def _starts(self) -> list[int]:
        return [0, *np.cumsum(self.rows["k"]).tolist()]

    def terms_of(self, row: int) -> Records:
        return self.terms[self._starts[row] : self._starts[row + 1]]

    def signed_features(self) -> list[list[int]]:
        """Each model's pairs of a feature and a sign, numbered from 0."""
        pairs = 2 * self.terms["column"] + (self.terms["coefficient"] > 0)
        numbers = np.unique(pairs, return_inverse=True)[1].tolist()
        return [numbers[start:end] for start, end in itertools.pairwise(self._starts)]

    def take(self, rows: Iterable[int]) -> Self:
        chosen = list(rows)
        places = [place for row in chosen for place in range(*self._starts[row : row + 2])]
        return replace(self, rows=self.rows[chosen], terms=self.terms[places])

    def joined(self, others: Sequence[Self]) -> Self:
        return replace(
            self,
            rows=np.concatenate([part.rows for part in (self, *others)], dtype=self.rows.dtype),
            terms=np.concatenate([part.terms for part in (self, *others)], dtype=self.terms.dtype),
        )

    def distinct(self) -> Self:
        """The first of each model, in whatever order its terms are."""
        first_rows: dict[object, int] = {}
        kinds = self.rows[["language", "data_type"]].tolist()
        for row, features in enumerate(self.signed_features()):
            first_rows.setdefault((kinds[row], frozenset(features)), row)
        return self.take(first_rows.values())

    def best_first(self) -> Self:
        """Ties go by size, then stay."""
        return self.take(np.lexsort((self.rows["k"], -_grades(self.rows["fit"]))).tolist())

    def family(self, n_samples: int, alpha: float, method: str) -> Self:
        """The Family of Best Models, of models that are best first. It has at least the best."""
        fits = self.rows["fit"]
        bound = _core.family_bound(INTERVAL("method", method), fits[0], n_samples, alpha)
        return self.take(
            np.flatnonzero((fits > bound) | (_grades(fits) == _grades(fits)[0])).tolist()
        )

    def compiled(self, terms: Records | None = None) -> _core.Models:
        shared = self.conventions
        return _core.Models(
            self.rows,
            self.terms if terms is None else terms,
            normalization("normalize", shared.normalize),
            shared.epsilon,
        )

    def scores(self, samples: Samples) -> Floats:
        """Models by samples. Columns are matched by name."""
        shared = self.conventions
        used, places = np.unique(self.terms["column"], return_inverse=True)
        names = [shared.columns.names[column] for column in used]
        columns = match_columns(names, samples, shared.columns, by_total=bool(shared.normalize))
        terms = self.terms.copy()
        terms["column"] = np.array(columns)[places]
        return self.compiled(terms).scores(samples.values, samples.columns)

    def calls(self, scores: Floats) -> NDArray[np.int32]:
        """Control, case or rejected, for `scores` of models by samples."""
        limits = (self.rows[name][:, None] for name in ("threshold", *_INTERVAL_FIGURES[:2]))
        return called(scores, *limits)

    def mean_metrics(self, samples: Samples, codes: NDArray[np.int32]) -> dict[str, float]:
        scores = self.scores(samples)
        each = [_core.evaluate(*one, codes) for one in zip(scores, self.calls(scores), strict=True)]
        return {name: float(np.mean([metrics[name] for metrics in each])) for name in each[0]}

    def model(self, row: int) -> SignedModel:
        found, shared = self.rows[row], self.conventions
        terms = self.terms_of(row)
        return SignedModel(
            {shared.columns.names[column]: sign for column, sign, _, _ in terms.tolist()},
            language=LANGUAGE.names[int(found["language"])],
            data_type=DATA_TYPE.names[int(found["data_type"])],
            classes=shared.classes,
            unknown_class=shared.unknown_class,
            epsilon=shared.epsilon,
            normalize=shared.normalize,
            training_columns=shared.columns,
        )._as_assessed(found, terms)

    def table(self) -> pd.DataFrame:
        return model_table(self.rows, [self.model(row) for row in range(len(self))])


def _grades(fits: Floats) -> Floats:
    """Fits are compared to six decimals, as by the core's ``grade``."""
    return np.round(fits, 6)


def model_table(rows: Records, models: list[SignedModel]) -> pd.DataFrame:
    table = pd.DataFrame(rows)
    table["language"] = table["language"].map(LANGUAGE.names)
    table["data_type"] = table["data_type"].map(DATA_TYPE.names)
    if table["threshold_lower"].isna().all():
        table = table.drop(columns=_INTERVAL_FIGURES)
    return table.assign(model=pd.Series(models))
