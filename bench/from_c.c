/* from_c bve|beam ROWS COLUMNS prints the least time of a search on table.bin, which holds the
 * columns of X and then y. */
#include <beamcore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static bc_status select_columns(const bc_matrix* x, const double* y) {
  const bc_matrix target = {y, x->rows, 1, 1, 1, BC_FLOAT64};
  bc_bve_options options = bc_bve_default_options();
  options.pls.n_components = 5;
  bc_bve_result* result = NULL;
  const bc_status status = bc_bve_run(x, &target, &options, &result);
  bc_bve_result_free(result);
  return status;
}

static bc_status classify(const bc_matrix* x, const double* y) {
  bc_label* labels = calloc(x->rows, sizeof *labels);
  for (int64_t row = 0; labels != NULL && row < x->rows; ++row) labels[row] = (bc_label)y[row];
  const bc_beam_options options = bc_beam_default_options();
  bc_beam_result* result = NULL;
  const bc_status status = bc_beam_run(x, labels, NULL, &options, &result);
  bc_beam_result_free(result);
  free(labels);
  return status;
}

static double least_time(const char* search, const bc_matrix* x, const double* y) {
  double least = 1e9;
  for (int run = 0; run < 5; ++run) {
    const double start = now();
    if ((strcmp(search, "bve") == 0 ? select_columns : classify)(x, y) != BC_OK) return -1;
    const double seconds = now() - start;
    if (seconds < least) least = seconds;
  }
  return least;
}

int main(int argc, char** argv) {
  if (argc != 4) return 1;
  const int64_t n = strtol(argv[2], NULL, 10);
  const int64_t p = strtol(argv[3], NULL, 10);
  const size_t size = n * (p + 1);
  FILE* file = fopen("table.bin", "rb");
  if (file == NULL) return 1;
  double* table = calloc(size, sizeof *table);
  const bc_matrix x = {table, n, p, 1, n, BC_FLOAT64};
  const int is_read = table != NULL && fread(table, sizeof *table, size, file) == size;
  const double seconds = is_read ? least_time(argv[1], &x, table + n * p) : -1;
  printf("%g", seconds);
  free(table);
  fclose(file);
  return seconds < 0;
}
