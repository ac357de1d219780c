/* What device accesses cost, and what the counters count. */
#include "hw/bgl_mailbox.h"
#include "hw/counters.h"
#include "hw/lockbox.h"
#include "hw/memory_control.h"
#include "hw/test_interface.h"
#include "probe.h"

#define ACCESSES 2048U

/* Each address depends on the load before, which gives zero. */
static void measure_loads(const char* name, uint32_t address, uint32_t stride) {
  const uint32_t before = time_base();
  for (uint32_t left = ACCESSES; left != 0; --left) address += stride + WORD(address);
  report(name, time_base() - before, ACCESSES);
}

static void measure_dcr(void) {
  uint32_t size = 0;
  const uint32_t before = time_base();
  for (uint32_t left = ACCESSES; left != 0; --left) size |= MFDCR(BGL_DCR_DDR_SIZE);
  report("dcr", time_base() - before, ACCESSES);
  report("ddr_mib", size, MIB);
}

static uint32_t doorbells_pending(void) { return MFDCR(BGL_DCR_TEST_DOORBELL); }

static void await_doorbells(void) {
  while (doorbells_pending() != 0) continue;
}

static void measure_doorbell(void) {
  await_doorbells();
  const uint32_t before = time_base();
  MTDCR(BGL_DCR_TEST_DOORBELL, BGL_RING_STDOUT | '\n');
  await_doorbells();
  report("doorbell", time_base() - before, 1);
}

/* Events for each KiB of a cold stream, and for each instruction of a known loop. */
static void measure_counters(void) {
  const uint32_t start = fresh_memory(MIB);
  const uint32_t count = MIB / 16;
  MTDCR(BGL_DCR_COUNTER_CONTROL(3),
        BGL_COUNTER_SELECT(0, BGL_EVENT_OF_CORE(0, BGL_EVENT_L1D_MISSES)) |
            BGL_COUNTER_SELECT(1, BGL_EVENT_OF_CORE(0, BGL_EVENT_L2_PREFETCHES)) |
            BGL_COUNTER_SELECT(2, BGL_EVENT_DDR_READS));
  MTDCR(BGL_DCR_COUNTER_CONTROL(4), BGL_COUNTER_SELECT(0, BGL_EVENT_CYCLES));
  MTDCR(BGL_DCR_FPU_CONTROL, BGL_FPU_COUNT_ARITHMETIC | BGL_FPU_COUNT_LOAD_STORE);
  const uint32_t cycles = load_quads(start, count, 16) + multiply_add(count);
  MTDCR(BGL_DCR_FPU_CONTROL, 0);
  MTDCR(BGL_DCR_COUNTER_CONTROL(4), 0);
  MTDCR(BGL_DCR_COUNTER_CONTROL(3), 0);
  report("counted_l1_misses", MFDCR(BGL_DCR_COUNTER(3, 0)), KIB);
  report("counted_l2_prefetches", MFDCR(BGL_DCR_COUNTER(3, 1)), KIB);
  report("counted_ddr_reads", WORD(BGL_COUNTER(3, 2)), KIB);
  report("counted_cycles", WORD(BGL_COUNTER(4, 0)), cycles);
  report("counted_arithmetic", MFDCR(BGL_DCR_FPU_ARITHMETIC), count);
  report("counted_loads", MFDCR(BGL_DCR_FPU_LOAD_STORE), count);
}

void measure_devices(void) {
  measure_loads("sram", BGL_SRAM_BASE + 0xF00, 0);
  measure_loads("blind", BGL_BLIND_BASE, LINE);
  measure_loads("lockbox", BGL_LOCK(BGL_LOCKBOX_USER, 0) + BGL_LOCK_PEEK, 0);
  measure_loads("counter", BGL_COUNTER(0, 0), 0);
  measure_dcr();
  measure_doorbell();
  measure_counters();
}
