// The hot loops. Each is compiled once per CPU target and reached through `Kernels`.
//
// Kernel sources take raw pointers, use no Eigen or standard-library functions and keep their
// helpers in an unnamed namespace. Otherwise the linker could merge two targets' copies of one
// template, and run AVX code on a processor without it.
#pragma once

#include <cstdint>

#include "kernels/roc.hpp"

namespace bc {

// The widest vector of any target. Scratch memory is aligned to it.
constexpr int64_t kMaxVectorBytes = 64;

// Models that share an ascending prefix of all but one of their features.
struct Run {
  int32_t n_unchanged;  // of the prefix before it; 0 in the first run
  int32_t n_models;
  const int32_t* changes;  // the rest of the prefix
  const int32_t* lasts;    // each model's other feature
};

// Models of k features, which are numbered by rank.
struct ModelRuns {
  int32_t k;
  int32_t n_runs;
  const Run* runs;
};

struct RankingRequest {
  Objective objective;
  bool find_threshold;
  bool ratio;
  const int8_t* signs;
  ModelRuns models;
};

// Feature f is values[f * stride ...], already multiplied by its sign: the controls, the cases,
// the value of an absent feature, then any finite numbers. `stride` is a multiple of
// kColumnPadding.
constexpr int64_t kColumnPadding = 16;
struct ContinuousColumns {
  const double* values;
  int64_t stride;
  double epsilon;
};

// Feature f is n_blocks blocks of words, from words[f * n_blocks * kBlockWords]. Word 2w has a bit
// for each of the controls from 64w on, and word 2w + 1 likewise for cases. A bit is set where the
// feature adds one to a count. For a sum that is where a positive feature is present or a negative
// one absent; for a ratio, where it is present. Spare bits are zero. `samples` has, in the same
// layout, a bit for each sample that is ranked. The objective has their counts.
// A ratio with p present above the line and q below has the place ratio_places[p * (k + 1) + q]
// among the n_ratio_places distinct scores.
constexpr int kBlockWords = 4;
struct PresenceColumns {
  const uint64_t* words;
  const uint64_t* samples;
  int32_t n_blocks;
  const int32_t* ratio_places;
  int32_t n_ratio_places;
};

// One model's labelled samples from the lowest score up. Samples below n_controls are controls.
struct SortedScores {
  int64_t n;
  int32_t n_controls;
  const int32_t* samples;
  const double* scores;  // of each, or of the lowest that it is tied with
  int64_t n_cuts;
  const int32_t* cuts;  // ascending: the places that the best threshold may come just before
};

// Resample r draws sample i weights[(r / B * n + i) * B + r % B] times, where B is kResampleBlock.
// The last block is filled with zeros. `objective` has the class sizes of a resample.
constexpr int64_t kResampleBlock = 8;
struct Resamples {
  Objective objective;
  int64_t count;
  const double* weights;
};

// One fold of a PLS problem, in a basis of `rank` vectors that makes its Gram matrix tridiagonal.
// That matrix is X'X in the primal form and XX' in the dual one, where the first vector is along
// the first target. Matrices are column-major.
struct PlsBasis {
  bool dual;
  int64_t rank;
  int64_t n_targets;
  int64_t n_test;
  const double* diagonal;        // rank
  const double* off_diagonal;    // rank - 1
  const double* start;           // rank by n_targets: Y (dual) or X'Y (primal)
  const double* columns;         // rank by any: X's columns (dual) or the unit vectors (primal)
  const double* predictor;       // n_test by rank: from a solution to held-out predictions
  const double* test_columns;    // n_test by any; dual only
  const double* test_targets;    // n_test by n_targets
  const double* target_weights;  // n_targets: what each one's squared error is multiplied by
  double start_size;             // the norm of `start`, over that of the Gram matrix
  double rounding_unit;          // the error of a product with that matrix, as held-out rows see it
  double negligible;             // residuals with this squared norm or less give no more components
};

// Candidate c is the fit without any of `gone` or of columns[starts[c] ... starts[c + 1]).
// Each gets one score per component count, from fewest_components to n_components.
struct RemovalRequest {
  int32_t n_components;
  int32_t fewest_components;
  bool simpls;
  const int64_t* gone;
  int64_t n_gone;
  const int64_t* starts;
  const int64_t* columns;
  int64_t n_candidates;
};

struct RemovalScore {
  double squared_error;  // summed over the held-out rows
  double rounding;       // estimated norm of the rounding error in the fitted values; may be NaN
};

// Gives `bytes` of aligned memory, valid until the next request. It may throw.
struct Scratch {
  void* (*take)(void* owner, int64_t bytes);
  void* owner;
};

struct Kernels {
  const char* target;

  // Ranks the samples by each model's score, summed in the order of the features' ranks. Every
  // target returns the same bits. `thresholds` may be null; it needs `find_threshold`.
  void (*rank_continuous)(const RankingRequest&, const ContinuousColumns&, Scratch, Ranking* out,
                          double* thresholds);

  // Rankings that are at least as good as those, by any metric, in time linear in the samples.
  void (*bound_continuous)(const RankingRequest&, const ContinuousColumns&, Scratch, Ranking* out);

  // Ranks by prevalence scores, by counting bits.
  void (*rank_prevalence)(const RankingRequest&, const PresenceColumns&, Scratch, Ranking* out);

  // Each resample's best threshold.
  void (*resample_thresholds)(const SortedScores&, const Resamples&, double* out);

  // `errors` may be null. If not, it gets the held-out errors of the only candidate and target, as
  // a column for each count of components.
  void (*score_removals)(const RemovalRequest&, const PlsBasis&, Scratch, RemovalScore* out,
                         double* errors);

  // The same with fewer operations, and a coarser estimate of the rounding error. It takes the dual
  // form with one target, one held-out row and one count of components, which is at least 2.
  void (*screen_removals)(const RemovalRequest&, const PlsBasis&, Scratch, RemovalScore* out);
};

// Null if there is no such target or the processor cannot run it. A null name asks for the best.
const Kernels* find_kernels(const char* target);

}  // namespace bc
