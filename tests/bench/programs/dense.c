// Dense floating point: a matrix product in tiles of four by four, checked by its row sums.
#include "bench.h"

enum { n = 96, tile = 4 };

static double a[n][n], b[n][n], c[n][n];

static NOINLINE void multiply_tile(int row, int column) {
  double sum[tile][tile] = {{0}};
  for (int k = 0; k < n; k++) {
#pragma GCC unroll 4
    for (int i = 0; i < tile; i++) {
#pragma GCC unroll 4
      for (int j = 0; j < tile; j++) sum[i][j] += a[row + i][k] * b[k][column + j];
    }
  }
#pragma GCC unroll 16
  for (int i = 0; i < tile * tile; i++) {
    c[row + i / tile][column + i % tile] = sum[i / tile][i % tile];
  }
}

static double row_sum(const double* row) {
  double sum = 0;
  for (int j = 0; j < n; j++) sum += row[j];
  return sum;
}

int main(int argc, char** argv) {
  uint32_t seed = 1;
  double total = 0;
  for (int i = 0; i < n * n; i++) {
    a[i / n][i % n] = next_random(&seed) / 3e9;
    b[i / n][i % n] = next_random(&seed) / 7e9;
  }
  for (int round = round_count(argc, argv, 60); round > 0; round--) {
    const int row = round % n;
    a[row][row] += 0.1;
    for (int i = 0; i < n; i += tile) {
      for (int j = 0; j < n; j += tile) multiply_tile(i, j);
    }
    double expected = 0;
    for (int k = 0; k < n; k++) expected += a[row][k] * row_sum(b[k]);
    CHECK(__builtin_fabs(row_sum(c[row]) / expected - 1) < 1e-12);
    total += expected;
  }
  printf("%a %a\n", total, c[n - 1][n - 1]);
  return 0;
}
