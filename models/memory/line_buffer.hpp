#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "cores/support/types.hpp"

namespace lazuli {

/// A small associative store of lines, named by number. Each set replaces its ways in turn.
template <class Payload>
class LineBuffer {
 public:
  static constexpr u32 no_line = ~0U;

  /// `sets` must be a power of two, and the lines fewer than 65,536.
  LineBuffer(u64 sets, u64 ways)
      : set_mask_(static_cast<u32>(sets - 1)),
        ways_(static_cast<u32>(ways)),
        lines_(sets * ways, no_line),
        payloads_(lines_.size()),
        turns_(sets) {}

  /// Null if the line is absent.
  Payload* find(u32 line) {
    const Hint& hint = hints_[hint_of(line)];
    if (hint.lines == 0) return nullptr;
    return lines_[hint.slot] == line ? &payloads_[hint.slot] : search(line);
  }

  /// A cheaper `find` that now and then overlooks a line.
  Payload* guess(u32 line) {
    const u32 slot = hints_[hint_of(line)].slot;
    return lines_[slot] == line ? &payloads_[slot] : nullptr;
  }

  /// What `insert(line)` would replace.
  Payload& victim(u32 line) { return payloads_[first_slot(line) + turns_[line & set_mask_]]; }

  /// The line must be absent. Its payload is still that of the line it replaces.
  Payload& insert(u32 line) {
    u32& turn = turns_[line & set_mask_];
    const u32 slot = first_slot(line) + turn;
    turn = turn + 1 == ways_ ? 0 : turn + 1;
    vacate(slot);
    lines_[slot] = line;
    Hint& hint = hints_[hint_of(line)];
    hint.slot = static_cast<u16>(slot);
    ++hint.lines;
    return payloads_[slot];
  }

  /// Forgets a line, but keeps its payload until its turn comes.
  void erase(const Payload& payload) { vacate(static_cast<u32>(&payload - payloads_.data())); }

  void clear() {
    std::ranges::fill(lines_, no_line);
    hints_ = {};
  }

 private:
  /// How many lines with one hash are present, and where the newest was put. That answers most
  /// look-ups without a search.
  struct Hint {
    u16 slot = 0;
    u16 lines = 0;
  };
  static constexpr unsigned hint_bits = 7;

  static u32 hint_of(u32 line) { return (line * 0x9E37'79B1U) >> (32 - hint_bits); }

  [[nodiscard]] u32 first_slot(u32 line) const { return (line & set_mask_) * ways_; }

  void vacate(u32 slot) {
    if (lines_[slot] != no_line) --hints_[hint_of(lines_[slot])].lines;
    lines_[slot] = no_line;
  }

  Payload* search(u32 line) {
    for (u32 slot = first_slot(line), end = slot + ways_; slot != end; ++slot) {
      if (lines_[slot] == line) return &payloads_[slot];
    }
    return nullptr;
  }

  u32 set_mask_;
  u32 ways_;
  std::vector<u32> lines_;
  std::vector<Payload> payloads_;
  std::vector<u32> turns_;
  std::array<Hint, 1U << hint_bits> hints_{};
};

}  // namespace lazuli
