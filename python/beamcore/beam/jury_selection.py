"""Who sits on a jury, and with what weight."""

import warnings
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from beamcore.beam.config_schema import Voting
from beamcore.beam.jury import Jury
from beamcore.beam.model_set import ModelSet
from beamcore.beam.options import LANGUAGE, METRIC
from beamcore.beam.problem import Problem
from beamcore.common.samples import column_indices

_JURY_INTERVAL = {
    "threshold_ci_n_bootstrap": 1000,
    "threshold_ci_alpha": 0.05,
    "threshold_ci_frac_bootstrap": 0.8,
}
_PRUNING_PERMUTATIONS = 1000
_FEWEST_AFTER_PRUNING = 10
_BIN, _TER, _RATIO = (LANGUAGE.codes[name] for name in ("bin", "ter", "ratio"))


def form_jury(models: ModelSet, problem: Problem, settings: Voting) -> Jury | None:
    """`models` are best first. With no expert there is no jury, and a warning says why."""
    if (settings.method, settings.method_threshold) in [("Consensus", 0), ("Majority", 1)]:
        warnings.warn(
            f"With method_threshold {settings.method_threshold:g}, a {settings.method} jury calls "
            "one class only.",
            stacklevel=3,
        )
    if settings.use_fbm:
        models = models.family(problem.n_labelled, settings.fbm_ci_alpha, settings.fbm_ci_method)
    if settings.prune_before_voting:
        models = problem.assess(_pruned(models, problem)).distinct().best_first()
    models = _with_voting_thresholds(models, problem)
    weakest = np.minimum(models.rows["sensitivity"], models.rows["specificity"])
    experts = _diverse(models.take(np.flatnonzero(weakest >= settings.min_perf).tolist()), settings)
    roles = _roles(experts, settings)
    if not (roles != "none").any():
        warnings.warn(
            "There is no jury, since no model reaches min_perf or, if specialized, its thresholds. "
            f"The best reaches {weakest.max():.3f} in both sensitivity and specificity.",
            stacklevel=3,
        )
        return None
    if len(experts) < settings.min_experts:
        warnings.warn(f"The jury has {len(experts)} experts, fewer than min_experts.", stacklevel=3)

    kinds = set(roles.tolist()) - {"none"}
    weights = np.array(
        [1 / (len(kinds) * (roles == role).sum()) if role in kinds else 0 for role in roles]
    )
    jury = Jury(
        experts,
        weights,
        roles,
        settings.method,
        settings.method_threshold,
        settings.threshold_windows_pct / 100,
    )
    return (
        _with_best_threshold(jury, problem)
        if jury.threshold == 0 and jury.method == "Majority"
        else jury
    )


def _with_voting_thresholds(models: ModelSet, problem: Problem) -> ModelSet:
    """An expert must do well on both classes, so a lopsided metric gives way to Youden's index."""
    changes = _JURY_INTERVAL if problem.parameters["threshold_ci_n_bootstrap"] else {}
    problem = problem.with_settings(**changes, overfit_penalty=0)
    if METRIC.canonical("metric", problem.parameters["metric"]) in ("sensitivity", "specificity"):
        problem = problem.with_settings(metric="auc")
    assessed = problem.assess(models)
    assessed.rows["fit"] = models.rows["fit"]
    return assessed


def _pruned(models: ModelSet, problem: Problem) -> ModelSet:
    """Without the features that a model does better without, the worst first."""
    large = np.flatnonzero(models.rows["k"] > _FEWEST_AFTER_PRUNING)
    if len(large) == 0:
        return models
    losses = np.zeros(len(models.terms))
    losses[np.isin(models.term_owners, large)] = problem.importance(
        models.take(large.tolist()), _PRUNING_PERMUTATIONS
    )
    included = column_indices(
        "include_features", problem.parameters["include_features"], problem.samples
    )
    losses[np.isin(models.terms["column"], included)] = 0

    rows, signs = models.rows.copy(), models.terms["coefficient"]
    stays = np.ones(len(losses), dtype=bool)
    for row in large:
        own = np.flatnonzero(models.term_owners == row)
        for term in sorted(own[losses[own] < 0], key=losses.__getitem__):
            is_last_of_its_sign = (signs[own[stays[own]]] == signs[term]).sum() == 1
            if rows["k"][row] > _FEWEST_AFTER_PRUNING and not (
                is_last_of_its_sign and rows["language"][row] == _RATIO
            ):
                stays[term] = False
                rows["k"][row] -= 1
        if rows["language"][row] == _TER and (signs[own[stays[own]]] > 0).all():
            rows["language"][row] = _BIN
    return replace(models, rows=rows, terms=models.terms[stays])


def _diverse(models: ModelSet, settings: Voting) -> ModelSet:
    """Models of different forms or data types always count as different."""
    features, sizes = models.signed_features(), models.rows["k"]
    kinds = 2 * models.rows["data_type"] + (models.rows["language"] == _RATIO)
    holds = np.zeros((1 + max(map(max, features), default=0), len(models)), dtype=bool)
    for row, own in enumerate(features):
        holds[own, row] = True
    is_too_alike = np.zeros(len(models), dtype=bool)
    chosen = []
    for row, own in enumerate(features):
        if not is_too_alike[row]:
            chosen.append(row)
            n_shared = holds[own].sum(axis=0)
            n_in_either = sizes + len(own) - n_shared
            is_near = 100 * (n_in_either - n_shared) < settings.min_diversity * n_in_either
            is_too_alike |= is_near & (kinds == kinds[row])
    most = settings.max_experts
    if 0 < most < len(chosen):
        chosen = chosen[: most - 1 if most % 2 == 0 else most]  # an odd jury cannot tie
    return models.take(chosen)


def _roles(experts: ModelSet, settings: Voting) -> NDArray[np.str_]:
    if not settings.specialized:
        return np.full(len(experts), "both")
    finds_cases = experts.rows["sensitivity"] >= settings.specialized_sensitivity_threshold
    finds_controls = experts.rows["specificity"] >= settings.specialized_specificity_threshold
    return np.array(["none", "control", "case", "both"])[2 * finds_cases + finds_controls]


def _with_best_threshold(jury: Jury, problem: Problem) -> Jury:
    n = len(problem.codes)
    n_steps = 10 if n <= 50 else 20 if n <= 200 else 100
    shares = jury.decision_function(problem.samples)

    def youden_index(candidate: Jury) -> float:
        metrics = candidate.metrics(shares, problem.codes)
        return round(metrics["sensitivity"] + metrics["specificity"] - 1, 12)

    return max(
        (replace(jury, threshold=step / n_steps) for step in range(1, n_steps)), key=youden_index
    )
