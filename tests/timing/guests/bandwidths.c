/* Bytes moved in a cycle. */
#include "hw/memory_control.h"
#include "probe.h"

#define QUAD 16U

static void measure_reads(const char* name, uint32_t size) {
  const uint32_t start = fresh_memory(size);
  load_quads(start, size / QUAD, QUAD);
  report(name, size, load_quads(start, size / QUAD, QUAD));
}

/* The L1 is first filled with dirty lines, so that each new one pushes another out. */
static void measure_writes(const char* name, uint32_t size) {
  const uint32_t start = fresh_memory(size);
  zero_lines(start, size / 2 / LINE, size / 2);
  report(name, size, zero_lines(start, size / 2 / LINE, size / 2));
}

/* Counts the whole L3 line of each load, which is what keeps a bank busy. */
static void measure_one_bank(void) {
  const uint32_t mode = MFDCR(BGL_DCR_L2_MODE);
  const uint32_t start = fresh_memory(MIB);
  const uint32_t loads = MIB / 256;
  MTDCR(BGL_DCR_L2_MODE, BGL_L2_OFF);
  load_quads(start, loads, 256);
  report("read_one_bank", loads * 128, load_quads(start, loads, 256));
  MTDCR(BGL_DCR_L2_MODE, mode);
}

void measure_bandwidths(void) {
  measure_reads("read_l1", 16 * KIB);
  measure_reads("read_l3", MIB);
  measure_reads("read_ddr", 8 * MIB);
  measure_one_bank();
  measure_writes("write_l3", MIB);
  measure_writes("write_ddr", 8 * MIB);
}
