/* The plain data that crosses the beamcore C ABI. Include <beamcore.h> rather than this file.
 * Matrices are samples by features, and every index starts at 0. */
#ifndef BEAMCORE_TYPES_H
#define BEAMCORE_TYPES_H

#include <stdint.h>

/* ---- Shared by both searches ---- */

typedef int32_t bc_status;
enum {
  BC_OK = 0,
  BC_INVALID_ARGUMENT = 1,
  BC_OUT_OF_MEMORY = 2,
  BC_CANCELLED = 3,
  BC_DEVICE_ERROR = 4,
  BC_INTERNAL_ERROR = 5
};

typedef int32_t bc_dtype;
enum { BC_FLOAT64 = 0, BC_FLOAT32 = 1 };

/* A borrowed matrix. Element (i, j) is data[i * row_stride + j * col_stride]. */
typedef struct bc_matrix {
  const void* data;
  int64_t rows;
  int64_t cols;
  int64_t row_stride;
  int64_t col_stride;
  bc_dtype dtype;
} bc_matrix;

typedef struct bc_indices {
  const int64_t* data;
  int64_t size;
} bc_indices;

/* A stage is a level of the beam search (its model size), or a step or round (from 1). */
typedef struct bc_progress {
  int32_t stage;      /* 0 while the data are being prepared */
  int32_t last_stage; /* a search may end before it */
  double fraction;    /* of this stage; 1 exactly once, when it is finished */
} bc_progress;

/* Called on the thread that started the search: after each stage, and about every 50 ms within
 * one. Return non-zero to cancel. It must not throw or jump out. */
typedef int32_t (*bc_progress_fn)(const bc_progress* progress, void* user_data);

/* How a search runs. None of it changes the result. */
typedef struct bc_execution {
  int32_t n_threads; /* 0: OpenMP's default, the cores that the process may use */
  bc_progress_fn on_progress;
  void* user_data;
} bc_execution;

/* Fortran-convention BLAS and LAPACK routines with 32-bit integers, by their usual names. */
typedef void (*bc_routine)(void);
typedef struct bc_blas {
  bc_routine dgemm;
  bc_routine dgemv;
  bc_routine dsyrk;
  bc_routine dsyr2k;
  bc_routine dsytrd;
  bc_routine dlatrd;
  bc_routine dorgtr;
  bc_routine dgeqrt;
  bc_routine dormqr;
  /* The library's own, or NULL. With them it is held to one thread while beamcore uses it. */
  int (*get_num_threads)(void);
  void (*set_num_threads)(int);
} bc_blas;

/* ---- Backward variable elimination ---- */

/* With one target they are the same model. */
typedef int32_t bc_pls_solver;
enum { BC_SIMPLS = 0, BC_NIPALS = 1 };

typedef struct bc_pls_options {
  int32_t n_components;
  bc_pls_solver solver;
  int32_t center_x; /* these four are 0 or 1 */
  int32_t scale_x;
  int32_t center_y;
  int32_t scale_y;
} bc_pls_options;

/* No row is in both parts. Different folds may overlap or repeat. */
typedef struct bc_fold {
  bc_indices train;
  bc_indices test;
} bc_fold;

/* As n_folds: 3, or 2 where there are under 6 rows. */
enum { BC_FOLDS_BY_SIZE = INT32_MIN };

typedef struct bc_bve_options {
  bc_pls_options pls;
  int32_t choose_components; /* score each subset at its best count, up to n_components */
  int32_t n_steps;           /* at most this many; 0: down to min_features */
  int32_t min_features;      /* no subset is smaller; 0: n_components, or 1 if that is chosen */
  int32_t removals_per_step;
  int32_t beam_width;
  int32_t n_folds;
  /* n_folds of them. NULL: contiguous blocks of rows / n_folds, the last with the remainder. */
  const bc_fold* folds;
  /* One label per column; columns with the same label leave together. NULL: each on its own. */
  const int64_t* column_groups;
  bc_indices keep;               /* columns that must stay, and so must their groups */
  int32_t keep_candidate_scores; /* fills bc_bve_step.candidate_rmse */
  bc_execution execution;
} bc_bve_options;

