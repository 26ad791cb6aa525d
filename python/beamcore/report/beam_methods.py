"""A beam search's methods paragraph, from its settings."""

from collections.abc import Iterator

from beamcore.beam.classifier import BeamClassifier
from beamcore.beam.options import METHOD, METRIC, TEST
from beamcore.common.installation import __version__
from beamcore.common.settings import listing, split_list
from beamcore.files.taxonomy import short_names
from beamcore.report.runs import BeamRun
from beamcore.report.shared import validation_sentences

_TESTS = {
    "wilcoxon": "Wilcoxon rank-sum test",
    "studentt": "Student t-test",
    "bayesian_fisher": "Bayesian Fisher test",
}
_OTHER_PENALTIES = (
    "fr_penalty bias_penalty overfit_penalty user_penalties_weight threshold_ci_n_bootstrap"
)


def method_sentences(run: BeamRun) -> Iterator[str]:
    model, y = run.model, run.study.y
    control, case = model.best_model_.classes
    yield (
        f"A sign-only classifier was searched for with beamcore {__version__}, in "
        f"{(y == case).sum()} samples of {run.study.class_text(case)} and {(y == control).sum()} "
        f"of {run.study.class_text(control)} with "
        f"{model.n_features_in_:,} features."
    )
    if model.best_model_.normalize:
        yield "Each sample was divided by its total."
    yield _preselection(model)
    if model.max_features_per_class:
        yield f"At most {model.max_features_per_class} of each sign were taken."
    for features, fate in (
        (model.include_features, "forced into every"),
        (model.exclude_features, "kept out of every"),
    ):
        if features:
            yield f"These were {fate} model: {listing(short_names(list(map(str, features))), 20)}."
    yield _search(model)
    if model.outer_folds:
        yield (
            f"The search was run on {model.outer_folds} training parts, and their best models "
            "pooled."
        )
    yield from validation_sentences(run, "pre-selection, search and threshold")
    if (bagged := run.scorecard) is not None:
        yield (
            f"A scorecard was built from {bagged.n_estimators_} forward searches, each on "
            f"{bagged.sample_fraction:.0%} of each class, over indicators of a feature lying above "
            f"its minimum or one of {bagged.n_cuts} quantiles. The searches' signs were summed "
            "into "
            f"points, and the {len(bagged.scorecard_.features)} features with the most were kept."
            + " It was validated in the same folds."
            * (run.scorecard_validation is not None)
        )


def _preselection(model: BeamClassifier) -> str:
    test = TEST.canonical("", model.feature_selection_method)
    if model.too_few_features_passed_:
        cut = "As fewer than 10 passed the cut, the most significant"
    elif test == "bayesian_fisher":
        cut = (
            "Those with an absolute log10 Bayes factor of "
            f"{model.feature_minimal_log_abs_bayes_factor:g} or more"
        )
    else:
        cut = (
            f"Those within a false discovery rate of {model.feature_maximal_adj_pvalue:g} "
            "(Benjamini-Hochberg)"
        )
    return (
        f"Features present in at least {model.feature_minimal_prevalence_pct:g}% of a class were "
        f"ranked and given a sign by a {_TESTS[test]}. {cut} were eligible, and "
        f"{model.features_['selected'].sum():,} were searched."
    )


def _search(model: BeamClassifier) -> str:
    sizes, metric = model.levels_["k"], METRIC.canonical("", model.metric)
    languages, data_types = (
        ", ".join(map(str, split_list(v))) for v in (model.language, model.data_type)
    )
    others = [
        f"{name} {vars(model)[name]:g}" for name in _OTHER_PENALTIES.split() if vars(model)[name]
    ]
    rule = "sensitivity plus specificity" if metric == "auc" else "that metric"
    return (
        f"A beam search ({METHOD.canonical('', model.method)}; language {languages}; data type "
        f"{data_types}, with a limit of detection of {model.epsilon:g}) scored "
        f"{model.n_models_scored_:,} models of {sizes.min()} to {sizes.max()} features by their "
        f"{metric.upper()}, less {model.k_penalty:g} for each feature"
        + (f" (with {', '.join(others)})" if others else "")
        + f". The best has {model.best_model_.k} features, and its threshold maximises {rule}."
    )
