"""The inputs, from the reference material or from its recipe."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import beamcore

Work = tuple[str, dict[str, Any], Any, Any]  # a name, the parameters, X and y

BEAM_CONFIGS = ["exhaustive_500k", "page_quick", "ter_raw_20k", "ratio_log_20k"]


def qin2014(reference: Path) -> tuple[pd.DataFrame, "pd.Series[int]"]:
    folder = reference / "data/qin2014"
    study = beamcore.read_cohort(folder / "Xtrain.tsv", folder / "Ytrain.tsv")
    return study.X, study.y


def whole_level(k: int, data_type: str) -> dict[str, Any]:
    """Every model of one size."""
    return {
        "k_start": k,
        "k_stop": k,
        "max_nb_of_models": 0,
        "normalize": None,
        "data_type": data_type,
    }


def spectra(reference: Path, name: str) -> tuple[Any, Any]:
    table = np.loadtxt(reference / f"data/pls/{name}.csv", delimiter=",", skiprows=1)
    return table[:, 1:].copy(), table[:, 0].copy()


def normal_columns(n: int, p: int) -> tuple[Any, Any]:
    """The recipe of n4m's benchmark."""
    rng = np.random.default_rng(1234567890)
    X = rng.standard_normal((n, p))
    return X, 2 * X[:, 2] - X[:, 5] + 0.5 * X[:, 8] + 0.05 * rng.standard_normal(n)


def bve_work(reference: Path) -> Iterator[Work]:
    yield "200×40", {"n_components": 4, "n_steps": 35, "min_features": 5}, *normal_columns(200, 40)
    yield "gasoline, 60×401", {"n_components": 5, "n_steps": 10}, *spectra(reference, "gasoline")
    cassava = beamcore.read_spectra(
        reference / "data/examples/cassava/cassava_visnir.csv.gz", "dry_matter"
    )
    first = (np.ascontiguousarray(part[:100]) for part in (cassava.X, cassava.y))
    yield "cassava, 100×421", {"n_components": 5, "n_steps": 6}, next(first), next(first)
    yield "500×500", {"n_components": 10, "n_steps": 1}, *normal_columns(500, 500)
    yield "5000×100", {"n_components": 5, "n_steps": 5}, *normal_columns(5000, 100)
    X, y = normal_columns(100, 400)
    targets = np.column_stack([y, X[:, 10] + X[:, 20], X[:, 30] - y])
    yield "100×400, 3 targets", {"n_components": 5, "n_steps": 5}, X, targets
    scaled = {"n_components": 5, "n_steps": 5, "min_features": 5, "scale_x": True, "scale_y": True}
    yield "100×400, autoscaled", scaled, X, y
