// Loops are taken to be the spans of blocks under backward branches. Each starts from the map of
// the loop around it, and swaps in the registers that it uses more.
#include <algorithm>
#include <map>

#include "cores/jit/region.hpp"

namespace lazuli::jit {
namespace {

/// How much more often a loop's body is taken to run than the code around it.
constexpr u64 loop_weight = 8;
constexpr unsigned max_weighted_depth = 5;
/// The uses that pay for loading a register and storing it, and for doing so to its predecessor.
constexpr u64 fill_cost = 3, swap_cost = 6;

struct Span {
  u32 first, last;

  [[nodiscard]] bool holds(const Span& other) const {
    return first <= other.first && other.last <= last;
  }
};

/// Properly nested, and each before those inside it.
std::vector<Span> find_loops(const std::vector<Block>& blocks) {
  std::vector<Span> loops;
  for (u32 index = 0; index < blocks.size(); ++index) {
    const auto& edge = blocks[index].taken;
    if (!edge || edge->kind != Edge::Kind::inside || edge->block > index) continue;
    Span loop{edge->block, index};
    for (auto other = loops.begin(); other != loops.end();) {
      if (other->first <= loop.first && other->last >= loop.first) {
        loop.first = other->first;
        loops.erase(other);
        other = loops.begin();
      } else {
        ++other;
      }
    }
    loops.push_back(loop);
  }
  std::sort(loops.begin(), loops.end(),
            [](const Span& a, const Span& b) { return a.first < b.first; });
  return loops;
}

struct Use {
  u64 weight = 0;
  bool is_float = false;
  bool written = false;
};
using Uses = std::map<u32, Use>;

class Assigner {
 public:
  explicit Assigner(RegionCode& code) : code_(code), depth_(code.blocks.size()) {
    for (ir::Id id = 0; id < code.ops.size(); ++id) {
      if (code.ops[id].type == ir::Type::pair) float_type_ = ir::Type::pair;
    }
    // Instructions may name registers that they do not use.
    read_.resize(code.ops.size());
    for (ir::Id id = 0; id < code.ops.size(); ++id) {
      const ir::Op& op = code.ops[id];
      for (const ir::Id operand : {op.a, op.b, op.c}) read_[operand] = true;
    }
  }

  std::vector<RegisterMap> assign(const RegisterMap& resident) {
    const std::vector<Span> loops = find_loops(code_.blocks);
    for (const Span& loop : loops) {
      for (u32 block = loop.first; block <= loop.last; ++block) ++depth_[block];
    }
    std::vector<RegisterMap> maps;
    maps.push_back(refined(resident, {0, static_cast<u32>(code_.blocks.size() - 1)}, 0));
    for (const Span& loop : loops) {
      const u32 outer = code_.blocks[loop.first].map;
      maps.push_back(refined(maps[outer], loop, depth_[loop.first]));
      for (u32 block = loop.first; block <= loop.last; ++block) {
        code_.blocks[block].map = static_cast<u32>(maps.size() - 1);
      }
    }
    return maps;
  }

 private:
  /// Outside all loops only straight code counts: a path may well leave before it reaches a loop.
  [[nodiscard]] u64 weight(u32 block, unsigned depth) const {
    if (depth == 0) return depth_[block] == 0 ? 1 : 0;
    u64 weight = loop_weight;
    for (unsigned n = depth; n < std::min(depth_[block], depth + max_weighted_depth); ++n) {
      weight *= loop_weight;
    }
    return weight;
  }

  [[nodiscard]] Uses count_uses(Span span, unsigned depth) const {
    Uses uses;
    for (u32 index = span.first; index <= span.last; ++index) {
      const Block& block = code_.blocks[index];
      const ir::Id end = code_.instructions[block.end - 1].end;
      for (ir::Id id = code_.instructions[block.first].first; id < end; ++id) {
        const ir::Op& op = code_.ops[id];
        const bool put = op.code == ir::Code::put;
        if (!(put || (op.code == ir::Code::get && read_[id])) || op.detail == 0) continue;
        Use& use = uses[static_cast<u32>(op.imm)];
        use.weight += weight(index, depth);
        use.is_float = ir::is_float(op.type);
        use.written |= put;
      }
    }
    return uses;
  }

  [[nodiscard]] RegisterMap refined(RegisterMap map, Span span, unsigned depth) const {
    Uses uses = count_uses(span, depth);
    std::vector<std::pair<u32, Use>> wanted(uses.begin(), uses.end());
    std::stable_sort(wanted.begin(), wanted.end(), [](const auto& a, const auto& b) {
      return a.second.weight > b.second.weight;
    });
    const auto price = [&](const Pin& pin) {
      return pin.used() ? uses[pin.offset].weight + swap_cost : fill_cost;
    };
    for (const auto& [offset, use] : wanted) {
      std::vector<Pin>& pins = use.is_float ? map.vector : map.general;
      Pin* cheapest = &pins.front();
      bool held = false;
      for (Pin& pin : pins) {
        held |= pin.holds(offset);
        if (price(pin) < price(*cheapest)) cheapest = &pin;
      }
      if (held || use.weight <= price(*cheapest)) continue;
      *cheapest = {offset, use.is_float ? float_type_ : ir::Type::word, use.written};
    }
    return map;
  }

  RegionCode& code_;
  std::vector<unsigned> depth_;
  std::vector<bool> read_;
  /// Without paired instructions, a register's second half can stay in memory.
  ir::Type float_type_ = ir::Type::real;
};

}  // namespace

std::vector<RegisterMap> assign_registers(RegionCode& code, const RegisterMap& resident) {
  return Assigner(code).assign(resident);
}

}  // namespace lazuli::jit
