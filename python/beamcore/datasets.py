"""Simulated data of any size, with the informative features known."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from beamcore.common.settings import SettingError, whole_number

__all__ = ["Cohort", "Spectra", "simulate_cohort", "simulate_spectra"]


@dataclass(frozen=True)
class Cohort:
    """Read counts (samples by taxa), labels (1 is a case), and each planted taxon's sign."""

    X: pd.DataFrame
    y: "pd.Series[int]"
    planted: dict[str, int]


@dataclass(frozen=True)
class Spectra:
    """Absorbances (samples by nm), the analyte's concentration, and the columns of its bands."""

    X: pd.DataFrame
    y: "pd.Series[float]"
    planted: list[str]


def simulate_cohort(
    *,
    n_samples: int = 200,
    n_features: int = 500,
    n_planted: int = 6,
    effect: float = 2.0,
    case_fraction: float = 0.5,
    seed: int = 0,
) -> Cohort:
    """Simulate a case-control microbiome study.

    Taxa differ widely in prevalence and have log-normal abundances, which a few shared gradients
    correlate. Reads are drawn from each sample's composition at an uneven depth. In cases, a
    planted taxon's log abundance and log odds of presence move by `effect` and half of it, up for
    the sign +1 and down for -1, so the classes overlap.
    """
    _require_at_least(
        n_samples=(n_samples, 4), n_features=(n_features, 2), n_planted=(n_planted, 0)
    )
    if n_planted > n_features:
        raise SettingError(
            "n_planted", f"must be at most n_features={n_features}, but is {n_planted}."
        )
    if not 0 < case_fraction < 1:
        raise SettingError("case_fraction", f"must be between 0 and 1, but is {case_fraction}.")
    rng = np.random.default_rng(seed)
    n_cases = int(np.clip(round(case_fraction * n_samples), 1, n_samples - 1))
    labels = rng.permutation(np.arange(n_samples) < n_cases).astype(np.int64)

    planted = np.sort(rng.choice(n_features, n_planted, replace=False))
    signs = np.zeros(n_features)
    signs[planted] = rng.permutation(np.resize([1, -1], n_planted))
    log_odds = rng.normal(-1.5, 1.8, n_features)
    typical = rng.normal(0.4 * log_odds, 1.5)
    log_odds[planted], typical[planted] = rng.uniform(0.3, 1.3, (2, n_planted))
    log_odds[np.argmax(typical * (signs == 0))] = np.inf  # so that no sample is empty

    shift = effect * np.outer(labels - 0.5, signs)
    gradients = rng.normal(size=(n_samples, 3)) @ rng.normal(0, 0.35, (3, n_features))
    present = rng.logistic(size=shift.shape) < log_odds + gradients + shift / 2
    abundance = present * np.exp(typical + gradients + shift + rng.normal(0, 1.3, shift.shape))
    depths = np.ceil(rng.lognormal(np.log(200_000), 0.4, n_samples)).astype(np.int64)
    counts = rng.multinomial(depths, abundance / abundance.sum(axis=1, keepdims=True))

    taxa = _numbered("taxon", n_features)
    index = pd.Index(_numbered("sample", n_samples), name="sample")
    return Cohort(
        pd.DataFrame(counts, index, taxa),
        pd.Series(labels, index, name="class"),
        {taxa[column]: int(signs[column]) for column in planted},
    )


def simulate_spectra(
    *, n_samples: int = 100, n_features: int = 300, noise: float = 0.002, seed: int = 0
) -> Spectra:
    """Simulate near-infrared spectra of mixtures, from 1100 to 2500 nm.

    The analyte has three Gaussian bands. Three other constituents have broad bands that overlap
    them, and many trace ones vary in between. Each spectrum has its own baseline offset and slope,
    and white noise of deviation `noise`. The planted columns are those where the analyte absorbs
    at least a tenth as much as at its peak.
    """
    _require_at_least(n_samples=(n_samples, 4), n_features=(n_features, 10))
    rng = np.random.default_rng(seed)
    position = np.linspace(0, 1, n_features)

    def bands(centers: np.ndarray, width: float) -> np.ndarray:
        heights = rng.uniform(0.6, 1, (len(centers), 1))
        shapes: np.ndarray = heights * np.exp(-0.5 * ((position - centers[:, None]) / width) ** 2)
        return shapes

    centers = np.array([0.2, 0.5, 0.8]) + rng.uniform(-0.06, 0.06, 3)
    analyte = bands(centers, 0.018).sum(axis=0)
    matrix = np.array([bands(centers + rng.normal(0, 0.07, 3), 0.08).sum(axis=0) for _ in range(3)])
    between = position[analyte < 0.02 * analyte.max()]
    traces = bands(rng.choice(between, 30), 0.012)

    concentration = rng.uniform(5, 15, n_samples)
    absorbance = (
        0.01 * np.outer(concentration, analyte)
        + rng.uniform(0.1, 0.4, (n_samples, 3)) @ matrix
        + rng.exponential(0.03, (n_samples, len(traces))) @ traces
        + rng.normal(0.3, 0.03, (n_samples, 1))
        + rng.normal(0.2, 0.02, (n_samples, 1)) * position
        + rng.normal(0, noise, (n_samples, n_features))
    )
    wavelengths = [f"{nm:.9g}" for nm in np.round(1100 + 1400 * position, len(str(n_features)) - 2)]
    index = pd.Index(_numbered("sample", n_samples), name="sample")
    return Spectra(
        pd.DataFrame(absorbance, index, wavelengths),
        pd.Series(concentration + rng.normal(0, 0.05, n_samples), index, name="analyte"),
        [wavelengths[column] for column in np.flatnonzero(analyte >= 0.1 * analyte.max())],
    )


def _numbered(prefix: str, count: int) -> list[str]:
    return [f"{prefix}_{number:0{len(str(count))}}" for number in range(1, count + 1)]


def _require_at_least(**sizes: tuple[int, int]) -> None:
    for name, (size, least) in sizes.items():
        if whole_number(name, size) < least:
            raise SettingError(name, f"must be at least {least}, but is {size}.")
