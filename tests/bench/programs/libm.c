// The maths library, mostly in single precision, checked by identities.
#include <math.h>

#include "bench.h"

int main(int argc, char** argv) {
  uint32_t seed = 1;
  double total = 0;
  for (int round = round_count(argc, argv, 100); round > 0; round--) {
    float sum = 0;
    for (int i = 0; i < 3000; i++) {
      const float x = 0.1F + (float)(next_random(&seed) >> 8) * 0x1p-21F;
      const float sine = sinf(x);
      const float cosine = cosf(x);
      const float root = sqrtf(x);
      CHECK(fabsf(sine * sine + cosine * cosine - 1) < 1e-5F);
      CHECK(fabsf(logf(expf(x)) / x - 1) < 1e-5F);
      CHECK(fabsf(powf(root, 3) / (x * root) - 1) < 1e-5F);
      CHECK(fabs(exp(log((double)x)) / x - 1) < 1e-12);
      sum += sine * root + cosine / x;
    }
    total += sum;
  }
  printf("%a\n", total);
  return 0;
}
