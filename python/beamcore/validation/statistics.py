"""Scores of out-of-fold predictions, their intervals, and the stability of selections."""

import numpy as np
from scipy import special, stats

from beamcore.common.arrays import Floats, Indices, Mask

LEVEL = 0.95
INTERVAL_METHOD = (
    "influence functions summed within each group or sample (LeDell et al. 2015), on the {scale} "
    "scale, with the variance doubled because the folds' models share training samples"
)
# Each pair of samples in different folds acts twice: either one trains the model that judges the
# other. For a model that is all noise the two terms are equal, which doubles the variance.
_SHARED_TRAINING = 2


def comparable(scores: Floats, training: Floats, is_case: Mask) -> Floats:
    """Each score's place, from 0 to 1, among training scores in which the classes weigh the same.

    The order of `scores` is kept, beyond the training range too.
    """
    values, places = np.unique(training, return_inverse=True)
    weights = np.bincount(places, np.where(is_case, 1 / is_case.sum(), 1 / (~is_case).sum())) / 2
    ranks = np.cumsum(weights) - weights / 2
    beyond = scores - np.clip(scores, values[0], values[-1])
    beyond /= np.abs(beyond) + (values[-1] - values[0] or 1)
    room = np.where(beyond < 0, ranks[0], 1 - ranks[-1])
    return np.asarray(np.interp(scores, values, ranks) + beyond * room)


def placements(scores: Floats, is_case: Mask) -> Floats:
    """For each sample, the share of the other class that it is rightly ordered against."""
    others_below: Floats = stats.rankdata(scores)
    for side in (is_case, ~is_case):
        others_below[side] -= stats.rankdata(scores[side])
    shares = others_below / np.where(is_case, (~is_case).sum(), is_case.sum())
    return np.asarray(np.where(is_case, shares, 1 - shares))


def auc(scores: Floats, is_case: Mask) -> float:
    if is_case.all() or not is_case.any():
        return np.nan
    n_cases, rank_sum = is_case.sum(), stats.rankdata(scores)[is_case].sum()
    return float((rank_sum - n_cases * (n_cases + 1) / 2) / (n_cases * (~is_case).sum()))


def rmse(errors: Floats) -> float:
    return float(np.sqrt(np.mean(np.square(errors))))


def auc_interval(
    scores: Floats, is_case: Mask, clusters: Indices, *, is_out_of_fold: bool = True
) -> tuple[float, float]:
    shares = placements(scores, is_case)
    area = auc(scores, is_case)
    influence = (shares - area) / np.where(is_case, is_case.sum(), (~is_case).sum())
    # One more sample of the smaller class, placed at random, keeps a perfect AUC uncertain.
    n_fewer = min(len(np.unique(clusters[side])) for side in (is_case, ~is_case))
    center = (area * n_fewer + 0.25) / (n_fewer + 0.5)
    variance, quantile = _variance(influence, clusters, is_out_of_fold)
    half = quantile * np.sqrt(variance + (0.5 / (n_fewer + 1)) ** 2) / (center * (1 - center))
    lower, upper = special.expit(special.logit(center) + np.array([-half, half]))
    return float(min(lower, area)), float(max(upper, area))


def rmse_interval(
    errors: Floats, clusters: Indices, *, is_out_of_fold: bool = True
) -> tuple[float, float]:
    """`errors` has a row for each prediction, and a column for each target."""
    squares = np.square(errors).mean(axis=1)
    if (mean := squares.mean()) == 0:
        return 0.0, 0.0
    variance, quantile = _variance((squares / mean - 1) / len(squares), clusters, is_out_of_fold)
    lower, upper = np.sqrt(mean * np.exp(quantile * np.sqrt(variance) * np.array([-1, 1])))
    return float(lower), float(upper)


def stability_index(counts: Indices, n_folds: int, n_features: int) -> float:
    """Of Nogueira, Sechidis and Brown (2018): 1 for equal selections, about 0 for random ones."""
    shares = counts / n_folds
    mean_share = shares.sum() / n_features
    if n_folds < 2 or mean_share == 0:
        return np.nan
    if mean_share == 1:
        return 1.0
    variance = n_folds / (n_folds - 1) * np.sum(shares * (1 - shares)) / n_features
    return float(1 - variance / (mean_share * (1 - mean_share)))


def _variance(influence: Floats, clusters: Indices, is_out_of_fold: bool) -> tuple[float, float]:
    """With the quantile of Student's t that goes with it."""
    sums = np.bincount(np.unique(clusters, return_inverse=True)[1], influence)
    if (freedom := len(sums) - 1) == 0:
        return np.nan, np.nan
    variance = np.square(sums).sum() * len(sums) / freedom
    factor = _SHARED_TRAINING if is_out_of_fold else 1
    return float(factor * variance), float(stats.t.ppf((1 + LEVEL) / 2, freedom))
