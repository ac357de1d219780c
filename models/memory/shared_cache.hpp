#pragma once

#include "models/memory/cache_tags.hpp"
#include "models/memory/dram.hpp"
#include "models/memory/line_buffer.hpp"

namespace lazuli {

/// The timing of a banked, write-back cache of embedded DRAM between two cores and main memory
/// (the L3 of Blue Gene/L). It holds tags only. Addresses must lie below 2^32.
class SharedCache {
 public:
  struct Counts {
    u64 hits = 0;
    u64 misses = 0;
    u64 prefetches = 0;
    u64 page_misses = 0;
    u64 lines_written = 0;
    u64 scratchpad_accesses = 0;
    u64 bank_wait_cycles = 0;
  };

  /// Addresses from `scratchpad` up are held in the cache's own array, and never miss.
  SharedCache(const SharedCacheSettings& settings, Dram& dram, Address scratchpad, Cycle quantum);

  /// Returns the cycles until the data is back. `stream` asks for prefetching.
  Cycle read(u32 core, Address address, u32 size, bool stream, Cycle now);

  /// Returns the cycles until the write buffer takes the data, which must lie in one line.
  Cycle write(u32 core, Address address, u32 size, Cycle now);

  /// Leaves so many ways to the cache, and empties them.
  void set_ways(u64 ways) { tags_ = CacheTags(sets_, ways); }

  void set_prefetching(bool on) { prefetching_ = on; }
  [[nodiscard]] bool prefetching() const { return prefetching_; }

  [[nodiscard]] const Counts& counts() const { return counts_; }
  void report(StatisticsSink& sink) const;

 private:
  struct Bank {
    BandwidthLedger ledger;
    u32 open_page = ~0U;
  };

  struct Gathered {
    /// When the cache has taken the line, so that the buffer is free for another.
    Cycle drained = 0;
    /// Bytes not written yet, which main memory must supply if the cache lacked the line.
    u32 missing = 0;
    bool absent = false;
  };

  /// Each core has its own, because within a quantum their times cannot be compared.
  struct Buffers {
    /// When each line last asked of main memory comes.
    LineBuffer<Cycle> arrivals;
    LineBuffer<Gathered> writes;
    Cycle last_arrival = 0;
  };

  Cycle read_line(u32 core, u32 line, bool stream, Cycle now);
  Cycle claim_bank(u32 core, u32 line, Cycle now);
  Cycle open_page(u32 line);
  Cycle fill(u32 core, u32 line, bool write_back, Cycle now);
  void prefetch(u32 core, u32 line, Cycle now);

  Dram& dram_;
  u64 sets_;
  u32 line_bits_;
  u32 page_bits_;
  u32 bank_mask_;
  u32 first_scratchpad_line_;
  u32 prefetch_depth_;
  bool prefetching_ = true;
  Cycle latency_;
  Cycle page_miss_latency_;
  u64 clock_ratio_;
  CacheTags tags_;
  std::vector<Bank> banks_;
  std::array<Buffers, 2> buffers_;
  Counts counts_;
};

// What follows is the hottest host code of a streaming guest, so its callers must see it.

inline Cycle SharedCache::read(u32 core, Address address, u32 size, bool stream, Cycle now) {
  auto line = static_cast<u32>(address >> line_bits_);
  const auto last = static_cast<u32>((address + size - 1) >> line_bits_);
  Cycle delay = 0;
  do {
    delay = std::max(delay, read_line(core, line, stream, now));
  } while (line++ != last);
  return latency_ + delay;
}

inline Cycle SharedCache::read_line(u32 core, u32 line, bool stream, Cycle now) {
  Cycle wait = claim_bank(core, line, now);
  if (line >= first_scratchpad_line_) {
    ++counts_.scratchpad_accesses;
    return on_grid(wait, clock_ratio_) + open_page(line);
  }

  const auto [tag, hit, write_back] = tags_.touch(line);
  if (!hit) {
    ++counts_.misses;
    wait += fill(core, line, write_back, now + wait);
    for (u32 ahead = 1; stream && ahead <= prefetch_depth_; ++ahead) {
      prefetch(core, line + ahead, now);
    }
    return on_grid(wait, clock_ratio_) + dram_.latency();
  }

  ++counts_.hits;
  Buffers& buffers = buffers_[core];
  if (now < buffers.last_arrival) {
    if (const Cycle* arrival = buffers.arrivals.find(line)) {
      wait = std::max(wait, wait_until(*arrival, now));
    }
  }
  if ((tag & CacheTags::prefetched) == 0) return on_grid(wait, clock_ratio_) + open_page(line);
  // A line fresh from main memory is passed on from its read buffer, whatever page is open.
  tag &= ~CacheTags::prefetched;
  if (stream) prefetch(core, line + prefetch_depth_, now);
  return on_grid(wait, clock_ratio_);
}

inline Cycle SharedCache::write(u32 core, Address address, u32 size, Cycle now) {
  const auto line = static_cast<u32>(address >> line_bits_);
  LineBuffer<Gathered>& writes = buffers_[core].writes;
  Cycle wait = 0;
  Gathered* gathered = writes.find(line);
  if (gathered == nullptr) {
    ++counts_.lines_written;
    gathered = &writes.insert(line);
    wait = on_grid(wait_until(gathered->drained, now), clock_ratio_);
    now += wait;
    Cycle drain = claim_bank(core, line, now);
    if (gathered->absent && gathered->missing != 0) drain = std::max(drain, dram_.read(core, now));
    bool absent = false;
    if (line >= first_scratchpad_line_) {
      ++counts_.scratchpad_accesses;
    } else {
      const auto [tag, hit, write_back] = tags_.touch(line);
      tag |= CacheTags::dirty;
      absent = !hit;
      if (write_back || tags_.ways() == 0) drain = std::max(drain, dram_.write(core, now));
    }
    *gathered = {now + drain, 1U << line_bits_, absent};
  }
  gathered->missing -= std::min(gathered->missing, size);
  if (gathered->missing == 0) writes.erase(*gathered);
  return wait;
}

inline Cycle SharedCache::claim_bank(u32 core, u32 line, Cycle now) {
  const Cycle wait = banks_[line & bank_mask_].ledger.claim(core, now);
  counts_.bank_wait_cycles += wait;
  return wait;
}

inline Cycle SharedCache::open_page(u32 line) {
  const u32 page = line >> page_bits_;
  const bool missed = std::exchange(banks_[line & bank_mask_].open_page, page) != page;
  counts_.page_misses += missed ? 1 : 0;
  return missed ? page_miss_latency_ : 0;
}

// Returns the wait for a read buffer and for the bus.
inline Cycle SharedCache::fill(u32 core, u32 line, bool write_back, Cycle now) {
  Buffers& buffers = buffers_[core];
  if (const Cycle* earlier = buffers.arrivals.find(line)) buffers.arrivals.erase(*earlier);
  Cycle& arrival = buffers.arrivals.insert(line);
  Cycle start = std::max(now, arrival);
  start += dram_.read(core, start);
  if (write_back) dram_.write(core, start);
  arrival = buffers.last_arrival = start + dram_.latency();
  return start - now;
}

inline void SharedCache::prefetch(u32 core, u32 line, Cycle now) {
  if (!prefetching_ || tags_.ways() == 0 || buffers_[core].arrivals.victim(line) > now) return;
  const auto [tag, hit, write_back] = tags_.touch(line);
  if (hit) return;
  ++counts_.prefetches;
  tag |= CacheTags::prefetched;
  fill(core, line, write_back, now);
}

}  // namespace lazuli
