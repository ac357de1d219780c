/* A bare-metal kernel that measures the chip and prints "name numerator denominator" lines. */
#ifndef PROBE_H
#define PROBE_H

#include <stdint.h>

#define KIB 1024U
#define MIB (1024U * KIB)
#define LINE 32U

#define MTDCR(number, value) __asm__ volatile("mtdcr %0, %1" : : "n"(number), "r"(value) : "memory")
#define MFDCR(number)                                                       \
  ({                                                                        \
    uint32_t dcr_;                                                          \
    __asm__ volatile("mfdcr %0, %1" : "=r"(dcr_) : "n"(number) : "memory"); \
    dcr_;                                                                   \
  })
#define WORD(address) (*(volatile uint32_t*)(address))

static inline uint32_t time_base(void) {
  uint32_t cycles;
  __asm__ volatile("mfspr %0, 268" : "=r"(cycles) : : "memory");
  return cycles;
}

void report(const char* name, uint32_t numerator, uint32_t denominator);

/* DDR that nothing has touched yet, aligned to 1 MiB. */
uint32_t fresh_memory(uint32_t size);

/* Waits for the other core. */
void barrier(void);

/* Core 0 runs the first three alone. Both cores run the last. */
void measure_latencies(void);
void measure_bandwidths(void);
void measure_devices(void);
void measure_both_cores(uint32_t core);

/* loops.S. Each returns the cycles it took. Counts are multiples of 16. */

/* Follows `steps` pointers. The second also loads from 256 bytes further on, just before each. */
uint32_t chase(uint32_t start, uint32_t steps);
uint32_t chase_behind_load(uint32_t start, uint32_t steps);
/* Makes `count` independent 16-byte loads, `stride` bytes apart. */
uint32_t load_quads(uint32_t start, uint32_t count, uint32_t stride);
/* Clears `count` lines in each of two arrays that lie `gap` bytes apart. */
uint32_t zero_lines(uint32_t start, uint32_t count, uint32_t gap);
/* Makes `count` independent parallel multiply-adds. */
uint32_t multiply_add(uint32_t count);

#endif
