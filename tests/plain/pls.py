"""PLS by textbook deflation in extended precision, refitted for every candidate."""

import numpy as np

WIDE = np.longdouble


def norm(a):
    return np.sqrt((a * a).sum())


def leading_direction(cross):
    cross = cross / norm(cross)
    u = np.linalg.eigh((cross.T @ cross).astype(float))[1][:, -1]
    w = cross @ u
    return w / norm(w)


def standardizer(train, center, scale):
    constant = (train == train[0]).all(axis=0)
    mean = np.where(constant, train[0], train.mean(axis=0)) if center else 0
    deviation = np.sqrt(((train - mean) ** 2).sum(axis=0) / (len(train) - 1))
    return mean, np.where(deviation > 0, deviation, 1) if scale else 1


def components(E, F, T, n_components, solver):
    """Each component's unit weights, training scores, held-out scores and y loadings."""
    limit = (len(E) + n_components) * 2.0**-52 * norm(E) * norm(F)
    cross, basis = E.T @ F, []
    for _ in range(n_components):
        if solver == "nipals" or F.shape[1] == 1:
            cross = E.T @ F
        if not norm(cross) > limit:
            return
        w = leading_direction(cross)
        t, t_new = E @ w, T @ w
        p, c = E.T @ t / (t @ t), F.T @ t / (t @ t)
        E, F, T = E - np.outer(t, p), F - np.outer(t, c), T - np.outer(t_new, p)
        yield w, t, t_new, c
        for v in basis * 2:
            p = p - v * (v @ p)
        basis.append(p / norm(p))
        for v in basis:
            cross = cross - np.outer(v, v @ cross)


def predictions(X, Y, X_new, *, n_components, solver="simpls", **switches):
    """The predictions with 1, 2, ... n_components."""
    X, Y, X_new = (np.asarray(a, dtype=WIDE) for a in (X, Y, X_new))
    x_mean, x_scale = standardizer(X, switches.get("center_x", True), switches.get("scale_x"))
    y_mean, y_scale = standardizer(Y, switches.get("center_y", True), switches.get("scale_y"))
    E, F, T = (X - x_mean) / x_scale, (Y - y_mean) / y_scale, (X_new - x_mean) / x_scale
    fitted = np.zeros((n_components, len(T), Y.shape[1]), dtype=WIDE)
    for a, (_, _, t_new, c) in enumerate(components(E, F, T, n_components, solver)):
        fitted[a:] += np.outer(t_new, c)
    return fitted * y_scale + y_mean


def contiguous_folds(n, n_folds):
    fold_of = np.minimum(np.arange(n) // (n // n_folds), n_folds - 1)
    return [(np.flatnonzero(fold_of != f), np.flatnonzero(fold_of == f)) for f in range(n_folds)]


def first_best(scores):
    return next(i for i, score in enumerate(scores) if score <= min(scores) * (1 + 1e-9))


def cross_validate(X, Y, columns, folds, *, choose_components=False, **pls):
    """The pooled RMSE, the number of components, and each fold's RMSE."""
    X = X[:, sorted(columns)]
    errors = [(predictions(X[a], Y[a], X[b], **pls) - Y[b]) ** 2 for a, b in folds]
    pooled = np.sqrt(np.concatenate(errors, axis=1).mean(axis=(1, 2))).astype(float)
    a = first_best(pooled) if choose_components else len(pooled) - 1
    return pooled[a], a + 1, [float(np.sqrt(fold[a].mean())) for fold in errors]


def eliminate(score, p, groups, *, n_steps, min_features, beam_width=1, removals_per_step=1):
    """The best subset of each step. `score` gives a subset's RMSE."""

    def best_first(subsets):
        subsets = list(subsets)
        scores = [score(subset) for subset in subsets]
        while subsets:
            best = first_best(scores)
            scores.pop(best)
            yield subsets.pop(best)

    def children(subset):
        def spare(of):
            return [g for g in groups if g <= of and len(of - g) >= min_features]

        if removals_per_step == 1:
            return [subset - group for group in spare(subset)]
        leaving, runners_up = [], []
        for group in (subset - child for child in best_first(subset - g for g in spare(subset))):
            if len(leaving) == removals_per_step:
                runners_up.append(group)
            elif group in spare(subset.difference(*leaving)):
                leaving.append(group)
        if len(leaving) < 2:
            return [subset - group for group in spare(subset)]
        rest, last = subset.difference(*leaving[:-1]), [leaving[-1], *runners_up[: beam_width - 1]]
        return [rest - group for group in spare(rest) if group in last]

    beam, path = [frozenset(range(p))], []
    while len(path) < n_steps:
        ranked = best_first(child for subset in beam for child in children(subset))
        beam = list(dict.fromkeys(ranked))[:beam_width]
        if not beam:
            break
        path.append(beam[0])
    return path
