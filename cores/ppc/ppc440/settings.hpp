#pragma once

#include "cores/support/keys.hpp"

namespace lazuli::ppc440 {

struct CacheSettings {
  u64 size = u64{32} << 10;
  u64 ways = 64;
  u64 line = 32;

  void keys(KeyVisitor& visitor);
  [[nodiscard]] constexpr u64 sets() const { return size / (ways * line); }
};

struct DataCacheSettings : CacheSettings {
  static constexpr u64 max_fill_buffers = 16;

  u64 latency = 3;
  u64 fill_buffers = 3;

  void keys(KeyVisitor& visitor);
};

struct Settings {
  CacheSettings l1i;
  DataCacheSettings l1d;
  u64 mispredict_penalty = 4;
  u64 pvr = 0x5202'1850;
  bool fp2 = true;

  void keys(KeyVisitor& visitor);

  /// Throws UserError if the keys, each within its own range, contradict each other.
  void check() const;
};

}  // namespace lazuli::ppc440
