#pragma once

#include "models/memory/shared_cache.hpp"

namespace lazuli {

/// The timing of one core's prefetch buffer (the L2 of Blue Gene/L). Only streams get lines in it.
/// Other reads, and all writes, pass through.
class PrefetchBuffer {
 public:
  struct Counts {
    u64 hits = 0;
    u64 misses = 0;
    u64 prefetches = 0;
    u64 uncached_reads = 0;
    u64 writes = 0;
    u64 snoop_hits = 0;
  };

  PrefetchBuffer(const PrefetchBufferSettings& settings, SharedCache& next, u32 core);

  /// Each returns the cycles that it adds. The bytes must lie in one line.
  Cycle read(Address address, u32 size, Cycle now) {
    const u32 line = line_of(address);
    Held* const held = lines_.find(line);
    if (held == nullptr) return miss(address, size, now);
    ++counts_.hits;
    // Hits leave in order, so one that awaits its line holds up those behind it.
    const Cycle ready = std::max(now, held->arrival);
    if (held->unused) {
      held->unused = false;
      prefetch_after(line, now);
    }
    return latency_ + on_grid(ready - now + claim_read(ready, size), clock_ratio_);
  }

  Cycle read_uncached(Address address, u32 size, Cycle now) {
    ++counts_.uncached_reads;
    return pass_on(address, size, now);
  }

  Cycle write(Address address, u32 size, Cycle now) {
    ++counts_.writes;
    const Cycle wait = on_grid(write_channel_.claim(now, size * write_byte_), clock_ratio_);
    return wait + next_.write(core_, address, size, now + wait);
  }

  /// Drops the line that somebody else has written to.
  void snoop(Address address) {
    if (const Held* held = lines_.find(line_of(address))) {
      ++counts_.snoop_hits;
      lines_.erase(*held);
    }
  }

  /// Also empties the buffer.
  void set_mode(PrefetchMode mode);
  [[nodiscard]] PrefetchMode mode() const { return mode_; }

  [[nodiscard]] const Counts& counts() const { return counts_; }
  void report(StatisticsSink& sink) const;

 private:
  struct Held {
    Cycle arrival = 0;
    /// Prefetched and not read yet. The first read moves its stream on.
    bool unused = false;
  };
  struct Missed {};

  [[nodiscard]] u32 line_of(Address address) const {
    return static_cast<u32>(address >> line_bits_);
  }
  Cycle claim_read(Cycle now, u32 size) { return read_channel_.claim(now, size * read_byte_); }
  Cycle miss(Address address, u32 size, Cycle now);
  bool starts_stream(u32 line);
  Cycle pass_on(Address address, u32 size, Cycle now);
  Cycle fetch(u32 line, bool unused, Cycle now);
  void prefetch_after(u32 line, Cycle now);

  SharedCache& next_;
  u32 core_;
  u32 line_bits_;
  u32 prefetch_depth_;
  PrefetchMode mode_;
  Cycle latency_;
  u64 clock_ratio_;
  Ticks read_byte_;
  Ticks write_byte_;
  Channel read_channel_;
  Channel write_channel_;
  Counts counts_;
  LineBuffer<Held> lines_;
  LineBuffer<Missed> history_;
};

}  // namespace lazuli
