"""The sections and keys of a param.yaml. Defaults are Gpredomics's, so that a file means the same.

A key that sets a parameter of the core is checked where the estimator checks it. The sections on
voting and importance also check the estimator's parameters of those names.
"""

from dataclasses import dataclass
from typing import Annotated, Any, Self

import numpy as np
from pydantic import (
    AfterValidator,
    AliasChoices,
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeInt,
    PositiveInt,
    ValidationError,
)

from beamcore.beam.options import INTERVAL
from beamcore.common.settings import Choice, SettingError, suggestion
from beamcore.files.yaml_document import problem_of


@dataclass(frozen=True)
class Sets:
    """Marks a key whose value is this parameter of BeamClassifier."""

    parameter: str


def one_of(choice: Choice) -> AfterValidator:
    return AfterValidator(lambda value: choice.canonical("", value))


Share = Annotated[float, Field(ge=0, le=1)]
Alpha = Annotated[float, Field(gt=0, le=1)]
Percent = Annotated[float, Field(ge=0, le=100)]
IntervalName = Annotated[str, one_of(INTERVAL)]


def key(default: Any, meaning: str, *spellings: str, **limits: Any) -> Any:
    alias = AliasChoices(*spellings) if spellings else None
    return Field(default=default, description=meaning, validation_alias=alias, **limits)


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True)

    @classmethod
    def of_parameter(cls, name: str, value: object) -> Self | None:
        """From an estimator's parameter: False, True for the defaults, or a dict of keys."""
        if value is None or isinstance(value, bool):
            return cls() if value else None
        if not isinstance(value, dict):
            raise SettingError(name, f"must be True, False or a dict, but is {value!r}.")
        if unknown := [key for key in value if key not in cls.model_fields]:
            raise SettingError(
                name, f"has no key {unknown[0]!r}.{suggestion(str(unknown[0]), cls.model_fields)}"
            )
        try:
            return cls(
                **{k: v.item() if isinstance(v, np.generic) else v for k, v in value.items()}
            )
        except ValidationError as error:
            first = error.errors()[0]
            key = str(first["loc"][0])
            raise SettingError(f"{name}[{key!r}]" if name else key, problem_of(first)) from None


_NO_EFFECT = "No effect on a beam run."


class General(Section):
    algo: str = key("beam", "Only `beam`.")
    language: Annotated[str | list[str], Sets("language")] = key(
        "bin", "`bin`, `ter`, `ratio`, or several joined by commas."
    )
    data_type: Annotated[str | list[str], Sets("data_type")] = key(
        "raw", "`raw`, `prev`, `log`, `zscore`, or several joined by commas."
    )
    data_type_epsilon: Annotated[float, Sets("epsilon")] = key(
        1e-5, "The limit of detection, and a ratio's offset.", "data_type_epsilon", "epsilon"
    )
    fit: Annotated[str, Sets("metric")] = key(
        "auc", "`auc`, `mcc`, `f1_score`, `g_mean`, `sensitivity`, `specificity`, `ppv` or `npv`."
    )
    k_penalty: Annotated[float, Sets("k_penalty")] = key(0.0, "Taken off the fit per feature.")
    fr_penalty: Annotated[float, Sets("fr_penalty")] = key(
        0.0, "Weight of the other rate in a fit by sensitivity or specificity."
    )
    bias_penalty: Annotated[float, Sets("bias_penalty")] = key(
        0.0, "Penalises a sensitivity or specificity below 0.5."
    )
    user_penalties_weight: Annotated[float, Sets("user_penalties_weight")] = key(
        0.0,
        "Weight of the features' penalties.",
        "user_penalties_weight",
        "user_feature_penalties_weight",
    )
    threshold_ci_n_bootstrap: Annotated[int, Sets("threshold_ci_n_bootstrap")] = key(
        0, "Resamples for the threshold's interval."
    )
    threshold_ci_alpha: Annotated[float, Sets("threshold_ci_alpha")] = key(
        0.05, "Alpha of that interval."
    )
    threshold_ci_frac_bootstrap: Annotated[float, Sets("threshold_ci_frac_bootstrap")] = key(
        1.0, "Share of each class in a resample."
    )
    threshold_ci_penalty: Annotated[float, Sets("threshold_ci_penalty")] = key(
        0.5, "Penalises the share of samples inside the interval."
    )
    seed: Annotated[int, Sets("seed")] = key(
        4815162342, "Seeds the holdout, the folds, resamples and permutations.", ge=0
    )
    thread_number: Annotated[int, Sets("n_threads")] = key(
        1, "Threads; 0 is all cores.", ge=0, le=1024
    )
    gpu: bool = key(False, "Score large levels on a GPU, if there is one.")
    cv: bool = key(False, "Outer cross-validation.")
    keep_trace: Annotated[bool, Sets("keep_trace")] = key(
        True, "Return models of every level, and not of the last alone."
    )
    n_model_to_display: int = key(10, "Models printed; 0 is all.", ge=0)
    display_colorful: bool = key(True, _NO_EFFECT)
    log_level: str = key("info", _NO_EFFECT)
    log_base: str = key("", _NO_EFFECT)
    log_suffix: str = key("log", _NO_EFFECT)
    save_exp: str = key("", "No effect: `model.json` is always written.")
    csv_report: bool = key(False, "Also write the tables as CSV files.")


