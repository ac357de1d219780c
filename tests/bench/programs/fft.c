// Single precision with strides: a radix-2 Fourier transform there and back.
#include <math.h>

#include "bench.h"

enum { points = 2048 };

struct Complex {
  float re, im;
};

static struct Complex samples[points], data[points], twiddle[points / 2];

static struct Complex times(struct Complex a, struct Complex b) {
  return (struct Complex){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

/// Leaves the spectrum in bit-reversed order, which is how `inverse` wants it.
static NOINLINE void forward(void) {
  for (int half = points / 2, stride = 1; half > 0; half /= 2, stride *= 2) {
    for (struct Complex* group = data; group < data + points; group += 2 * half) {
      for (int k = 0; k < half; k++) {
        const struct Complex a = group[k];
        const struct Complex b = group[k + half];
        group[k] = (struct Complex){a.re + b.re, a.im + b.im};
        group[k + half] = times((struct Complex){a.re - b.re, a.im - b.im}, twiddle[k * stride]);
      }
    }
  }
}

static NOINLINE void inverse(void) {
  for (int half = 1, stride = points / 2; half < points; half *= 2, stride /= 2) {
    for (struct Complex* group = data; group < data + points; group += 2 * half) {
      for (int k = 0; k < half; k++) {
        const struct Complex w = twiddle[k * stride];
        const struct Complex a = group[k];
        const struct Complex b = times(group[k + half], (struct Complex){w.re, -w.im});
        group[k] = (struct Complex){a.re + b.re, a.im + b.im};
        group[k + half] = (struct Complex){a.re - b.re, a.im - b.im};
      }
    }
  }
}

int main(int argc, char** argv) {
  uint32_t seed = 1;
  double total = 0;
  for (int k = 0; k < points / 2; k++) {
    const float angle = -2 * (float)M_PI * (float)k / points;
    twiddle[k] = (struct Complex){cosf(angle), sinf(angle)};
  }
  for (int round = round_count(argc, argv, 150); round > 0; round--) {
    for (int i = 0; i < points; i++) {
      data[i] = samples[i] = (struct Complex){(float)(next_random(&seed) >> 8) * 0x1p-24F, 0.3F};
    }
    forward();
    total += data[1].re;
    inverse();
    for (int i = 0; i < points; i++) CHECK(fabsf(data[i].re / points - samples[i].re) < 1e-4F);
  }
  printf("%a\n", total);
  return 0;
}
