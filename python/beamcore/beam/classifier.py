"""The beam search as a scikit-learn classifier."""

import functools
import math
import os
import warnings
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from beamcore import _core
from beamcore.beam import labels
from beamcore.beam.config import read_config
from beamcore.beam.findings import Findings
from beamcore.beam.options import beam_options
from beamcore.beam.signed_model import SignedModel, TrainingColumns
from beamcore.common.estimator import SearchEstimator
from beamcore.common.runtime import ProgressCallback, listener, thread_count
from beamcore.common.samples import Floats, as_samples, default_names, require_same_rows


class BeamClassifier(ClassifierMixin, SearchEstimator):
    """Search for a classifier that adds and subtracts a few features.

    Features are pre-selected and given a sign one by one. Models then grow by a feature a level,
    each level drawing on the survivors of the last. Fits guided the search, so they are selection
    scores: they overstate how a model does on new samples.

    Parameters
    ----------
    method : {"LimitedExhaustive", "ParallelForward"}, default="LimitedExhaustive"
        Try every set of the survivors' features, or add one feature to each survivor.
    language : {"ter", "bin", "ratio"} or a list of them, default="ter"
    data_type : {"log", "raw", "prev", "zscore"} or a list of them, default="log"
        See :class:`SignedModel` for both.
    normalize : {"total", None}, default="total"
        Divide each sample by its total, so that counts, percentages and fractions agree.
    epsilon : float, default=1e-5
        The limit of detection for ``prev`` and ``log``, and the offset of a ratio's denominator.
    metric : str, default="auc"
        Or "mcc", "f1_score", "g_mean", "sensitivity", "specificity", "ppv" or "npv".
    k_penalty : float, default=0.001
        Taken off the fit for each feature.
    fr_penalty : float, default=0
        The weight of the other rate in a search by sensitivity or specificity.
    bias_penalty : float, default=0
        Times the shortfall from 1 of a sensitivity or specificity below 0.5, taken off the fit.
    k_start, k_stop : int, default=1, 15
        The first and last model size.
    best_models_criterion : float, default=10
        Above 1, the percentage of a level that survives. Otherwise the alpha of its Family of
        Best Models, where a smaller alpha is a wider family.
    fbm_ci_method : str, default="wilson"
        Or "wald", "wald_continuity", "agresti_coull" or "clopper_pearson".
    max_nb_of_models : int or None, default=10000
        About the most feature sets in a level. 0 or None is no cap.
    min_beam_width : int, default=50
        The fewest survivors of a level.
    n_models_kept : int, default=1000
        The best models to return, beside the best of each size.
    feature_selection_method : {"wilcoxon", "studentt", "bayesian_fisher"}, default="wilcoxon"
    feature_minimal_prevalence_pct : float, default=10
        A feature must be non-zero in this share of at least one class.
    feature_minimal_feature_value : float or None, default=None
        Its mean must reach this in at least one class.
    feature_maximal_adj_pvalue : float, default=0.5
        The false discovery rate. If fewer than 10 features pass, the best 10 are searched.
    feature_minimal_log_abs_bayes_factor : float, default=2
        The cut for "bayesian_fisher".
    max_features_per_class : int or None, default=None
        The most features of each sign. 0 or None is all.
    case_class : label, default=None
        The class that a high score stands for. None is the later of the two in sorted order.
    unknown_class : label, default=None
        Samples with this label count only towards the means and deviations of ``zscore``.
    device : {"cpu", "cuda", "auto"}, default="cpu"
        Where large levels are scored. The result does not depend on it. If there is no GPU, or it
        lacks memory, "cuda" raises DeviceError and "auto" uses the CPU with a warning.
    on_progress : callable, default=None
        Called with a :class:`Progress` after each level, and every 50 ms within one. An exception
        from it stops the search as Ctrl-C does, with the finished levels left usable.
    n_threads : int or None, default=None
        None means the cores that the process may use. The result does not depend on it.

    Attributes
    ----------
    best_model_ : SignedModel
    best_fit_ : float
    n_models_scored_ : int
    models_ : DataFrame
        The returned models, best first, with their training metrics. ``model`` holds each one.
    levels_ : DataFrame
        ``k``, ``n_scored``, ``best_fit`` and ``device`` of each level.
    features_ : DataFrame
        Each tested feature's sign, statistic, p, q and whether it was selected, in rank order.
    too_few_features_passed_ : bool
        Whether the most significant features were searched because fewer than 10 passed.
    classes_ : ndarray of shape (2,)
    case_class_ : label

    Examples
    --------
    >>> from beamcore import BeamClassifier, datasets
    >>> cohort = datasets.simulate_cohort(n_samples=200, n_features=300)
    >>> classifier = BeamClassifier(k_stop=4).fit(cohort.X, cohort.y)
    >>> classifier.levels_["k"].tolist()
    [1, 2, 3, 4]
    """

    _findings: Findings

    def __init__(
        self,
        *,
        method: str = "LimitedExhaustive",
        language: str | Sequence[str] = "ter",
        data_type: str | Sequence[str] = "log",
        normalize: str | None = "total",
        epsilon: float = 1e-5,
        metric: str = "auc",
        k_penalty: float = 0.001,
        fr_penalty: float = 0.0,
        bias_penalty: float = 0.0,
        k_start: int = 1,
        k_stop: int = 15,
        best_models_criterion: float = 10.0,
        fbm_ci_method: str = "wilson",
        max_nb_of_models: int | None = 10_000,
        min_beam_width: int = 50,
        n_models_kept: int = 1000,
        feature_selection_method: str = "wilcoxon",
        feature_minimal_prevalence_pct: float = 10.0,
        feature_minimal_feature_value: float | None = None,
        feature_maximal_adj_pvalue: float = 0.5,
        feature_minimal_log_abs_bayes_factor: float = 2.0,
        max_features_per_class: int | None = None,
        case_class: Any = None,
        unknown_class: Any = None,
        device: str = "cpu",
        on_progress: ProgressCallback | None = None,
        n_threads: int | None = None,
    ) -> None:
        self.method = method
        self.language = language
        self.data_type = data_type
        self.normalize = normalize
        self.epsilon = epsilon
        self.metric = metric
        self.k_penalty = k_penalty
        self.fr_penalty = fr_penalty
        self.bias_penalty = bias_penalty
        self.k_start = k_start
        self.k_stop = k_stop
        self.best_models_criterion = best_models_criterion
        self.fbm_ci_method = fbm_ci_method
        self.max_nb_of_models = max_nb_of_models
        self.min_beam_width = min_beam_width
        self.n_models_kept = n_models_kept
        self.feature_selection_method = feature_selection_method
        self.feature_minimal_prevalence_pct = feature_minimal_prevalence_pct
        self.feature_minimal_feature_value = feature_minimal_feature_value
        self.feature_maximal_adj_pvalue = feature_maximal_adj_pvalue
        self.feature_minimal_log_abs_bayes_factor = feature_minimal_log_abs_bayes_factor
        self.max_features_per_class = max_features_per_class
        self.case_class = case_class
        self.unknown_class = unknown_class
        self.device = device
        self.on_progress = on_progress
        self.n_threads = n_threads

    @classmethod
    def from_config(cls, path: str | os.PathLike[str]) -> Self:
        """A classifier with the settings of a Gpredomics param.yaml. No data file is opened."""
        return cls(**read_config(path).estimator_parameters())

    def fit(self, X: Any, y: Any) -> Self:
        """Search X, samples by features, for models of the two classes in y."""
        self._forget_fit()
        options = beam_options(vars(self))
        samples = as_samples(X)
        self._require_target(y)
        given = labels.as_labels(y)
        require_same_rows(samples, y if isinstance(y, pd.Series) else given)
        classes = labels.find_classes(given, self.unknown_class)
        roles = labels.control_and_case(classes, self.case_class)
        found, interruption = _core.beam(
            samples.values,
            labels.encode(given, roles, self.unknown_class),
            samples.columns,
            options,
            thread_count(self.n_threads),
            listener(self.on_progress),
        )
        gpu_failure = found.pop("gpu_failure")
        names = samples.columns or default_names(samples.n_features)
        findings = Findings(
            **found,
            columns=TrainingColumns(names, were_named=samples.columns is not None),
            classes=roles,
            epsilon=options.epsilon,
            normalize="total" if options.normalize else None,
        )
        self._adopt(findings, classes)
        if gpu_failure:
            warnings.warn(f"The search ran on the CPU. {gpu_failure}", stacklevel=2)
        if interruption is not None:
            raise interruption
        return self

    def decision_function(self, X: Any) -> Floats:
        """The best model's margin over its threshold: above 0 for ``classes_[1]``.

        Columns are taken by name where both tables have names.
        """
        check_is_fitted(self)
        samples = as_samples(X.to_frame().T if isinstance(X, pd.Series) else X)
        if samples.columns is None or self._given_names() is None:
            self._require_training_width(samples)
        scores = self.best_model_.decision_function(samples)
        threshold = float(self._findings.models["threshold"][0])
        # A score equal to the threshold is a case, and a margin of 0 is classes_[0].
        if self.case_class_ == self.classes_[1]:
            return scores - math.nextafter(threshold, -math.inf)
        return threshold - scores

    def predict(self, X: Any) -> NDArray[Any]:
        """The class that the best model gives each sample."""
        is_second = self.decision_function(X) > 0
        return self.classes_[is_second.astype(np.intp)]

    @functools.cached_property
    def models_(self) -> pd.DataFrame:
        check_is_fitted(self)
        return self._findings.model_table()

    @property
    def levels_(self) -> pd.DataFrame:
        check_is_fitted(self)
        return self._findings.level_table()

    @property
    def features_(self) -> pd.DataFrame:
        check_is_fitted(self)
        return self._findings.feature_table()

    def _adopt(self, findings: Findings, classes: NDArray[Any]) -> None:
        self._findings = findings
        columns = findings.columns
        self._remember_columns(
            len(columns.names), list(columns.names) if columns.were_named else None
        )
        self.classes_ = classes
        self.case_class_ = findings.classes[1]
        self.best_model_: SignedModel = findings.model(0)
        self.best_fit_ = float(findings.models["fit"][0])
        self.n_models_scored_ = int(findings.levels["n_scored"].sum())
        self.too_few_features_passed_ = findings.too_few_passed

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.classifier_tags.poor_score = True  # on blobs, which are not abundances
        tags.input_tags.positive_only = self.normalize is not None
        return tags
