// The arrays of the L1 caches. Replacement is round-robin, so a hit changes nothing.
#pragma once

#include <array>
#include <bit>
#include <cstring>
#include <cwchar>
#include <memory>
#include <vector>

#include "cores/ppc/ppc440/settings.hpp"

namespace lazuli::ppc440 {

/// memcpy, without a call for the size that nearly every line has.
inline void copy_bytes(u8* to, const u8* from, u32 size) {
  size == 32 ? std::memcpy(to, from, 32) : std::memcpy(to, from, size);
}

/// Tags and victim pointers. A slot is a set times the ways, plus a way.
class Tags {
 public:
  static constexpr u32 absent = ~0U;

  explicit Tags(const CacheSettings& settings);
  /// Empties the cache. Nothing else works before the first call, which allocates it.
  void invalidate_all();

  /// The slot that holds line number `line`, searching its set from `way` on.
  [[nodiscard]] u32 find(u32 line, u32 way = 0) const {
    const wchar_t* set = &tags_[first_slot(line)];
    const wchar_t* found = std::wmemchr(set + way, static_cast<wchar_t>(line), ways_ - way);
    return found == nullptr ? absent : static_cast<u32>(found - tags_.data());
  }

  /// Moves the set's victim pointer on, and returns the slot that it pointed at.
  u32 next_victim(u32 line, bool transient) {
    u8& pointer = victims_[transient ? 1 : 0][line & set_mask_];
    const Range range = ranges_[transient ? 1 : 0];
    const u32 way = pointer;
    pointer = way == range.ceiling || way == ways_ - 1 ? range.floor : static_cast<u8>(way + 1);
    return first_slot(line) + way;
  }

  [[nodiscard]] u32 line(u32 slot) const { return static_cast<u32>(tags_[slot]); }
  void set_line(u32 slot, u32 line) { tags_[slot] = static_cast<wchar_t>(line); }
  [[nodiscard]] u32 first_slot(u32 line) const { return (line & set_mask_) * ways_; }
  [[nodiscard]] u32 slots() const { return (set_mask_ + 1) * ways_; }
  /// The slot that `dcread` and `icread` mean by an address: the way lies just above the set.
  [[nodiscard]] u32 slot_named(u32 line) const {
    return first_slot(line) + line / (set_mask_ + 1) % ways_;
  }

  // DVLIM or IVLIM; and the registers that hold four sets' victim pointers each.
  [[nodiscard]] u32 limits() const { return limits_; }
  void set_limits(u32 value);
  [[nodiscard]] u32 victims(u32 index, bool transient) const;
  void set_victims(u32 index, bool transient, u32 value);

  const unsigned line_bits;

 protected:
  u32 ways_;
  u32 set_mask_;

 private:
  struct Range {
    u8 floor, ceiling;
  };

  /// As wide characters, because the C library searches those with the host's widest vectors.
  static_assert(sizeof(wchar_t) == sizeof(u32));
  std::vector<wchar_t> tags_;
  /// Normal, then transient.
  std::array<std::vector<u8>, 2> victims_;
  std::array<Range, 2> ranges_{};
  u32 limits_ = 0;
};

/// Holds no bytes: instructions are always read from memory. It is tagged by virtual address.
class InstructionCache : public Tags {
 public:
  using Tags::Tags;

  void invalidate_all();
  /// `owner` tells address spaces and processes apart.
  [[nodiscard]] u32 find(u32 line, u16 owner) const;
  void fill(u32 slot, u32 line, u16 owner);

 private:
  std::vector<u16> owners_;
};

/// Holds its own copy of each line, and so can be stale. The bytes of a line are followed by as many
/// marks, which are non-zero where it has been written.
class DataCache : public Tags {
 public:
  /// The part of a line that a write-back moves. Empty if the line is clean.
  struct Dirty {
    u32 offset = 0, size = 0;
  };

  using Tags::Tags;

  void invalidate_all();
  [[nodiscard]] u32 line_size() const { return 1U << line_bits; }

  u8* bytes(u32 slot) {
    u8*& bytes = bytes_[slot];
    return bytes != nullptr ? bytes : bytes = allocate();
  }

  /// Cleans a line. There is a dirty bit for each doubleword, and a write-back moves the smallest
  /// aligned piece that covers them.
  Dirty take_dirty(u8* bytes) const {
    u8* const marks = bytes + line_size();
    u32 dirty = 0;
    for (u32 offset = 0; offset < line_size(); offset += 32) {
      std::array<u64, 4> four;
      std::memcpy(four.data(), marks + offset, sizeof four);
      if ((four[0] | four[1] | four[2] | four[3]) == 0) continue;
      for (u32 n = 0; n < 4; ++n) dirty |= u32{four[n] != 0} << (offset / 8 + n);
      std::memset(marks + offset, 0, sizeof four);
    }
    if (dirty == 0) return {};
    const auto first = static_cast<u32>(std::countr_zero(dirty));
    const auto last = static_cast<u32>(std::bit_width(dirty) - 1);
    const u32 size = 8U << std::bit_width(first ^ last);
    return {8 * first & ~(size - 1), size};
  }

  /// The virtual address under which each slot was last put in a filter.
  std::vector<u32> filtered_as;

 private:
  struct alignas(64) Chunk {
    std::array<u8, 2048> bytes{};
  };

  u8* allocate();

  std::vector<u8*> bytes_;
  std::vector<std::unique_ptr<Chunk>> chunks_;
  std::size_t chunk_used_ = 0;
};

}  // namespace lazuli::ppc440
