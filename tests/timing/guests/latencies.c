/* Cycles for each step of a chain of dependent loads, or of jumps. */
#include "hw/memory_control.h"
#include "probe.h"

#define STEPS 8192U
#define BLR 0x4E800020U
#define BRANCH(distance) (0x48000000U | (distance))

/* A ring of pointers that takes one step in each of `streams` arrays in turn. */
struct Ring {
  uint32_t streams;
  uint32_t gap;
  uint32_t length;
  uint32_t stride;
  /* Steps of this many elements, modulo `length`, which no prefetcher follows. */
  uint32_t leap;
};

static uint32_t build(struct Ring ring) {
  const uint32_t start = fresh_memory((ring.streams - 1) * ring.gap + ring.length * ring.stride);
  uint32_t last = start;
  for (uint32_t step = 0; step < ring.length; ++step) {
    const uint32_t element = start + step * ring.leap % ring.length * ring.stride;
    for (uint32_t stream = 0; stream < ring.streams; ++stream) {
      WORD(last) = element + stream * ring.gap;
      last = element + stream * ring.gap;
    }
  }
  WORD(last) = start;
  return start;
}

typedef uint32_t Walk(uint32_t start, uint32_t steps);

/* One lap leaves the caches clean, and in the state that every further lap would. */
static void measure_walk(const char* name, Walk* walk, struct Ring ring) {
  const uint32_t start = build(ring);
  walk(start, (ring.streams * ring.length + 15) & -16U);
  report(name, walk(start, STEPS), STEPS);
}

static void measure(const char* name, struct Ring ring) { measure_walk(name, chase, ring); }

static struct Ring in_order(uint32_t size, uint32_t stride) {
  return (struct Ring){1, 0, size / stride, stride, 1};
}

static struct Ring scattered(uint32_t size) { return (struct Ring){1, 0, size / 128, 128, 1597}; }

static struct Ring streams(uint32_t count) { return (struct Ring){count, 64 * KIB, 2048, LINE, 1}; }

static void measure_jumps(const char* name, uint32_t count, uint32_t stride) {
  const uint32_t start = fresh_memory(count * stride);
  for (uint32_t jump = 0; jump < count; ++jump) {
    const uint32_t address = start + jump * stride;
    WORD(address) = jump + 1 < count ? BRANCH(stride) : BLR;
    __asm__ volatile("dcbst 0, %0; msync; icbi 0, %0" : : "r"(address) : "memory");
  }
  __asm__ volatile("msync; isync" : : : "memory");
  void (*const run)(void) = (void (*)(void))start;
  const uint32_t laps = STEPS / count;
  run();
  run();
  const uint32_t before = time_base();
  for (uint32_t lap = 0; lap < laps; ++lap) run();
  report(name, time_base() - before, laps * count);
}

void measure_latencies(void) {
  measure("l1", in_order(16 * KIB, LINE));
  measure("l2", in_order(256 * KIB, LINE));
  measure("l3", scattered(MIB));
  measure("ddr", scattered(8 * MIB));
  measure("l1_one_set", in_order(48 * 4 * KIB, 4 * KIB));
  measure("l3_full_sets", (struct Ring){8, MIB, 32, 512, 1});
  measure("stride_256", in_order(MIB, 256));
  measure("streams_6", streams(6));
  measure("streams_12", streams(12));

  const uint32_t mode = MFDCR(BGL_DCR_L2_MODE);
  MTDCR(BGL_DCR_L2_MODE, BGL_L2_OFF);
  measure("l3_in_order", in_order(256 * KIB, LINE));
  measure("ddr_in_order", in_order(8 * MIB, LINE));
  measure_walk("l3_behind_load", chase_behind_load, in_order(MIB, 2 * KIB));
  measure_jumps("jumps_16k", 512, LINE);
  measure_jumps("jumps_128k", 4096, LINE);
  measure_jumps("jumps_one_set", 48, 4 * KIB);
  MTDCR(BGL_DCR_L2_MODE, mode);
}
