// Sorting, three ways that must agree: the C library's qsort, heapsort and radix sort.
#include <string.h>

#include "bench.h"

enum { count = 30000 };

static uint32_t by_library[count], by_heap[count], by_radix[count], spare[count];

static int compare(const void* left, const void* right) {
  const uint32_t a = *(const uint32_t*)left;
  const uint32_t b = *(const uint32_t*)right;
  return a < b ? -1 : a > b;
}

static void sift(uint32_t* heap, int size, int hole, uint32_t value) {
  for (int child; (child = 2 * hole + 1) < size; hole = child) {
    if (child + 1 < size && heap[child + 1] > heap[child]) child++;
    if (heap[child] <= value) break;
    heap[hole] = heap[child];
  }
  heap[hole] = value;
}

static NOINLINE void heap_sort(uint32_t* data) {
  for (int i = count / 2; i >= 0; i--) sift(data, count, i, data[i]);
  for (int size = count - 1; size > 0; size--) {
    const uint32_t last = data[size];
    data[size] = data[0];
    sift(data, size, 0, last);
  }
}

static NOINLINE void radix_pass(const uint32_t* from, uint32_t* to, int shift) {
  int start[257] = {0};
  for (int i = 0; i < count; i++) start[(from[i] >> shift) % 256 + 1]++;
  for (int digit = 1; digit < 256; digit++) start[digit] += start[digit - 1];
  for (int i = 0; i < count; i++) to[start[(from[i] >> shift) % 256]++] = from[i];
}

int main(int argc, char** argv) {
  uint32_t seed = 1;
  uint32_t digest = 0;
  for (int round = round_count(argc, argv, 60); round > 0; round--) {
    for (int i = 0; i < count; i++) by_library[i] = by_heap[i] = by_radix[i] = next_random(&seed);
    qsort(by_library, count, sizeof by_library[0], compare);
    heap_sort(by_heap);
    for (int shift = 0; shift < 32; shift += 16) {
      radix_pass(by_radix, spare, shift);
      radix_pass(spare, by_radix, shift + 8);
    }
    CHECK(memcmp(by_library, by_heap, sizeof by_heap) == 0);
    CHECK(memcmp(by_library, by_radix, sizeof by_radix) == 0);
    digest = mix(digest, by_heap[count / 2]);
  }
  printf("%08x\n", digest);
  return 0;
}
