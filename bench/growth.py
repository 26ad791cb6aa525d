"""How the time grows with the data, and what each option costs, on simulated data."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from beamcore import BVE, BeamClassifier, datasets
from bench.report import duration, print_header, print_row
from bench.timing import times_of

_PLOT = Path(__file__).resolve().parents[1] / "docs/growth.png"
_BEAM_OPTIONS: dict[str, dict[str, Any]] = {
    "Defaults (AUC, `log`)": {},
    **{f'`metric="{name}"`': {"metric": name} for name in ("mcc", "f1_score", "g_mean")},
    '`metric="ppv"`, with a bias penalty': {"metric": "ppv", "bias_penalty": 0.1},
    '`data_type="prev"`': {"data_type": "prev"},
    '`language="ratio"`': {"language": "ratio"},
    "`ParallelForward` to 50 features": {
        "method": "ParallelForward",
        "k_stop": 50,
        "narrow_pool": False,
    },
    "`overfit_penalty`, 5 inner folds": {"overfit_penalty": 0.5},
    "The same with `prev`": {"overfit_penalty": 0.5, "data_type": "prev"},
    "A threshold interval, 100 resamples": {"threshold_ci_n_bootstrap": 100},
    "A jury": {"voting": True},
    "Importance, 100 shuffles": {"importance": True},
}


def measure_options(_: Path) -> None:
    cohort = datasets.simulate_cohort(n_samples=300, n_planted=60, case_fraction=0.3)
    print_header(["Beam search, 300×500", "Time", "Models", "ns a model"])
    for name, settings in _BEAM_OPTIONS.items():
        search = BeamClassifier(**settings)
        seconds = _seconds(search, cohort)
        n_models = search.n_models_scored_
        print_row([name, duration(seconds), f"{n_models:,}", f"{1e9 * seconds / n_models:,.0f}"])


def measure_growth(_: Path) -> None:
    """Prints the figures, and draws them for the performance page."""
    figure = Figure((11, 3), layout="constrained")
    axes = figure.subplots(1, 4)
    print_header(["Work", "Sizes", "Times"])
    for data_type in ("log", "prev"):
        search = BeamClassifier(data_type=data_type, k_stop=8, feature_maximal_adj_pvalue=1)

        def per_model(n: int, search: BeamClassifier = search) -> float:
            return _seconds(search, _cohort(n, 300)) / search.n_models_scored_

        def whole_fit(p: int, search: BeamClassifier = search) -> float:
            return _seconds(search, _cohort(200, p))

        _curve(
            axes[0],
            "Beam, a model",
            "Samples",
            data_type,
            (30, 100, 300, 1000, 3000, 10_000, 20_000),
            per_model,
        )
        _curve(
            axes[1],
            "Beam, 200 samples",
            "Features",
            data_type,
            (50, 1000, 10_000, 100_000),
            whole_fit,
        )
    for a in (1, 10, 30):
        selector = BVE(n_components=a, min_features=None)

        def by_samples(n: int, selector: BVE = selector) -> float:
            return _seconds(selector, datasets.simulate_spectra(n_samples=n, n_features=200))

        def by_columns(p: int, selector: BVE = selector) -> float:
            return _seconds(selector, datasets.simulate_spectra(n_samples=100, n_features=p))

        label = f"{a} component{'s' * (a > 1)}"
        _curve(
            axes[2],
            "BVE, 200 columns, 10 steps",
            "Samples",
            label,
            (50, 500, 5000, 50_000),
            by_samples,
        )
        _curve(
            axes[3],
            "BVE, 100 samples, 10 steps",
            "Columns",
            label,
            (50, 300, 2000, 10_000),
            by_columns,
        )
    with mpl.rc_context({"savefig.dpi": 90}):
        figure.savefig(_PLOT)


def _curve(
    ax: Axes, title: str, axis: str, label: str, sizes: Iterable[int], time: Callable[[int], float]
) -> None:
    points = {size: time(size) for size in sizes}
    ax.loglog(list(points), list(points.values()), "o-", label=label, markersize=4)
    ax.set_title(title, fontsize="medium")
    ax.set(xlabel=axis, ylabel="Seconds")
    ax.legend(frameon=False, fontsize="small")
    print_row([f"{title}, {label}", list(points), ", ".join(f"{t:.3g}" for t in points.values())])


def _cohort(n_samples: int, n_features: int) -> datasets.Cohort:
    return datasets.simulate_cohort(n_samples=n_samples, n_features=n_features, n_planted=30)


def _seconds(estimator: Any, data: Any) -> float:
    return min(times_of(estimator.set_params(n_threads=1), data.X, data.y))