class Data(Section):
    X: str = key("", "The training table. Paths start from the working directory.")
    y: str = key("", "Its labels: 0 control, 1 case, 2 unknown.")
    Xtest: str = key("", "The test table.")
    ytest: str = key("", "Its labels.")
    feature_annotations: str = key("", "Penalties and tags of features.")
    sample_annotations: str = key("", "Columns for `stratify_by`.")
    features_in_rows: bool = key(True, "Whether each row of a table is a feature.")
    holdout_ratio: float = key(
        0.2, "Share of each class set aside if there is no `Xtest`.", ge=0, lt=1
    )
    inverse_classes: bool = key(False, "Make label 0 the case class.")
    classes: list[str | int] = key([], "Names of the labels 0, 1 and 2.", max_length=3)
    feature_selection_method: Annotated[str, Sets("feature_selection_method")] = key(
        "wilcoxon", "`wilcoxon`, `studentt` or `bayesian_fisher`."
    )
    feature_minimal_prevalence_pct: Annotated[float, Sets("feature_minimal_prevalence_pct")] = key(
        10.0, "A feature must be non-zero in this percentage of a class."
    )
    feature_minimal_feature_value: Annotated[float, Sets("feature_minimal_feature_value")] = key(
        0.0, "Its mean must reach this in a class."
    )
    feature_maximal_adj_pvalue: Annotated[float, Sets("feature_maximal_adj_pvalue")] = key(
        0.5, "The false discovery rate."
    )
    feature_minimal_log_abs_bayes_factor: Annotated[
        float, Sets("feature_minimal_log_abs_bayes_factor")
    ] = key(2.0, "The cut for `bayesian_fisher`.")
    max_features_per_class: Annotated[int, Sets("max_features_per_class")] = key(
        0, "Most features of each sign; 0 is all."
    )
    n_validation_samples: int = key(0, _NO_EFFECT)


class Beam(Section):
    method: Annotated[str, Sets("method")] = key(
        "LimitedExhaustive", "`LimitedExhaustive` or `ParallelForward`."
    )
    k_start: Annotated[int, Sets("k_start")] = key(1, "The first model size.", "k_start", "kmin")
    k_stop: Annotated[int, Sets("k_stop")] = key(200, "The last model size.", "k_stop", "kmax")
    best_models_criterion: Annotated[float, Sets("best_models_criterion")] = key(
        10.0, "Above 1, the percentage that survives a level. Otherwise the FBM's alpha."
    )
    fbm_ci_method: Annotated[str, Sets("fbm_ci_method")] = key(
        "wilson", "`wald`, `wald_continuity`, `wilson`, `agresti_coull` or `clopper_pearson`."
    )
    max_nb_of_models: Annotated[int, Sets("max_nb_of_models")] = key(
        10_000, "About the most feature sets in a level; 0 is no cap."
    )
    min_beam_width: Annotated[int, Sets("min_beam_width")] = key(50, "Fewest survivors of a level.")
    n_models_kept: Annotated[int, Sets("n_models_kept")] = key(
        1000, "Models returned, beside the best of each size."
    )

    include_features: Annotated[list[str], Sets("include_features")] = key(
        [], "Features that must be in every model."
    )
    exclude_features: Annotated[list[str], Sets("exclude_features")] = key(
        [], "Features that must be in none."
    )


