"""What the classifiers of abundance tables share."""

from typing import Any, ClassVar

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from beamcore.beam import labels
from beamcore.beam.model_set import Conventions
from beamcore.common.estimator import SearchEstimator
from beamcore.common.samples import Samples, as_new_samples


class AbundanceClassifier(ClassifierMixin, SearchEstimator):
    normalize: str | None
    unknown_class: Any
    __metadata_request__fit: ClassVar = {"groups": True}

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of labelled samples that are called rightly. A rejected one is not."""
        samples = self._as_trained(X)
        given = labels.as_labels(y, samples)
        known = given != self.unknown_class
        weights = None if sample_weight is None else np.asarray(sample_weight)[known]
        return float(np.average((self.predict(samples) == given)[known], weights=weights))

    def _as_trained(self, X: Any) -> Samples:
        check_is_fitted(self)
        samples = as_new_samples(X)
        if samples.columns is None or not hasattr(self, "feature_names_in_"):
            self._require_training_width(samples)
        return samples

    def _remember_conventions(self, shared: Conventions) -> None:
        names = shared.columns.names
        self._remember_columns(len(names), list(names) if shared.columns.were_named else None)
        self.classes_ = np.sort(shared.classes)
        self.case_class_ = shared.classes[1]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.classifier_tags.poor_score = True  # on blobs, which are not abundances
        tags.input_tags.positive_only = self.normalize is not None
        return tags
