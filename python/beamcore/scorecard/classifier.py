"""The bagged scorecard as a scikit-learn classifier."""

import copy
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import special
from sklearn.utils.validation import check_is_fitted

from beamcore.beam.classifier import BeamClassifier
from beamcore.beam.estimator import AbundanceClassifier
from beamcore.beam.options import beam_options
from beamcore.beam.problem import Problem
from beamcore.common.arrays import Floats
from beamcore.common.runtime import ProgressCallback
from beamcore.common.settings import count, optional_count, share
from beamcore.common.workers import run_tasks
from beamcore.scorecard.bagging import Bag, Member, search_member, summed
from beamcore.scorecard.card import Scorecard

_AS_IN_A_SEARCH = "normalize exclude_features k_stop case_class unknown_class seed n_threads"


class BaggedBeamClassifier(AbundanceClassifier):
    """Sum many narrow searches on subsamples into one scorecard of whole points.

    Each feature is turned into a few steps, such as "above 0.1% of the sample". Each search adds
    and subtracts steps on its own subsample. A step's points are the searches that added it, less
    those that subtracted it, so they also show how stable it is.

    Parameters
    ----------
    n_estimators : int, default=100
        The number of searches.
    max_features : int or None, default=None
        Keep this many features: those with the most points.
    n_cuts : int, default=5
        Each feature is cut at this many quantiles, and at its least value.
    k_stop : int, default=30
        The most steps in one search's model.
    sample_fraction : float, default=0.5
        The share of each class's samples, or groups, that a search sees.
    feature_fraction : float, default=0.4
        The share of the steps that a search sees. It sees at least 150.
    normalize, exclude_features, case_class, unknown_class
        As for :class:`BeamClassifier`.
    seed : int, default=0
    on_progress : callable, default=None
        Called with a :class:`Progress` after each search. An exception from it stops the fit as
        Ctrl-C does, with the finished searches summed.
    n_threads : int or None, default=None
        None means the cores that the process may use.
    n_jobs : int or None, default=None
        joblib's workers. The result depends on neither.

    Attributes
    ----------
    scorecard_ : Scorecard
    n_estimators_ : int
        The searches that were summed.
    classes_ : ndarray of shape (2,)
    case_class_ : label

    Examples
    --------
    >>> from beamcore import BaggedBeamClassifier, datasets
    >>> cohort = datasets.simulate_cohort(n_samples=200, n_features=300)
    >>> classifier = BaggedBeamClassifier(n_estimators=20, max_features=6).fit(cohort.X, cohort.y)
    >>> len(classifier.scorecard_.features)
    6
    """

    def __init__(
        self,
        *,
        n_estimators: int = 100,
        max_features: int | None = None,
        n_cuts: int = 5,
        k_stop: int = 30,
        sample_fraction: float = 0.5,
        feature_fraction: float = 0.4,
        normalize: str | None = "total",
        exclude_features: Sequence[str | int] | None = None,
        case_class: Any = None,
        unknown_class: Any = None,
        seed: int = 0,
        on_progress: ProgressCallback | None = None,
        n_threads: int | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.max_features = max_features
        self.n_cuts = n_cuts
        self.k_stop = k_stop
        self.sample_fraction = sample_fraction
        self.feature_fraction = feature_fraction
        self.normalize = normalize
        self.exclude_features = exclude_features
        self.case_class = case_class
        self.unknown_class = unknown_class
        self.seed = seed
        self.on_progress = on_progress
        self.n_threads = n_threads
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Samples with the same `groups` enter a subsample together."""
        self._forget_fit()
        n_searches = count("n_estimators", self.n_estimators)
        optional_count("max_features", self.max_features)
        settings = {name: vars(self)[name] for name in _AS_IN_A_SEARCH.split()}
        screening = vars(BeamClassifier(**settings, feature_minimal_prevalence_pct=0))
        beam_options(screening)
        self._require_target(y)
        problem = Problem.of(X, y, None, groups, screening)
        bag = Bag.of(
            problem,
            count("n_cuts", self.n_cuts, most=100),
            sample_fraction=share("sample_fraction", self.sample_fraction),
            feature_fraction=share("feature_fraction", self.feature_fraction),
            k_stop=self.k_stop,
            seed=self.seed,
        )
        execution = {name: vars(self)[name] for name in ("n_jobs", "n_threads", "on_progress")}
        members: list[Member] = []
        try:
            for member in run_tasks(
                search_member, bag, n_searches, **execution, is_thread_safe=True
            ):
                members.append(member)
        finally:
            if members:
                self._adopt(summed(bag, members, problem), len(members))
        return self

    def cut(self, max_features: int) -> Self:
        """A fitted copy with only the weightiest features. There is no new search."""
        card = self._card()
        shorter = copy.copy(self)
        shorter.max_features = min(max_features, len(card.features))
        shorter._adopt(card.cut(max_features), self.n_estimators_)
        return shorter

    def decision_function(self, X: Any) -> Floats:
        """The points' margin over the threshold: above 0 for ``classes_[1]``."""
        card = self._card()
        margins = card.decision_function(self._as_trained(X)) - card.threshold + 0.5
        return margins if self.case_class_ == self.classes_[1] else -margins

    def predict(self, X: Any) -> NDArray[Any]:
        return self._card().predict(self._as_trained(X))

    def predict_proba(self, X: Any) -> Floats:
        """The probability of each of ``classes_``, were both equally common.

        It is a logistic curve, fitted to each training sample's points from the searches that did
        not see it.
        """
        second = special.expit(self.decision_function(X) * self._card().ladders[-1].slope)
        return np.column_stack([1 - second, second])

    def explain(self, sample: Any) -> pd.DataFrame:
        """One sample's score, feature by feature. See :meth:`Scorecard.explain`."""
        return self._card().explain(self._as_trained(sample))

    def _card(self) -> Scorecard:
        check_is_fitted(self)
        return self.scorecard_

    def _adopt(self, card: Scorecard, n_searches: int) -> None:
        self._remember_conventions(card.conventions)
        self.scorecard_ = card if self.max_features is None else card.cut(self.max_features)
        self.n_estimators_ = n_searches
