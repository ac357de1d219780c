/* Runs FP2 multiply-adds on both cores, and prints the node's rate.
 *
 *   bgl-cc -O2 fp2_peak.c -o fp2_peak && lazuli run bgl-node fp2_peak
 */
#include <fp2.h>
#include <rts.h>
#include <stdio.h>

enum { ROUNDS = 1000000, SUMS = 6, FLOPS_PER_INSTRUCTION = 4 };

/* A result takes five cycles, so it takes at least five sums to keep the unit busy. */
#define EACH_SUM(action) action(0) action(1) action(2) action(3) action(4) action(5)
#define DECLARE(n) FP2_REGISTER(sum##n, n);
#define CLEAR(n) FP2_SET(sum##n, 0);
#define ACCUMULATE(n) FP2(fpmadd, sum##n, factor, factor, sum##n);
#define COLLECT(n) total += FP2_GET(sum##n);

static void* work(void* result) {
  EACH_SUM(DECLARE)
  FP2_REGISTER(factor, 6);
  EACH_SUM(CLEAR)
  FP2_SET(factor, __cmplx(1, 2));
  for (int round = 0; round < ROUNDS; ++round) {
    EACH_SUM(ACCUMULATE)
  }
  double _Complex total = 0;
  EACH_SUM(COLLECT)
  *(double*)result = __creal(total) + __cimag(total);
  return NULL;
}

int main(void) {
  static struct {
    double value RTS_LINE_ALIGNED;
  } results[2];
  BGLPersonality personality;
  rts_get_personality(&personality, sizeof personality);

  const uint64_t start = rts_get_timebase();
  rts_coprocessor_start(work, &results[1].value);
  work(&results[0].value);
  rts_coprocessor_join(NULL);
  const double seconds = (double)(rts_get_timebase() - start) / personality.clock_hz;

  const double flops = 2.0 * ROUNDS * SUMS * FLOPS_PER_INSTRUCTION;
  printf("sums %.0f and %.0f, at %.1f GFLOPS\n", results[0].value, results[1].value,
         flops / seconds / 1e9);
}
