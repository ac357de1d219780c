// Streaming floating point: four sweeps over arrays that together outgrow L3.
#include "bench.h"

enum { length = 400000 };

static double a[length], b[length], c[length];

static NOINLINE void scale(double* to, const double* x, double factor, int n) {
  for (int i = 0; i < n; i++) to[i] = factor * x[i];
}

static NOINLINE void add(double* to, const double* x, const double* y, int n) {
  for (int i = 0; i < n; i++) to[i] = x[i] + y[i];
}

static NOINLINE void triad(double* to, const double* x, const double* y, double factor, int n) {
  for (int i = 0; i < n; i++) to[i] = x[i] + factor * y[i];
}

static NOINLINE double dot(const double* x, const double* y, int n) {
  double sum = 0;
  for (int i = 0; i < n; i++) sum += x[i] * y[i];
  return sum;
}

static double step(double* x, double* y, double* z, int n) {
  scale(y, x, 0.4, n);
  add(z, x, y, n);
  triad(x, y, z, 0.43, n);
  return dot(x, z, n);
}

int main(int argc, char** argv) {
  double sum = 0;
  double last[3] = {1.0 + 0.001 * (length - 1)};
  for (int i = 0; i < length; i++) a[i] = 1.0 + 0.001 * i;
  for (int round = round_count(argc, argv, 30); round > 0; round--) {
    sum += step(a, b, c, length);
    step(&last[0], &last[1], &last[2], 1);
  }
  CHECK(__builtin_fabs(a[length - 1] / last[0] - 1) < 1e-12);
  printf("%a\n", sum);
  return 0;
}
