"""The beam search by brute force. Features are numbered by their pre-selection rank."""

import itertools
import math
from collections import Counter
from typing import NamedTuple

import numpy as np
from scipy import stats

DATA_TYPES = ["raw", "prev", "log", "zscore"]


class Model(NamedTuple):
    features: tuple
    language: str
    data_type: str
    fit: float
    threshold: float
    auc: float
    sensitivity: float
    specificity: float

    def order(self):
        kind = (self.language == "ratio", DATA_TYPES.index(self.data_type))
        return (-round(self.fit * 1e6), len(self.features), self.features, kind)


def as_fractions(X):
    totals = np.array([math.fsum(row) or 1.0 for row in X])
    return (X / totals[:, None]).astype(np.float32).astype(float)


def transformed(column, data_type, epsilon):
    if data_type == "prev":
        return (column > epsilon).astype(float)
    if data_type == "log":
        return np.array([math.log(max(x, epsilon) / epsilon) for x in column])
    if data_type == "zscore":
        centred = column - math.fsum(column) / len(column)
        return centred / (math.sqrt(math.fsum(centred * centred) / len(column)) or 1)
    return column


def scores_of(columns, signs, language, epsilon):
    zeros = np.zeros(len(columns[0]))
    if language != "ratio":
        return sum((sign * column for column, sign in zip(columns, signs, strict=True)), zeros)
    above = sum((c for c, sign in zip(columns, signs, strict=True) if sign > 0), zeros)
    below = sum((c for c, sign in zip(columns, signs, strict=True) if sign < 0), zeros)
    return ratio(above, below + epsilon)


def ratio(a, b):
    return np.divide(a, b, out=np.zeros(np.broadcast(a, b).shape), where=np.asarray(b) != 0)


def objectives(tp, fp, tn, fn, r):
    se, sp, ppv = ratio(tp, tp + fn), ratio(tn, tn + fp), ratio(tp, tp + fp)
    return {
        "auc": se + sp - 1,
        "sensitivity": (se + r * sp) / (1 + r),
        "specificity": (sp + r * se) / (1 + r),
        "mcc": ratio(tp * tn - fp * fn, np.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn))),
        "ppv": ppv,
        "npv": ratio(tn, tn + fn),
        "f1_score": ratio(2 * ppv * se, ppv + se),
        "g_mean": np.sqrt(se * sp),
    }


def merge_near_ties(scores):
    lowest, merged = -math.inf, {}
    for score in sorted(set(scores.tolist())):
        if score - lowest >= 2**-52:
            lowest = score
        merged[score] = lowest
    return np.array([merged[score] for score in scores.tolist()])


def judge(scores, y, metric, fr_penalty):
    """The raw fit, then the threshold, AUC, sensitivity and specificity."""
    scores = merge_near_ties(scores)
    cases, controls = np.sort(scores[y == 1]), np.sort(scores[y == 0])
    wins = np.searchsorted(controls, cases, "left") + np.searchsorted(controls, cases, "right")
    auc = wins.sum() / (2 * len(cases) * len(controls))
    thresholds = np.append(np.unique(scores), scores.max() + max(1, abs(scores.max()) * 2**-52))
    fn, tn = (np.searchsorted(part, thresholds).astype(float) for part in (cases, controls))
    tp, fp = len(cases) - fn, len(controls) - tn
    values = objectives(tp, fp, tn, fn, fr_penalty)[metric]
    best = np.argmax(values >= values.max() - 1e-13)
    raw_fit = auc if metric == "auc" else values[best]
    return raw_fit, thresholds[best], auc, tp[best] / len(cases), tn[best] / len(controls)


def lower_bound(method, p, n, alpha):
    p, z = min(max(p, 0), 1), stats.norm.isf(alpha / 2)
    if method == "clopper_pearson":
        x = math.floor(p * n + 0.5)
        return stats.beta.ppf(alpha / 2, x, n - x + 1) if x else 0
    if method == "wilson":
        spread = z * math.sqrt(p * (1 - p) / n + z * z / (4 * n * n))
        return max((p + z * z / (2 * n) - spread) / (1 + z * z / n), 0)
    if method == "agresti_coull":
        p, n = (p * n + z * z / 2) / (n + z * z), n + z * z
    return max(p - z * math.sqrt(p * (1 - p) / n) - 0.5 / n * (method == "wald_continuity"), 0)


