#pragma once

#include <utility>
#include <vector>

#include "cores/support/types.hpp"

namespace lazuli {

/// The tags of a large cache with least-recently-used replacement, at a cost in host memory that
/// follows the lines in use. At first many sets are folded into one row. A full row doubles the
/// number of rows instead of evicting, so nothing is evicted until each set has a row of its own.
class CacheTags {
 public:
  /// A line's number, below 2^29, and the two flags.
  using Tag = u32;
  static constexpr Tag dirty = 1;
  static constexpr Tag prefetched = 2;

  struct Touched {
    /// Its flags are the caller's to change. They are clear after a miss.
    Tag& tag;
    bool hit;
    bool evicted_dirty;
  };

  /// `sets` must be a power of two. With no ways, everything misses.
  CacheTags(u64 sets, u64 ways);

  /// Makes the line the most recently used of its set, bringing it in if need be.
  Touched touch(u32 line) {
    if (row_mask_ != set_mask_) [[unlikely]]
      make_room(line);
    const Tag wanted = tag_of(line);
    Tag* const first = row(line);
    Tag moving = wanted;
    for (Tag *way = first, *end = first + ways_; way != end; ++way) {
      std::swap(moving, *way);
      if ((moving & ~flags) == wanted) {
        *first = moving;
        return {*first, true, false};
      }
    }
    return {*first, false, (moving & dirty) != 0};
  }

  [[nodiscard]] u32 ways() const { return ways_; }
  [[nodiscard]] std::size_t host_bytes() const { return tags_.size() * sizeof(Tag); }

 private:
  static constexpr Tag flags = dirty | prefetched;
  static constexpr Tag valid = 4;
  static constexpr unsigned line_shift = 3;

  static Tag tag_of(u32 line) { return line << line_shift | valid; }
  Tag* row(u32 line) { return tags_.data() + std::size_t{line & row_mask_} * ways_; }
  void make_room(u32 line);
  void unfold();

  u32 set_mask_;
  u32 row_mask_ = 0;
  u32 ways_;
  /// Each row runs from the most recently used tag to the least, and then holds zeros.
  std::vector<Tag> tags_;
};

}  // namespace lazuli
