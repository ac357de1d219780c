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

class DataFilter {
 public:
  /// `entries` must be zeroed. Those never filled are never touched.
  DataFilter(FilterShape shape, FilterEntry* entries) : shape_(shape), entries_(entries) {
    reset(0);
  }

  /// Null if the access needs the slow path.
  [[nodiscard]] u8* find(u32 address, u32 size, bool write) const {
    const FilterEntry& entry = entries_[shape_.index(address)];
    const u32 offset = address - entry.tag[write ? 1 : 0];
    return offset <= shape_.granule() - size ? entry.host + offset : nullptr;
  }

  /// `granule` is an address, and `host` its first byte.
  void fill(u32 granule, u8* host, bool readable, bool writable) {
    const u32 index = shape_.index(granule);
    entries_[index] = {{readable ? granule : miss(index), writable ? granule : miss(index)}, host};
    if (filled_.size() < list_limit()) filled_.push_back(index);
    used_ = true;
  }

  void drop(u32 granule) {
    if (!used_) return;
    const u32 index = shape_.index(granule);
    if (entries_[index].tag[0] == granule || entries_[index].tag[1] == granule) reset(index);
  }

  void clear();

 private:
  /// Past this many fills, wiping the table is quicker than undoing each.
  [[nodiscard]] std::size_t list_limit() const { return shape_.entries() / 4; }
  [[nodiscard]] u32 miss(u32 index) const { return index == 0 ? shape_.granule() : 0; }
  void reset(u32 index) { entries_[index].tag = {miss(index), miss(index)}; }

  FilterShape shape_;
  FilterEntry* entries_;
  std::vector<u32> filled_;
  bool used_ = false;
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
