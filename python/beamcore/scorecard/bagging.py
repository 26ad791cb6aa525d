"""From samples to a scorecard: cuts, subsamples, a narrow search on each, and their sum."""

import functools
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import sparse

from beamcore import _core
from beamcore.beam.labels import CASE, CONTROL, UNKNOWN
from beamcore.beam.options import NO_ARRAYS, beam_options
from beamcore.beam.problem import Problem
from beamcore.common.arrays import Floats, Indices, Mask
from beamcore.common.folds import Codes
from beamcore.common.runtime import finished
from beamcore.scorecard.card import Ladder, Scorecard, cuts_passed, feature_values

# More features than this are screened by their rank tests, to bound the time and the memory.
_MOST_FEATURES = 2000
# A step must leave this share of the samples on either side.
_LEAST_SHARE = 0.04
# Sampling steps pays only where there are many.
_LEAST_STEPS_SEARCHED = 150
_LEAST_SLOPE = 1e-6
_MEMBER_SEARCH = {
    "method": "ParallelForward",
    "language": "ter",
    "data_type": "prev",
    "normalize": None,
    "k_penalty": 0,
    "narrow_pool": False,
    "best_models_criterion": math.nextafter(1, 2),  # per cent
    "min_beam_width": 1,
    "n_models_kept": 1,
    "feature_minimal_prevalence_pct": 0,
    "feature_maximal_adj_pvalue": 1,
}


class Member(NamedTuple):
    rows: Mask  # that it was searched on
    steps: Indices
    signs: Indices


@dataclass(frozen=True)
class Bag:
    """All that a member's search needs. A step is a feature with a cut."""

    is_above: Mask  # steps by labelled samples
    column_of: Indices
    cut_of: Floats
    codes: Codes
    group_of: Indices
    sample_fraction: float
    feature_fraction: float
    k_stop: int
    seed: int

    @classmethod
    def of(cls, problem: Problem, n_cuts: int, **settings: Any) -> Self:
        problem = problem.in_order_of_names()
        problem = problem.rows(problem.codes != UNKNOWN)
        columns = problem.tested()["column"][:_MOST_FEATURES].tolist()
        values = feature_values(columns, problem.samples, problem.conventions)
        by_total = bool(problem.conventions.normalize)
        steps = []
        for column, row, cuts in zip(columns, values, _cuts(values, n_cuts), strict=True):
            passed = cuts_passed(cuts, row, by_total=by_total)
            steps += [(column, cut, passed > number) for number, cut in enumerate(cuts)]
        column_of, cut_of, is_above = (np.array(part) for part in zip(*steps, strict=True))
        counts = is_above.sum(axis=1)
        is_new = np.r_[True, (np.diff(counts) != 0) | (np.diff(column_of) != 0)]
        smaller_side = np.minimum(counts, len(problem.codes) - counts)
        kept = is_new & (smaller_side >= min(_LEAST_SHARE * len(problem.codes), smaller_side.max()))
        groups = np.arange(len(problem.codes)) if problem.groups is None else problem.groups
        group_of = np.unique(groups, return_inverse=True)[1]
        return cls(
            is_above[kept], column_of[kept], cut_of[kept], problem.codes, group_of, **settings
        )

    @functools.cached_property
    def strata(self) -> list[Indices]:
        """The groups of controls, those of both classes, and those of cases."""
        n_cases, sizes = np.bincount(self.group_of, self.codes == CASE), np.bincount(self.group_of)
        kinds = (n_cases > 0).astype(int) + (n_cases == sizes)
        return [np.flatnonzero(kinds == kind) for kind in range(3)]


def search_member(bag: Bag, number: int, n_threads: int) -> Member:
    """It depends on the bag and on its number alone."""
    rng = np.random.default_rng([bag.seed, number])
    drawn = [_some(rng, groups, bag.sample_fraction * len(groups)) for groups in bag.strata]
    rows = np.bincount(np.concatenate(drawn), minlength=len(bag.codes))[bag.group_of] > 0
    n_steps = len(bag.is_above)
    steps = _some(
        rng, np.arange(n_steps), max(bag.feature_fraction * n_steps, _LEAST_STEPS_SEARCHED)
    )
    is_above = bag.is_above[steps].compress(rows, axis=1)  # which keeps each step contiguous
    if not (is_above.any(axis=1) & ~is_above.all(axis=1)).any():
        return Member(rows, steps[:0], steps[:0])
    # With this cap the first level is whole, and each later one extends the best five models.
    options = beam_options(_MEMBER_SEARCH | {"k_stop": bag.k_stop, "max_nb_of_models": len(steps)})
    values = is_above.astype(np.float32).T
    found = finished(_core.beam(values, bag.codes[rows], None, options, NO_ARRAYS, n_threads, None))
    terms = found["terms"][: found["models"]["k"][0]]
    return Member(rows, steps[terms["column"]], terms["coefficient"].astype(np.int64))


