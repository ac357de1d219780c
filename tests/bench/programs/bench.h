// What the benchmark's programs share. Each takes a round count, checks its own answer by a second
// method or an invariant, and prints a digest for comparison between emulators.
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define NOINLINE __attribute__((noinline))

#define CHECK(condition)                                            \
  do {                                                              \
    if (!(condition)) {                                             \
      printf("%s:%d: failed %s\n", __FILE__, __LINE__, #condition); \
      exit(1);                                                      \
    }                                                               \
  } while (0)

static inline int round_count(int argc, char** argv, int usual) {
  return argc > 1 ? atoi(argv[1]) : usual;
}

static inline uint32_t next_random(uint32_t* state) {
  *state ^= *state << 13;
  *state ^= *state >> 17;
  *state ^= *state << 5;
  return *state;
}

static inline uint32_t mix(uint32_t digest, uint32_t value) { return (digest ^ value) * 16777619U; }
