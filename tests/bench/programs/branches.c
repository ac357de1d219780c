// Branches that no predictor can learn: binary against Euclid's GCD, and searches for random keys.
#include "bench.h"

enum { keys = 2048 };

static NOINLINE uint32_t binary_gcd(uint32_t a, uint32_t b) {
  int twos = 0;
  while (a != b) {
    if (a % 2 == 0) {
      a /= 2;
      if (b % 2 == 0) {
        b /= 2;
        twos++;
      }
    } else if (b % 2 == 0) {
      b /= 2;
    } else if (a > b) {
      a -= b;
    } else {
      b -= a;
    }
  }
  return a << twos;
}

static uint32_t euclid_gcd(uint32_t a, uint32_t b) {
  while (b != 0) {
    const uint32_t rest = a % b;
    a = b;
    b = rest;
  }
  return a;
}

static NOINLINE int search(const uint32_t* sorted, uint32_t key) {
  int low = 0;
  int high = keys - 1;
  while (low <= high) {
    const int middle = (low + high) / 2;
    if (sorted[middle] == key) return middle;
    if (sorted[middle] < key) {
      low = middle + 1;
    } else {
      high = middle - 1;
    }
  }
  return -1;
}

int main(int argc, char** argv) {
  static uint32_t sorted[keys];
  uint32_t seed = 1;
  uint32_t digest = 0;
  for (int i = 1; i < keys; i++) sorted[i] = sorted[i - 1] + 1 + next_random(&seed) % 99;
  for (int round = round_count(argc, argv, 100); round > 0; round--) {
    for (int i = 0; i < 8000; i++) {
      const uint32_t a = next_random(&seed);
      const uint32_t b = next_random(&seed);
      const uint32_t divisor = binary_gcd(a, b);
      CHECK(divisor == euclid_gcd(a, b));
      CHECK(search(sorted, sorted[a % keys]) == (int)(a % keys));
      CHECK(search(sorted, sorted[b % keys]) == (int)(b % keys));
      digest = mix(digest, divisor);
    }
  }
  printf("%08x\n", digest);
  return 0;
}