/* The best subset of one step. Its RMSEs guided the search, so they are selection scores and not
 * estimates of the error on new samples. */
typedef struct bc_bve_step {
  /* Against the subset before. Columns come back only where beam_width is above 1. */
  bc_indices removed;
  bc_indices restored;
  int64_t n_features;
  int32_t n_components;
  double rmse;             /* pooled over all held-out rows and targets */
  double standard_error;   /* the folds' standard deviation over sqrt(n_folds) */
  const double* fold_rmse; /* n_folds */
  /* Per column of x: the score of the subset before, without that column's group. NaN if it was
   * no candidate. NULL unless asked for. */
  const double* candidate_rmse;
} bc_bve_step;

typedef struct bc_bve_path {
  int32_t n_folds;
  bc_bve_step baseline; /* all columns */
  int64_t n_steps;
  const bc_bve_step* steps;
  int64_t best_step;   /* the first with the lowest RMSE; -1 if no step was taken */
  bc_indices selected; /* ascending: the subset of best_step, or all columns */
  double selected_rmse;
  int32_t full_set_is_best; /* better than every step, and not merely tied */
} bc_bve_path;

/* ---- VIP elimination ---- */

typedef struct bc_vip_options {
  int32_t n_components;
  double ratio; /* the share of rows that calibrate */
  double vip_threshold;
  int32_t seed;     /* as in R's set.seed */
  int32_t classify; /* each distinct value of y is a class */
  /* 1: the answer and the limits of plsVarSel's bve_pls. 0: every set that is formed is scored,
   * the best of them is the answer, and n_components is clipped to the data. */
  int32_t as_plsvarsel;
  bc_execution execution;
} bc_vip_options;

typedef struct bc_vip_round {
  bc_indices columns; /* the set that was scored, ascending */
  int32_t n_components;
  double error;      /* on the test rows: the RMSE, or the percentage classified wrongly */
  const double* vip; /* one per column of the set */
} bc_vip_round;

typedef struct bc_vip_path {
  bc_indices calibration_rows; /* in the order drawn */
  int64_t n_rounds;
  const bc_vip_round* rounds;
  int64_t best_round;
  bc_indices selected;
} bc_vip_path;

/* ---- Signed models ---- */

typedef int32_t bc_label;
enum { BC_CONTROL = 0, BC_CASE = 1, BC_UNKNOWN = 2 };

/* Languages and data types are bit flags, so that a search can list several. */
typedef int32_t bc_language;
enum { BC_BIN = 1, BC_TER = 2, BC_RATIO = 4 };

typedef int32_t bc_data_type;
enum { BC_RAW = 1, BC_PREV = 2, BC_LOG = 4, BC_ZSCORE = 8 };

typedef int32_t bc_normalization;
enum { BC_AS_GIVEN = 0, BC_TOTAL = 1 };

typedef struct bc_term {
  int64_t column;
  int32_t coefficient;
  double center; /* center and scale are read for BC_ZSCORE only */
  double scale;  /* 0: not known yet, see bc_models_assess */
} bc_term;

/* Terms are summed in the order given. */
typedef struct bc_signed_model {
  bc_language language;
  bc_data_type data_type;
  bc_normalization normalize;
  double epsilon;
  int32_t n_terms;
  const bc_term* terms;
} bc_signed_model;

/* All but the AUC and the rejection rate leave out rejected samples. */
typedef struct bc_metrics {
  double auc;
  double accuracy;
  double sensitivity;
  double specificity;
  double ppv;
  double npv;
  double f1_score;
  double mcc;
  double g_mean;
  double rejection_rate;
} bc_metrics;

/* ---- Beam search ---- */

typedef int32_t bc_method;
enum { BC_LIMITED_EXHAUSTIVE = 0, BC_PARALLEL_FORWARD = 1 };

