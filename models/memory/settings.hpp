// The keys of the levels below L1. Each latency is what its level adds to the one above it.
#pragma once

#include <algorithm>
#include <string>

#include "cores/support/keys.hpp"

namespace lazuli {

enum class PrefetchMode : u8 { off, normal, optimistic };

struct PrefetchBufferSettings {
  u64 size = u64{2} << 10;
  u64 ways = 16;
  u64 line = 128;
  u64 latency = 8;
  u64 clock_ratio = 2;
  u64 read_bytes_per_cycle = 6;
  u64 write_bytes_per_cycle = 16;
  std::string mode = "normal";
  u64 history = 8;
  u64 prefetch_depth = 1;

  void keys(KeyVisitor& visitor);

  [[nodiscard]] u64 ways_in_use() const { return std::min(ways, size / line); }

  /// Throws UserError if `mode` names none.
  [[nodiscard]] PrefetchMode prefetch_mode() const;
};

struct SharedCacheSettings {
  u64 size = u64{4} << 20;
  u64 ways = 8;
  u64 line = 128;
  u64 latency = 17;
  u64 clock_ratio = 4;
  u64 banks = 2;
  u64 page = 1024;
  u64 page_miss_latency = 12;
  u64 bytes_per_cycle = 32;
  u64 prefetch_depth = 2;
  u64 read_buffers = 16;
  u64 write_buffers = 4;

  void keys(KeyVisitor& visitor);
};

struct DramSettings {
  u64 latency = 58;
  u64 bandwidth = 5'600'000'000;

  void keys(KeyVisitor& visitor);
};

}  // namespace lazuli
