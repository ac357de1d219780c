// Filters let both engines skip the TLB and the L1 lookup. They are only ever a shortcut: emptying
// one at any moment changes no result and no cycle count.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "cores/common/memory.hpp"

namespace lazuli {

/// Maps one granule (an L1 line, or a frame in functional mode) of virtual memory to host memory.
struct FilterEntry {
  /// The granule's address if it may be read, and likewise written. Otherwise an address that
  /// belongs to another entry, so that one subtraction checks both the tag and the access's end.
  std::array<u32, 2> tag;
  u8* host;
};

/// How an address picks its entry. Translated code computes the same, with rotates, so a filter
/// that folds may have at most half of the granule number as its index.
struct FilterShape {
  unsigned granule_bits;
  unsigned index_bits;

  /// A filter with too few entries for every granule folds the upper address bits in, so that
  /// arrays a power of two apart do not evict each other.
  [[nodiscard]] constexpr bool folds() const { return granule_bits + index_bits < 32; }
  [[nodiscard]] constexpr u32 granule() const { return 1U << granule_bits; }
  [[nodiscard]] constexpr u32 entries() const { return 1U << index_bits; }
  [[nodiscard]] constexpr u32 index(u32 address) const {
    const u32 number = address >> granule_bits;
    return (number ^ number >> index_bits) & (entries() - 1);
  }
};

/// What turns a granule's address into its tags.
struct FilterRights {
  std::array<u32, 2> flips;

  static constexpr FilterRights of(FilterShape shape, bool readable, bool writable) {
    return {{readable ? 0 : shape.granule(), writable ? 0 : shape.granule()}};
  }
};

class DataFilter {
 public:
  /// `entries` must be zeroed. Those never filled are never touched.
  DataFilter(FilterShape shape, FilterEntry* entries);

  /// Null if the access needs the slow path.
  [[nodiscard]] u8* find(u32 address, u32 size, bool write) const {
    const FilterEntry& entry = entries_[shape_.index(address)];
    const u32 offset = address - entry.tag[write ? 1 : 0];
    return offset <= shape_.granule() - size ? entry.host + offset : nullptr;
  }

  /// `granule` is an address, and `host` its first byte. A caller that passes the filter's shape as
  /// a constant gets quicker code.
  FilterEntry& fill(FilterShape shape, u32 granule, u8* host, FilterRights rights) {
    const u32 index = shape.index(granule);
    if (room_ != 0) [[unlikely]] {
      list(index);
    }
    return entries_[index] = {{granule ^ rights.flips[0], granule ^ rights.flips[1]}, host};
  }

  void drop(u32 granule) {
    auto& tag = entries_[shape_.index(granule)].tag;
    if (tag[0] == granule || tag[1] == granule) tag.fill(granule ^ shape_.granule());
  }

  void clear();

 private:
  [[gnu::noinline]] void list(u32 index);
  void reset(u32 index);

  FilterShape shape_;
  FilterEntry* entries_;
  /// The entries filled, as long as undoing each is quicker than wiping the table.
  std::vector<u32> filled_;
  u32 room_ = 0;
};

/// Holds, for a granule of code, the number of the translated page that this core was last seen to
/// execute there. Translations are shared between cores, so they check it before they run.
struct FetchFilter {
  static constexpr u32 entries = 8192;
  std::array<u32, entries> page;

  static constexpr u32 index(u64 pc, unsigned granule_bits) {
    const u64 number = pc >> granule_bits;
    return static_cast<u32>((number + number / entries * 1237) % entries);
  }
};

}  // namespace lazuli