typedef int32_t bc_metric;
enum {
  BC_AUC = 0,
  BC_SENSITIVITY = 1,
  BC_SPECIFICITY = 2,
  BC_MCC = 3,
  BC_F1_SCORE = 4,
  BC_PPV = 5,
  BC_NPV = 6,
  BC_G_MEAN = 7
};

typedef int32_t bc_interval;
enum {
  BC_WALD = 0,
  BC_WALD_CONTINUITY = 1,
  BC_WILSON = 2,
  BC_AGRESTI_COULL = 3,
  BC_CLOPPER_PEARSON = 4
};

typedef int32_t bc_test;
enum { BC_WILCOXON = 0, BC_STUDENT = 1, BC_BAYESIAN_FISHER = 2 };

/* BC_AUTO is BC_CUDA, but carries on with the CPU if there is no GPU or it fails. */
typedef int32_t bc_device;
enum { BC_CPU = 0, BC_CUDA = 1, BC_AUTO = 2 };

/* The fields have the names and meanings of BeamClassifier's parameters. */
typedef struct bc_beam_options {
  bc_method method;
  bc_language language;
  bc_data_type data_type;
  bc_normalization normalize;
  double epsilon;

  bc_metric metric;
  double k_penalty;
  double fr_penalty;
  double bias_penalty;
  double user_penalties_weight;
  const double* feature_penalties; /* one per column, or NULL. Only those above 0 count */
  double overfit_penalty;
  int32_t inner_folds;
  const int32_t* inner_fold_of; /* each row's inner fold, from 0. NULL: bc_split_folds draws them */
  const int64_t* strata;        /* for that draw; may be NULL */
  int32_t threshold_ci_n_bootstrap; /* 0: no interval */
  double threshold_ci_alpha;
  double threshold_ci_frac_bootstrap;
  double threshold_ci_penalty;
  uint64_t seed;

  int32_t k_start;
  int32_t k_stop;
  double best_models_criterion;
  bc_interval fbm_ci_method;
  int64_t max_nb_of_models; /* 0: no cap */
  int64_t min_beam_width;
  int64_t n_models_kept;
  int32_t narrow_pool; /* 0: each level draws on all selected features, not on the survivors' */
  int32_t keep_trace;  /* 0: return models of the last level only */
  bc_indices include_features;
  bc_indices exclude_features;

  bc_test feature_selection_method;
  double feature_minimal_prevalence_pct;
  double feature_minimal_feature_value; /* -infinity: no filter */
  double feature_maximal_adj_pvalue;
  double feature_minimal_log_abs_bayes_factor;
  int64_t max_features_per_class; /* 0: all */

  bc_device device;
  bc_execution execution;
} bc_beam_options;

typedef struct bc_feature_test {
  int64_t column;
  int32_t sign;     /* +1 if higher in cases, else -1 */
  int32_t selected; /* whether the search used it */
  double statistic; /* |z|, |t| or |log10 Bayes factor| */
  double p_value;   /* p and q are NaN for BC_BAYESIAN_FISHER */
  double q_value;
} bc_feature_test;

/* All figures are on the training samples. */
typedef struct bc_found_model {
  bc_signed_model model;
  double fit;
  double threshold;
  double threshold_lower; /* a score within these two is rejected; NaN if there is no interval */
  double threshold_upper;
  double auc;
  double sensitivity; /* these two leave out rejected samples */
  double specificity;
  double rejection_rate;
} bc_found_model;

typedef struct bc_level {
  int32_t k;
  bc_device device; /* where it was scored */
  int64_t n_scored;
  double best_fit;
} bc_level;

typedef struct bc_beam_summary {
  int64_t n_tested;
  const bc_feature_test* tested; /* most significant first */
  int32_t too_few_passed;        /* the most significant features were searched instead */
  int64_t n_levels;
  const bc_level* levels;
  int64_t n_models;
  const bc_found_model* models; /* best first: n_models_kept, then any size's best not among them */
  const char* gpu_failure;      /* why BC_AUTO used the CPU instead, or "" */
} bc_beam_summary;

#endif /* BEAMCORE_TYPES_H */
