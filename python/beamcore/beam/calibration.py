"""From a model's margin over its threshold to a probability."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, special

from beamcore.common.arrays import Floats

# Keeps the curve rising, and the two sides of the threshold on their sides of one half.
_LEAST = 1e-6


@dataclass(frozen=True)
class Calibration:
    """On each side of the threshold, abs(logit(p)) = jump + slope * asinh(abs(margin) / scale).

    The asinh tames heavy-tailed scores, and the jump serves scores that take few values.
    """

    scale: float
    below: tuple[float, float]  # the jump and the slope
    above: tuple[float, float]

    @classmethod
    def fit(cls, margins: Floats, is_positive: NDArray[np.bool_]) -> Self:
        """By maximum likelihood, with equal weight on each class and Platt's smoothed targets."""
        order = np.lexsort((is_positive, margins))  # so that the rows' order changes no bit
        margins, is_positive = margins[order], is_positive[order]
        sizes = np.abs(margins)
        clear = sizes[sizes > 1e-9 * sizes.max()]
        scale = max(float(np.median(clear)), 1e-100) if len(clear) else 1.0
        terms = _terms(margins, scale)
        class_sizes = np.where(is_positive, is_positive.sum(), (~is_positive).sum())
        targets = np.where(is_positive, class_sizes + 1, 1) / (class_sizes + 2)

        def loss(coefficients: Floats) -> tuple[float, Floats]:
            logits = coefficients @ terms
            value = (np.logaddexp(0, logits) - targets * logits) / class_sizes
            return value.sum(), terms @ ((special.expit(logits) - targets) / class_sizes)

        best = optimize.minimize(
            loss, [0.1, 1] * 2, jac=True, method="L-BFGS-B", bounds=[(_LEAST, None)] * 4
        )
        below, above = map(tuple, best.x.reshape(2, 2).tolist())
        return cls(scale, below, above)

    def probabilities(self, margins: Floats) -> Floats:
        weighted = np.array([*self.below, *self.above])[:, None] * _terms(margins, self.scale)
        result: Floats = special.expit(weighted.sum(axis=0))
        return result


def _terms(margins: Floats, scale: float) -> Floats:
    stretched, above = np.arcsinh(margins / scale), margins > 0
    return np.array([-1.0 * ~above, stretched * ~above, 1.0 * above, stretched * above])
