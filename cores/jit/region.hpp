// A region is the unit of translation: the blocks that direct branches reach from one entry,
// short of calls.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "cores/common/guest.hpp"

namespace lazuli::jit {

/// Translated code passes at most this many cycles, cache misses aside, between two looks at the
/// clock. That close to an interrupt the interpreter takes over, so that it comes on time.
inline constexpr Cycle deadline_margin = 512;

/// A guest register that lives in a host register.
struct Pin {
  u32 offset = 0;
  ir::Type type = ir::Type::none;
  /// The slot in memory may be out of date.
  bool dirty = false;

  [[nodiscard]] bool used() const { return type != ir::Type::none; }
  [[nodiscard]] bool holds(u64 slot) const { return used() && offset == slot; }
  bool operator==(const Pin&) const = default;
};

/// What each of the host's spare registers holds.
struct RegisterMap {
  std::vector<Pin> general, vector;

  bool operator==(const RegisterMap&) const = default;
};

struct Edge {
  enum class Kind : u8 { inside, direct, indirect, interpreter };
  Kind kind = Kind::direct;
  u64 target = 0;
  /// The target of an edge inside the region.
  u32 block = 0;
  bool taken = false;
  bool call = false;
  /// A run may end here: see Core::run.
  bool boundary = false;
  /// Time is brought up to date here. That is not needed just to fall into a label.
  bool steps = true;
  Guess guess;
};

struct Block {
  /// Its instructions.
  u32 first = 0, end = 0;
  /// More than the block before it leads here.
  bool label = false;
  ir::Id condition = 0;
  std::optional<Edge> taken, onward;
  u32 map = 0;
};

struct GuestInstruction {
  u64 pc;
  u32 word;
  u8 length;
  ir::Id first, end;
};

struct RegionCode {
  ir::Builder ops;
  /// Both in order of address.
  std::vector<GuestInstruction> instructions;
  std::vector<Block> blocks;
  u32 entry_block = 0;
};

struct RegionRequest {
  Guest& guest;
  const StateLayout& layout;
  u64 entry;
  /// Whether a branch target is worth including.
  std::function<bool(u64 pc)> visited;
  /// Notes that the code in `size` bytes at `pc` is being translated, and numbers its page.
  std::function<u32(Frame& frame, u64 pc, u32 size)> claim;
};

/// False if the entry itself cannot be translated.
bool form_region(const RegionRequest& request, RegionCode& code);

/// Gives each block a map: `resident` for straight code, and one of its own for each loop.
std::vector<RegisterMap> assign_registers(RegionCode& code, const RegisterMap& resident);

}  // namespace lazuli::jit