def summed(bag: Bag, members: list[Member], problem: Problem) -> Scorecard:
    """A step's points are the searches that added it, less those that subtracted it."""
    weights = np.zeros((len(members), len(bag.is_above)), dtype=np.int64)
    for row, member in zip(weights, members, strict=True):
        row[member.steps] = member.signs
    points = weights.sum(axis=0)
    if not points.any():
        raise ValueError("No search found a feature that tells the classes apart in its subsample.")
    used = np.flatnonzero(points)
    # A feature's steps follow each other.
    starts = np.flatnonzero(np.diff(bag.column_of[used], prepend=-1))
    order = np.argsort(-np.add.reduceat(np.abs(points[used]), starts), kind="stable")
    features = np.split(used, starts[1:])
    shares = np.logical_or.reduceat(weights[:, used], starts, axis=1).mean(axis=0)

    is_out = ~np.array([member.rows for member in members])
    # A sample that every search has seen is judged by all of them.
    judges = np.where(is_out.any(axis=0), is_out, True).astype(float)
    # Sparse, which also leaves BLAS and its threads alone.
    out_of_bag = sparse.csr_array(weights[:, used].T) @ judges * (len(members) / judges.sum(axis=0))
    own = np.add.reduceat(out_of_bag * bag.is_above[used], starts)[order]
    middles = _by_class(np.mean, own, bag.codes).mean(axis=0)
    rules = _rules(own.cumsum(axis=0), bag.codes)
    ladders = (
        Ladder(
            int(bag.column_of[features[feature][0]]),
            tuple(bag.cut_of[features[feature]].tolist()),
            tuple(points[features[feature]].tolist()),
            round(middle, 3),
            float(shares[feature]),
            *rule,
        )
        for feature, middle, rule in zip(order, middles.tolist(), rules, strict=True)
    )
    return Scorecard(tuple(ladders), problem.conventions)


def _rules(scores: Floats, codes: Codes) -> Iterable[tuple[int, float]]:
    """Each row's threshold and slope, by discriminant analysis for equally common classes."""
    low, high = _by_class(np.mean, scores, codes)
    slopes = (high - low) / (_by_class(np.var, scores, codes).mean(axis=0) + 1 / 12)
    for middle, slope in zip(((low + high) / 2).tolist(), slopes.tolist(), strict=True):
        yield math.ceil(round(middle, 6)), max(slope, _LEAST_SLOPE)


def _by_class(summary: Callable[..., Floats], scores: Floats, codes: Codes) -> Floats:
    """Of each row of `scores`: for the controls, and then for the cases."""
    return np.array([summary(scores[:, codes == code], axis=1) for code in (CONTROL, CASE)])


def _some(rng: np.random.Generator, items: Indices, count: float) -> Indices:
    return np.sort(rng.permutation(items)[: math.ceil(count)])


def _cuts(values: Floats, n_cuts: int) -> Iterable[list[float]]:
    """Each feature's least value, which is mostly its absence, and evenly spaced quantiles."""
    quantiles = np.quantile(values, np.arange(n_cuts + 1) / (n_cuts + 1), axis=1, method="lower").T
    for cuts, largest in zip(quantiles.tolist(), values.max(axis=1).tolist(), strict=True):
        spread = (cuts[-1] - cuts[0]) or largest - cuts[0]
        yield sorted({_rounded(cut, spread) for cut in set(cuts)})


def _rounded(cut: float, spread: float) -> float:
    """To two digits of itself, or of the feature's spread if that is smaller."""
    scale = min(abs(cut), spread)
    return round(cut, 1 - math.floor(math.log10(scale))) if scale else cut