class CrossValidation(Section):
    overfit_penalty: Annotated[float, Sets("overfit_penalty")] = key(
        0.0, "Penalises the gap between inner training and validation fits."
    )
    inner_folds: Annotated[int, Sets("inner_folds")] = key(
        5, "Folds for that penalty; 3 if set below 2."
    )
    outer_folds: Annotated[int, Field(ge=2)] = key(5, "Folds for `general.cv`.")
    fit_on_valid: Annotated[bool, Sets("fit_on_valid")] = key(
        False, "Rank each fold's models on its validation part."
    )
    stratify_by: str = key("", "A column of the sample annotations to balance the splits by.")
    cv_best_models_ci_alpha: Annotated[Alpha, Sets("cv_best_models_ci_alpha")] = key(
        0.05, "Alpha of each fold's FBM."
    )
    cv_fbm_ci_method: Annotated[IntervalName, Sets("cv_fbm_ci_method")] = key(
        "wilson", "Its interval."
    )
    resampling_inner_folds_epochs: int = key(0, _NO_EFFECT)


class Voting(Section):
    vote: bool = key(False, "Form a jury.")
    use_fbm: bool = key(True, "Draw it from the FBM only.")
    fbm_ci_alpha: Alpha = key(0.05, "Alpha of that FBM.")
    fbm_ci_method: IntervalName = key("wilson", "Its interval.")
    prune_before_voting: bool = key(False, "Drop the experts' features of negative importance.")
    min_perf: Share = key(0.5, "The least sensitivity and specificity of an expert.")
    min_diversity: Percent = key(5.0, "The least Jaccard distance between experts, in percent.")
    max_experts: NonNegativeInt = key(0, "Most experts; 0 is no limit.")
    min_experts: NonNegativeInt = key(0, "Fewer experts than this gives a note.")
    method: Annotated[str, one_of(Choice({"Majority": 0, "Consensus": 1}))] = key(
        "Majority", "`Majority` or `Consensus`."
    )
    method_threshold: Share = key(
        0.5, "The share of votes that decides. For a majority, 0 picks the best."
    )
    threshold_windows_pct: Percent = key(0.0, "A majority this close to that share is rejected.")
    specialized: bool = key(False, "Let experts vote only for the class that they are good at.")
    specialized_sensitivity_threshold: Share = key(0.7, "Good at cases from here.")
    specialized_specificity_threshold: Share = key(0.7, "Good at controls from here.")
    complete_display: bool = key(False, "Print every vote.")


class Importance(Section):
    compute_importance: bool = key(False, "Compute permutation importance.")
    n_permutations_mda: PositiveInt = key(100, "Shuffles of each feature.")
    scaled_importance: bool = key(False, "Multiply by the share of models with the feature.")
    importance_aggregation: Annotated[str, one_of(Choice({"mean": 0, "median": 1}))] = key(
        "mean", "`mean` or `median`."
    )


class Settings(Section):
    general: General = General()
    data: Data = Data()
    beam: Beam = Beam()
    cv: CrossValidation = CrossValidation()
    voting: Voting = Voting()
    importance: Importance = Importance()


# These configure Gpredomics's other searches, or its own GPU code.
FOREIGN_SECTIONS = ("ga", "mcmc", "aco", "sa", "ils", "lasso", "gpu", "experimental")
