/* Calls, branches, cache misses and floating point; or, given an argument, something endless. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { count = 400 };
static double spread[count * 32];

static int compare(const void* one, const void* other) {
  return *(const int*)one - *(const int*)other;
}

__attribute__((noinline)) double first_part(int* keys) {
  unsigned state = 1;
  for (int i = 0; i < count; ++i) keys[i] = (int)((state = state * 69069 + 1) >> 20);
  qsort(keys, count, sizeof *keys, compare);
  const int median = keys[count / 2];
  return median;
}

__attribute__((noinline)) double second_part(const int* keys) {
  double sum = 0;
  for (int i = 0; i < count; ++i) sum += spread[i * 32] += keys[i] / 7.0;
  return sum;
}

static void forever(const char* task) {
  puts("started");
  fflush(stdout);
  for (;;) {
    if (strcmp(task, "print") == 0) puts("more");
    if (strcmp(task, "read") == 0) getchar();
    if (strcmp(task, "grow") == 0) *(volatile char*)malloc(4000) = 1;
  }
}

int main(int argc, char** argv) {
  if (argc > 1) forever(argv[1]);
  int keys[count];
  const double median = first_part(keys);
  printf("%g %g\n", median, second_part(keys));
  return 0;
}
