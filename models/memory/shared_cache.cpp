#include "models/memory/shared_cache.hpp"

#include <bit>

namespace lazuli {

SharedCache::SharedCache(const SharedCacheSettings& settings, Dram& dram, Address scratchpad,
                         Cycle quantum)
    : dram_(dram),
      sets_(settings.size / settings.line / settings.ways),
      line_bits_(std::countr_zero(settings.line)),
      page_bits_(std::countr_zero(settings.page / settings.line * settings.banks)),
      bank_mask_(static_cast<u32>(settings.banks - 1)),
      first_scratchpad_line_(static_cast<u32>(scratchpad >> line_bits_)),
      prefetch_depth_(static_cast<u32>(settings.prefetch_depth)),
      latency_(settings.latency),
      page_miss_latency_(settings.page_miss_latency),
      clock_ratio_(settings.clock_ratio),
      tags_(sets_, settings.ways),
      banks_(settings.banks,
             Bank{{transfer_ticks(settings.line * settings.banks, settings.bytes_per_cycle),
                   quantum}}),
      buffers_{Buffers{{1, settings.read_buffers}, {1, settings.write_buffers}},
               Buffers{{1, settings.read_buffers}, {1, settings.write_buffers}}} {}

void SharedCache::report(StatisticsSink& sink) const {
  sink.counter("hits", counts_.hits);
  sink.counter("misses", counts_.misses);
  sink.counter("prefetches", counts_.prefetches);
  sink.counter("page_misses", counts_.page_misses);
  sink.counter("lines_written", counts_.lines_written);
  sink.counter("scratchpad_accesses", counts_.scratchpad_accesses);
  sink.counter("bank_wait_cycles", counts_.bank_wait_cycles);
}

}  // namespace lazuli
