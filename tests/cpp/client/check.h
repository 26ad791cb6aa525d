/* Test programs count their failed checks, and exit with that count. */
#ifndef CHECK_H
#define CHECK_H

#include <stdio.h>

static int n_failures = 0;

static void record(int passed, const char* condition, int line) {
  if (passed != 0) return;
  ++n_failures;
  printf("line %d: %s (last error: %s)\n", line, condition, bc_last_error());
}

#define CHECK(condition) record((condition) ? 1 : 0, #condition, __LINE__)

/* A fixed stream of numbers in [0, 1). */
static double uniform_from(uint64_t* state) {
  *state = *state * 6364136223846793005U + 1442695040888963407U;
  return (double)(*state >> 11U) / 9007199254740992.0;
}

#endif
