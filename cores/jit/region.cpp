#include "cores/jit/region.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include <set>

namespace lazuli::jit {
namespace {

constexpr std::size_t max_instructions = 400;
static_assert(max_instructions < deadline_margin);

class Former {
 public:
  Former(const RegionRequest& request, RegionCode& code) : request_(request), code_(code) {}

  bool form() {
    discover();
    if (found_.empty()) return false;
    code_.ops.clear();
    code_.instructions.clear();
    code_.blocks.clear();
    for (const auto& [pc, found] : found_) add(pc, found);
    for (Block& block : code_.blocks) {
      if (block.taken) resolve(*block.taken);
      if (block.onward) resolve(*block.onward);
    }
    code_.entry_block = block_at_.at(request_.entry);
    return true;
  }

 private:
  struct Found {
    Frame* frame;
    u8 length;
  };

  std::optional<Lifted> lift(const Frame& frame, u64 pc, bool follows) {
    return request_.guest.lift(code_.ops, pc, frame.bytes + pc % frame_size, follows);
  }

  [[nodiscard]] u64 granule(u64 pc) const { return pc >> request_.layout.fetch_granule_bits; }

  void discover() {
    std::deque<u64> starts{request_.entry};
    labels_.insert(request_.entry);
    checked_.insert(request_.entry);
    for (; !starts.empty(); starts.pop_front()) {
      for (u64 pc = starts.front(); !found_.contains(pc) && found_.size() < max_instructions;) {
        code_.ops.clear();
        Frame* frame = request_.guest.code_frame(pc);
        const auto lifted = frame != nullptr ? lift(*frame, pc, false) : std::nullopt;
        if (!lifted) {
          interpreted_.insert(pc);
          break;
        }
        found_[pc] = {frame, lifted->length};
        if (const auto& branch = lifted->branch) {
          if (branch->condition == 0 && branch->target == pc + lifted->length) {
            pc += lifted->length;
            continue;
          }
          if (branch->target && !branch->call) {
            labels_.insert(*branch->target);
            if (granule(*branch->target) != granule(pc)) checked_.insert(*branch->target);
            if (request_.visited(*branch->target)) starts.push_back(*branch->target);
          }
          if (branch->condition == 0) break;
        }
        pc += lifted->length;
      }
    }
  }

  void add(u64 pc, const Found& found) {
    const bool label = labels_.contains(pc);
    if (!open_) {
      block_at_[pc] = static_cast<u32>(code_.blocks.size());
      code_.blocks.push_back(
          {.first = static_cast<u32>(code_.instructions.size()), .label = label});
    }
    const ir::Id first = code_.ops.size();
    const u32 page = request_.claim(*found.frame, pc, found.length);
    if (checked_.contains(pc) || granule(pc) != granule(pc - 1)) {
      code_.ops.add({.code = ir::Code::check_code, .imm = page});
    }
    const Lifted lifted = *lift(*found.frame, pc, !label && !interrupted_);
    code_.instructions.push_back({pc, lifted.word, lifted.length, first, code_.ops.size()});
    code_.blocks.back().end = static_cast<u32>(code_.instructions.size());
    end_block_after(pc, lifted);
  }

  void end_block_after(u64 pc, const Lifted& lifted) {
    Block& block = code_.blocks.back();
    const u64 next = pc + lifted.length;
    unchecked_cycles_ += lifted.worst_cycles;
    interrupted_ = !lifted.branch && request_.layout.timed &&
                   unchecked_cycles_ + request_.layout.overrun > deadline_margin;
    const bool steps = lifted.branch || interrupted_ || !found_.contains(next);
    open_ = !steps && !labels_.contains(next);
    if (open_) return;
    if (steps) unchecked_cycles_ = 0;
    block.onward = Edge{.target = next, .steps = steps};
    if (!lifted.branch) return;

    const Branch& branch = *lifted.branch;
    block.condition = branch.condition;
    block.onward->guess = branch.not_taken;
    if (branch.condition == 0) block.onward.reset();
    block.taken = Edge{.kind = branch.target ? Edge::Kind::direct : Edge::Kind::indirect,
                       .target = branch.target.value_or(0),
                       .taken = true,
                       .call = branch.call,
                       .boundary = branch.target.value_or(0) <= pc,
                       .guess = branch.taken};
  }

  void resolve(Edge& edge) const {
    if (edge.kind == Edge::Kind::indirect) return;
    if (interpreted_.contains(edge.target)) edge.kind = Edge::Kind::interpreter;
    const auto block = block_at_.find(edge.target);
    if (edge.call || block == block_at_.end()) return;
    edge.kind = Edge::Kind::inside;
    edge.block = block->second;
  }

  const RegionRequest& request_;
  RegionCode& code_;
  std::map<u64, Found> found_;
  /// Branch targets; those reached from another granule; instructions left to the interpreter.
  std::set<u64> labels_, checked_, interpreted_;
  std::map<u64, u32> block_at_;
  bool open_ = false;
  bool interrupted_ = false;
  Cycle unchecked_cycles_ = 0;
};

}  // namespace

bool form_region(const RegionRequest& request, RegionCode& code) {
  return Former(request, code).form();
}

}  // namespace lazuli::jit