class Search:
    """X holds the selected columns in rank order, included ones first, and y holds 0, 1 and 2."""

    def __init__(self, X, y, signs, penalties, settings):
        vars(self).update(settings)
        self.y, self.signs, self.penalties = y, signs, penalties
        self.forced = tuple(range(len(self.include_features or ())))
        self.languages = set(self.language.split(","))
        self.values = {
            data_type: [transformed(column, data_type, self.epsilon) for column in X.T]
            for data_type in self.data_type.split(",")
        }

    def run(self):
        """Each level's models, best first."""
        first_k = max(self.k_start, len(self.forced))
        levels, sets = [], self.subsets(range(len(self.signs)), first_k)
        for k in range(first_k, self.k_stop + 1):
            models = [m for features in sets for m in self.models_of(features)]
            if k == len(self.forced):
                levels += [sorted(models, key=Model.order)] * bool(models)
                sets = self.subsets(range(len(self.signs)), k + 1)
                continue
            if not models:
                break
            levels.append(sorted(models, key=Model.order))
            survivors = self.survivors(levels[-1])
            pool = self.pool(survivors, k + 1)
            forward = self.method == "ParallelForward"
            sets = self.extensions(survivors, pool) if forward else self.subsets(pool, k + 1)
        return levels

    def languages_of(self, features):
        signs = {self.signs[f] for f in features}
        any_sum = "ter" in self.languages or ("ratio" in self.languages and len(features) == 1)
        if signs == {1}:
            return ["bin"] * (any_sum or "bin" in self.languages)
        return ["ter"] * any_sum + ["ratio"] * ("ratio" in self.languages and len(signs) == 2)

    def models_of(self, features):
        for language, data_type in itertools.product(self.languages_of(features), self.values):
            yield self.model(features, language, data_type)

    def model(self, features, language, data_type):
        columns = [self.values[data_type][f] for f in features]
        scores = scores_of(columns, [self.signs[f] for f in features], language, self.epsilon)
        known = self.y != 2
        fit, *rest = judge(scores[known], self.y[known], self.metric, self.fr_penalty)
        if self.overfit_penalty:
            parts = [known & (self.inner_folds == fold) for fold in set(self.inner_folds)]
            trained, validated = (
                np.array(
                    [
                        judge(scores[rows], self.y[rows], self.metric, self.fr_penalty)[0]
                        for rows in masks
                    ]
                )
                for masks in ([known & ~part for part in parts], parts)
            )
            fit = np.mean(trained - self.overfit_penalty * abs(trained - validated))
        fit -= self.user_penalties_weight * np.mean([max(self.penalties[f], 0) for f in features])
        fit -= len(features) * self.k_penalty
        fit -= self.bias_penalty * sum(1 - rate for rate in rest[-2:] if rate < 0.5)
        return Model(features, language, data_type, fit, *rest)

    def of_sign(self, features, sign):
        return [f for f in features if self.signs[f] == sign]

    def subsets(self, pool, k):
        pool, k = [f for f in pool if f not in self.forced], k - len(self.forced)
        lists, cap = [pool], self.max_nb_of_models
        if cap and math.comb(len(pool), k) > cap:
            m = max(m for m in range(k, len(pool)) if math.comb(m, k) <= cap)
            negative, positive, h = self.of_sign(pool, -1), self.of_sign(pool, 1), m // 2
            if len(negative) < h:
                both = negative + positive[: m - len(negative)]
            elif len(positive) < h or h + len(positive) < k:
                both = positive + negative[: m - len(positive)]
            else:
                both = negative[:h] + positive[: m - h]
            lists = [positive[:m]] if self.languages == {"bin"} else [both]
            if "bin" in self.languages and len(positive[:m]) > k:
                lists.append(positive[:m])
        sets = {self.forced + s for s in itertools.combinations(sorted(lists[0]), k)}
        for features in lists[1:]:  # bin's own list
            if all(self.signs[f] > 0 for f in self.forced):
                sets |= {self.forced + s for s in itertools.combinations(features, k)}
        return sets

    def survivors(self, models):
        criterion = self.best_models_criterion
        if criterion > 1:
            count = math.floor(len(models) * criterion / 100)
        else:
            bound = lower_bound(self.fbm_ci_method, models[0].fit, (self.y != 2).sum(), criterion)
            count = sum(model.fit > bound for model in models)
        return [model.features for model in models[: max(count, self.min_beam_width)]]

    def pool(self, survivors, k):
        counts, n = Counter(itertools.chain(*survivors)), len(survivors)
        pool = set(counts)
        if self.best_models_criterion > 1:
            pool = {f for f in counts if counts[f] >= math.ceil(n / 100)}
            pool.update(*survivors[: math.ceil(n / 10)])
            by_count = sorted(counts, key=lambda f: (-counts[f], f))
            for sign in (-1, 1) if "ratio" in self.languages and k > 2 else ():
                pool.update(self.of_sign(by_count, sign)[: max(1, n // 2)])
        for sign in (-1, 1) if self.languages == {"ratio"} else ():
            if not self.of_sign(pool, sign):
                pool.update(self.of_sign(range(len(self.signs)), sign)[: self.min_beam_width])
        return sorted(pool)

    def extensions(self, survivors, pool):
        cap = self.max_nb_of_models
        if cap and len(survivors) * len(pool) > cap:
            survivors = survivors[: max(cap // len(pool), 5)]
        return {tuple(sorted((*s, f))) for s in survivors for f in pool if f not in s}
