#include "probe.h"

#include "hw/bgl_mailbox.h"
#include "hw/lockbox.h"
#include "hw/test_interface.h"

static void print(char letter) { MTDCR(BGL_DCR_TEST_DOORBELL, BGL_RING_STDOUT | (uint8_t)letter); }

static void print_number(uint32_t number) {
  if (number >= 10) print_number(number / 10);
  print((char)('0' + number % 10));
}

void report(const char* name, uint32_t numerator, uint32_t denominator) {
  while (*name != 0) print(*name++);
  print(' ');
  print_number(numerator);
  print(' ');
  print_number(denominator);
  print('\n');
}

uint32_t fresh_memory(uint32_t size) {
  static uint32_t next = 64 * MIB;
  const uint32_t start = next;
  next += (size + MIB - 1) & -MIB;
  return start;
}

void barrier(void) {
  const uint32_t address = BGL_LOCK(BGL_LOCKBOX_KERNEL, 0) + BGL_LOCK_BARRIER;
  __asm__ volatile("msync" : : : "memory");
  WORD(address) = 0;
  while (WORD(address) != 0) continue;
}

int probe(uint32_t core) {
  if (core == 0) {
    measure_latencies();
    measure_bandwidths();
    measure_devices();
    MTDCR(BGL_DCR_TEST_RELEASE, BGL_TEST_CORE(1));
  }
  measure_both_cores(core);
  barrier();
  if (core != 0) barrier(); /* For ever: it is core 0 that ends the run. */
  return 0;
}
