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

  /// Each returns the time at which it is done. The bytes must lie in one line.
  Cycle read(Address address, u32 size, Cycle now) {
    const Held* const held = lines_.guess(line_of(address));
    // Most reads of a stream end here, having called nothing.
    if (held != nullptr && !held->unused) return hit(*held, size, now);
    return look_up(address, size, now);
  }

  Cycle read_uncached(Address address, u32 size, Cycle now);

  Cycle write(Address address, u32 size, Cycle now) {
    ++counts_.writes;
    now += on_grid(write_channel_.claim(now, size * write_byte_), clock_ratio_);
    return now + next_.write(core_, address, size, now);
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

  // Hits leave in order, so one that awaits its line holds up those behind it.
  Cycle hit(const Held& held, u32 size, Cycle now) {
    ++counts_.hits;
    const Cycle ready = std::max(now, held.arrival);
    return now + latency_ + on_grid(ready - now + claim_read(ready, size), clock_ratio_);
  }

  Cycle look_up(Address address, u32 size, Cycle now);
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
