"""How well the models predict held-out samples of real data, beside the usual alternatives."""

import math
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import sklearn
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, StratifiedGroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from beamcore import BVE, BaggedBeamClassifier, BeamClassifier, read_cohort, read_spectra, validate
from bench.report import print_header, print_row

# The defaults were chosen on the first five.
_COHORTS = {
    "cir_train": ("cohorts/cir_train/X.tsv.gz", "cohorts/cir_train/y.tsv"),
    "ibd": ("cohorts/ibd/X.tsv.gz", "cohorts/ibd/y.tsv"),
    "t2d": ("cohorts/t2d/X.tsv.gz", "cohorts/t2d/y.tsv"),
    "colorectal": ("examples/colorectal/X.tsv.gz", "examples/colorectal/y.tsv"),
    "crohn": ("examples/crohn/X.tsv.gz", "examples/crohn/y.tsv"),
    "Qin, MSPs": ("qin2014/Xtrain.tsv", "qin2014/Ytrain.tsv"),
    "Zeller, mOTUs": ("formats/r_write_table.tsv", "formats/r_write_table_labels.tsv"),
}
_CASSAVA, _BARLEY = "examples/cassava/cassava_visnir.csv.gz", "examples/barley/barley_nir.csv.gz"
_SPECTRA = {
    "gasoline, octane": ("pls/gasoline.csv", "octane", None),
    "cassava, dry matter": (_CASSAVA, "dry_matter", None),
    "cassava, carotenoids": (_CASSAVA, "carotenoids", None),
    "barley, protein": (_BARLEY, "Protein", None),
    "barley, moisture": (_BARLEY, "Moisture", None),
    "barley, protein, by country": (_BARLEY, "Protein", "Country"),
    "barley, moisture, by country": (_BARLEY, "Moisture", "Country"),
}
_SELECTIONS: dict[str, dict[str, Any]] = {
    "Best step": {"interval_size": None},
    "1-SE step": {"interval_size": None, "choose": "one_se"},
    "20 intervals, best": {},
    "20 intervals, 1-SE": {"choose": "one_se"},
}


def compare_classifiers(reference: Path) -> None:
    """The mean AUC over two repeats of five stratified folds, by subject where there are some."""
    cohorts = list(_cohorts(reference / "data"))
    names = list(_COHORTS)
    print_header(["Model", *names[:5], "Mean", "Features", *names[5:]])
    for name, estimator in _classifiers().items():
        folds = [validate(estimator, *cohort, n_jobs=-1).folds for cohort in cohorts]
        areas = [table["score"].mean() for table in folds]
        size = np.mean([table["n_chosen"].mean() for table in folds[:5]])
        cells = [f"{area:.3f}" for area in (*areas[:5], np.mean(areas[:5]), *areas[5:])]
        print_row([name, *cells[:6], f"{size:.0f}" if size else "", *cells[6:]])


def compare_selections(reference: Path) -> None:
    """The out-of-fold RMSE over two repeats of five folds, with the mean number of columns."""
    print_header(["Spectra", "All columns", *_SELECTIONS])
    changes = []
    for name, (path, target, groups) in _SPECTRA.items():
        study = read_spectra(reference / "data" / path, target, groups=groups)
        usual = BVE.recommended(*study.X.shape).get_params()
        folds: dict[str, Any] = {"cv": 2, "groups": study.groups} if groups else {"n_repeats": 2}
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # of single groups
            results = [
                validate(BVE(**usual | settings), study.X, study.y, **folds)
                for settings in _SELECTIONS.values()
            ]
        whole = results[0].baseline_score
        cells = [f"{one.score:#.3g} ({one.folds['n_chosen'].mean():.0f})" for one in results]
        print_row([name, f"{whole:#.3g} ({study.X.shape[1]})", *cells])
        changes += [] if groups else [[math.log(one.score / whole) for one in results]]
    means = np.exp(np.mean(changes, axis=0)) - 1
    print_row(["Geometric mean of the first five", "", *(f"{mean:+.0%}" for mean in means)])


def _classifiers() -> dict[str, Any]:
    is_recent = tuple(map(int, sklearn.__version__.split(".")[:2])) >= (1, 8)
    lasso = LogisticRegression(
        solver="liblinear", **{"l1_ratio": 1} if is_recent else {"penalty": "l1"}
    )
    return {
        "Single model": BeamClassifier(),
        "Scorecard": BaggedBeamClassifier(),
        "Scorecard, cut to 40": BaggedBeamClassifier(max_features=40),
        "L1 logistic regression": GridSearchCV(
            make_pipeline(
                FunctionTransformer(_logs), StandardScaler(), lasso.set_params(random_state=0)
            ),
            {"logisticregression__C": np.logspace(-2, 1, 7)},
            scoring="roc_auc",
            cv=StratifiedGroupKFold(5, shuffle=True, random_state=0),
        ),
        "Random forest, 500 trees": RandomForestClassifier(500, random_state=0),
    }


def _logs(X: Any) -> Any:
    return np.log(np.maximum(X, 1e-5))


def _cohorts(data: Path) -> Iterator[tuple[Any, Any, Any, Any]]:
    for name, (table, labels) in _COHORTS.items():
        subjects = data / "cohorts/ibd/groups.tsv" if name == "ibd" else None
        study = read_cohort(data / table, data / labels, groups=subjects)
        X, y = study.X.div(study.X.sum(axis=1), axis=0), study.y == study.case_class
        groups = np.arange(len(y)) if study.groups is None else study.groups
        splitters = (StratifiedGroupKFold(5, shuffle=True, random_state=seed) for seed in (0, 1))
        yield X, y, [fold for one in splitters for fold in one.split(X, y, groups)], groups
