"""The beam search as a scikit-learn classifier."""

import functools
import math
import os
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.utils.validation import check_is_fitted

from beamcore.beam import labels, outer_folds
from beamcore.beam.calibration import Calibration
from beamcore.beam.config import read_config
from beamcore.beam.config_schema import CrossValidation, Importance, Voting
from beamcore.beam.estimator import AbundanceClassifier
from beamcore.beam.findings import Findings
from beamcore.beam.importance import importance_table
from beamcore.beam.jury import Jury
from beamcore.beam.jury_selection import form_jury
from beamcore.beam.model_set import ModelSet, model_table
from beamcore.beam.options import beam_options
from beamcore.beam.problem import Problem
from beamcore.beam.signed_model import SignedModel
from beamcore.common.arrays import Floats
from beamcore.common.runtime import ProgressCallback

_FOLD_SETTINGS = ("fit_on_valid", "cv_best_models_ci_alpha", "cv_fbm_ci_method")


class BeamClassifier(AbundanceClassifier):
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
    k_penalty : float, default=0.0001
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
    narrow_pool : bool, default=True
        Each level draws on the survivors' features. False lets it draw on all selected ones.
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
    feature_penalties : dict, default=None
    user_penalties_weight : float, default=0
        The weight times the mean penalty of a model's features is taken off its fit.
    overfit_penalty : float, default=0
        Above 0, the metric is the mean over the inner folds of T - overfit_penalty * abs(T - V),
        where T is its value on the training part and V on the validation part.
    inner_folds : int or array of shape (n_samples,), default=5
        How many folds to draw, or each sample's fold.
    threshold_ci_n_bootstrap : int, default=0
        Resamples for an interval around the threshold. A score inside it is rejected.
    threshold_ci_alpha, threshold_ci_frac_bootstrap : float, default=0.05, 1
        The interval's alpha, and the share of each class in a resample.
    threshold_ci_penalty : float, default=0.5
        Times the share of rejected samples, taken off the fit.
    include_features, exclude_features : list of names or positions, default=None
        Features that must be in every model, or in none. Included ones count towards k.
    keep_trace : bool, default=True
        False returns models of the last level only.
    outer_folds : int, default=None
        Search each training part of this many folds, and pool their Families of Best Models.
    fit_on_valid : bool, default=False
        Rank a fold's models on its validation part.
    cv_best_models_ci_alpha, cv_fbm_ci_method : default=0.05, "wilson"
        Define the family of each fold, and the family that importance is measured on.
    voting, importance : bool or dict, default=False
        Form a jury, or measure permutation importance. A dict holds keys of the param.yaml
        section of that name.
    seed : int, default=0
        Seeds folds, resamples and permutations. A plain search draws nothing.
    case_class : label, default=None
        The class that a high score stands for. None is the later of the two in sorted order.
    unknown_class : label, default=None
        Samples with this label count only towards ``zscore`` and the rejection rate. It is also
        what a rejected sample is called.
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
    jury_ : Jury or None
    importance_ : DataFrame or None
        Each feature's fall in AUC when shuffled, its dispersion, and its share of the models.
    folds_ : DataFrame or None
        The size and mean metrics of each outer fold's family.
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
        k_penalty: float = 0.0001,
        fr_penalty: float = 0.0,
        bias_penalty: float = 0.0,
        k_start: int = 1,
        k_stop: int = 15,
        best_models_criterion: float = 10.0,
        fbm_ci_method: str = "wilson",
        max_nb_of_models: int | None = 10_000,
        min_beam_width: int = 50,
        narrow_pool: bool = True,
        n_models_kept: int = 1000,
        feature_selection_method: str = "wilcoxon",
        feature_minimal_prevalence_pct: float = 10.0,
        feature_minimal_feature_value: float | None = None,
        feature_maximal_adj_pvalue: float = 0.5,
        feature_minimal_log_abs_bayes_factor: float = 2.0,
        max_features_per_class: int | None = None,
        user_penalties_weight: float = 0.0,
        feature_penalties: Mapping[Any, float] | None = None,
        overfit_penalty: float = 0.0,
        inner_folds: int | Sequence[Any] = 5,
        threshold_ci_n_bootstrap: int = 0,
        threshold_ci_alpha: float = 0.05,
        threshold_ci_frac_bootstrap: float = 1.0,
        threshold_ci_penalty: float = 0.5,
        include_features: Sequence[str | int] | None = None,
        exclude_features: Sequence[str | int] | None = None,
        keep_trace: bool = True,
        outer_folds: int | None = None,
        fit_on_valid: bool = False,
        cv_best_models_ci_alpha: float = 0.05,
        cv_fbm_ci_method: str = "wilson",
        voting: bool | dict[str, Any] = False,
        importance: bool | dict[str, Any] = False,
        seed: int = 0,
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
        self.narrow_pool = narrow_pool
        self.n_models_kept = n_models_kept
        self.feature_selection_method = feature_selection_method
        self.feature_minimal_prevalence_pct = feature_minimal_prevalence_pct
        self.feature_minimal_feature_value = feature_minimal_feature_value
        self.feature_maximal_adj_pvalue = feature_maximal_adj_pvalue
        self.feature_minimal_log_abs_bayes_factor = feature_minimal_log_abs_bayes_factor
        self.max_features_per_class = max_features_per_class
        self.user_penalties_weight = user_penalties_weight
        self.feature_penalties = feature_penalties
        self.overfit_penalty = overfit_penalty
        self.inner_folds = inner_folds
        self.threshold_ci_n_bootstrap = threshold_ci_n_bootstrap
        self.threshold_ci_alpha = threshold_ci_alpha
        self.threshold_ci_frac_bootstrap = threshold_ci_frac_bootstrap
        self.threshold_ci_penalty = threshold_ci_penalty
        self.include_features = include_features
        self.exclude_features = exclude_features
        self.keep_trace = keep_trace
        self.outer_folds = outer_folds
        self.fit_on_valid = fit_on_valid
        self.cv_best_models_ci_alpha = cv_best_models_ci_alpha
        self.cv_fbm_ci_method = cv_fbm_ci_method
        self.voting = voting
        self.importance = importance
        self.seed = seed
        self.case_class = case_class
        self.unknown_class = unknown_class
        self.device = device
        self.on_progress = on_progress
        self.n_threads = n_threads

    @classmethod
    def from_config(cls, path: str | os.PathLike[str]) -> Self:
        """A classifier with the settings of a Gpredomics param.yaml. No data file is opened."""
        return cls(**read_config(path).estimator_parameters())

    def fit(self, X: Any, y: Any, groups: Any = None, *, strata: Any = None) -> Self:
        """Search X, samples by features, for models of the two classes in y.

        Folds are balanced within each class, and within each value of `strata`. Samples with
        the same `groups` share a fold. Only ``overfit_penalty`` and ``outer_folds`` draw folds.
        """
        self._forget_fit()
        beam_options(vars(self))
        CrossValidation.of_parameter("", {name: vars(self)[name] for name in _FOLD_SETTINGS})
        voting = Voting.of_parameter("voting", self.voting)
        importance = Importance.of_parameter("importance", self.importance)
        problem = self._problem(X, y, strata, groups)
        if (self.feature_penalties is None) != (self.user_penalties_weight == 0):
            warnings.warn(
                "Feature penalties and user_penalties_weight act only together.", stacklevel=2
            )

        folds: list[outer_folds.FoldResult] = []
        if self.outer_folds is None:
            search = problem.search()
            interruption = search.interruption
        else:
            folds, interruption = outer_folds.search_folds(problem)
            search = outer_folds.pooled(problem, folds)
        findings = Findings(
            search.models,
            search.levels,
            search.tested,
            search.too_few_passed,
            problem.n_labelled,
            _calibrator(search.models, problem),
            outer_folds.fold_table(folds) if folds else None,
        )
        self._adopt(findings)
        if interruption is not None:
            raise interruption

        if importance and self._is_on(importance, "compute_importance"):
            family = search.models.family(
                problem.n_labelled, self.cv_best_models_ci_alpha, self.cv_fbm_ci_method
            )
            families = [(fold.family, fold.judged_on) for fold in folds] or [(family, problem)]
            findings.importance = importance_table(families, importance)
        if voting and self._is_on(voting, "vote"):
            findings.jury = form_jury(search.models, problem, voting)
        return self

    def decision_function(self, X: Any) -> Floats:
        """The best model's margin over its threshold: above 0 for ``classes_[1]``.

        Columns are taken by name where both tables have names.
        """
        samples = self._as_trained(X)
        return _margins(self._findings.models, self.best_model_.decision_function(samples))

    def predict(self, X: Any) -> NDArray[Any]:
        """The class that the best model gives each sample, or ``unknown_class`` if none."""
        samples = self._as_trained(X)
        return self.best_model_.predict(samples)

    def predict_proba(self, X: Any) -> Floats:
        """The probability of each of ``classes_``, were both equally common.

        It is a logistic curve of the margin that crosses one half at the threshold, fitted to the
        training samples. Those chose the model too, so it is somewhat too confident.
        """
        margins = self.decision_function(X)
        second = self._findings.calibration.probabilities(margins)
        return np.column_stack([1 - second, second])

    def family(self, alpha: float = 0.05, method: str = "wald") -> pd.DataFrame:
        """The Family of Best Models: the rows of ``models_`` that are about as good as the best.

        Their fits lie above the lower end of a binomial interval, by `method`, around the best fit.
        """
        findings = self._fitted()
        return findings.models.family(findings.n_labelled, alpha, method).table()

    def evaluate_family(
        self, X: Any, y: Any, alpha: float = 0.05, method: str = "wald"
    ) -> dict[str, float]:
        """The mean of each metric over the models of :meth:`family`."""
        samples, findings = self._as_trained(X), self._findings
        codes = labels.codes_of(y, samples, self.best_model_)
        return findings.models.family(findings.n_labelled, alpha, method).mean_metrics(
            samples, codes
        )

    def assess(
        self, models: Sequence[SignedModel], X: Any, y: Any, *, strata: Any = None
    ) -> pd.DataFrame:
        """Thresholds and fits of your own models by these settings, as in ``models_``.

        It needs no fit and runs no search.
        """
        problem = self._problem(X, y, strata)
        if len(models) == 0:
            raise ValueError("models is empty. Give at least one SignedModel.")
        shared = problem.conventions
        rows, assessed = [], []
        for model in models:
            row, terms = problem.assess_compiled(model._compiled_for(problem.samples))
            relabelled = replace(model, classes=shared.classes, unknown_class=shared.unknown_class)
            rows.append(row)
            assessed.append(relabelled._as_assessed(row[0], terms))
        return model_table(np.concatenate(rows), assessed)

    @functools.cached_property
    def models_(self) -> pd.DataFrame:
        return self._fitted().models.table()

    @property
    def levels_(self) -> pd.DataFrame:
        return self._fitted().level_table()

    @property
    def features_(self) -> pd.DataFrame:
        return self._fitted().feature_table()

    @property
    def folds_(self) -> pd.DataFrame | None:
        return self._fitted().folds

    @property
    def importance_(self) -> pd.DataFrame | None:
        return self._fitted().importance

    @property
    def jury_(self) -> Jury | None:
        return self._fitted().jury

    @staticmethod
    def _is_on(section: Voting | Importance, switch: str) -> bool:
        """Giving a section turns it on, unless it holds its own switch as off."""
        return switch not in section.model_fields_set or bool(getattr(section, switch))

    def _fitted(self) -> Findings:
        check_is_fitted(self)
        return self._findings

    def _problem(self, X: Any, y: Any, strata: Any, groups: Any = None) -> Problem:
        self._require_target(y)
        problem = Problem.of(X, y, strata, groups, vars(self).copy())
        draws = [self.overfit_penalty, self.threshold_ci_n_bootstrap, self.outer_folds]
        return (
            problem.in_order_of_names()
            if any(draws) or (self.voting, self.importance) != (False, False)
            else problem
        )

    def _adopt(self, findings: Findings) -> None:
        self._findings = findings
        self._remember_conventions(findings.models.conventions)
        self.best_model_: SignedModel = findings.models.model(0)
        self.best_fit_ = float(findings.models.rows["fit"][0])
        self.n_models_scored_ = int(findings.levels["n_scored"].sum())
        self.too_few_features_passed_ = findings.too_few_passed


def _case_is_second(models: ModelSet) -> bool:
    control, case = models.conventions.classes
    return bool(case > control)


def _margins(models: ModelSet, scores: Floats) -> Floats:
    """Of the best model. A score equal to its threshold is a case, and 0 means the first class."""
    threshold = float(models.rows["threshold"][0])
    if _case_is_second(models):
        return scores - math.nextafter(threshold, -math.inf)
    return threshold - scores


def _calibrator(models: ModelSet, problem: Problem) -> "functools.partial[Calibration]":
    known = problem.codes != labels.UNKNOWN
    scores = models.take([0]).compiled().scores(problem.samples.values, None)[0]
    is_second = (problem.codes == labels.CASE) == _case_is_second(models)
    return functools.partial(Calibration.fit, _margins(models, scores)[known], is_second[known])
