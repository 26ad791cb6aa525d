"""What the selectors of wavelengths share."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from beamcore.common.arrays import Indices
from beamcore.common.estimator import SearchEstimator, column_names, given_names
from beamcore.common.samples import Samples, as_new_samples, default_names, only_counts
from beamcore.common.settings import listing
from beamcore.pls.columns import ranges


class ColumnSelector(SelectorMixin, SearchEstimator):
    support_: NDArray[np.bool_]

    @property
    def selected_indices_(self) -> Indices:
        """The selected columns' positions, ascending."""
        return np.flatnonzero(self._get_support_mask())

    @property
    def selected_ranges_(self) -> pd.DataFrame:
        """The selection as runs of neighbouring columns. A gap in the wavelengths ends a run."""
        return ranges(self._get_support_mask(), column_names(self))

    def transform(self, X: Any) -> Any:
        """Keep the selected columns of X."""
        check_is_fitted(self)
        if isinstance(X, pd.DataFrame) and not only_counts(X.columns):
            # scikit-learn checks only names that are text, and wavelengths are often numbers.
            X = X.rename(columns=str)
        return super().transform(X)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[Any]:
        """The selected columns' names."""
        check_is_fitted(self)
        # These are what scikit-learn passes for a table whose names are numbers.
        unnamed = default_names(self.n_features_in_)
        if input_features is not None and list(input_features) == unnamed:
            input_features = None
        names: NDArray[Any] = super().get_feature_names_out(input_features)
        return names

    def _get_support_mask(self) -> NDArray[np.bool_]:
        check_is_fitted(self)
        return self.support_

    def _as_trained(self, X: Any) -> Samples:
        """Refuses a table whose columns are not the training table's."""
        check_is_fitted(self)
        samples = as_new_samples(X)
        expected = given_names(self)
        if samples.columns is not None and expected is not None and samples.columns != expected:
            given = set(samples.columns)
            absent = [name for name in expected if name not in given]
            raise ValueError(
                "The feature names should match those that were passed during fit. "
                + (
                    f"X lacks {listing(absent)}."
                    if absent
                    else "Use X[selector.feature_names_in_]."
                )
            )
        self._require_training_width(samples)
        return samples

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
