// Translated code never steps the pipeline model. Pipeline states are numbered, and the cost of each
// path from each state is worked out once and looked up from then on.
#pragma once

#include <cstring>
#include <deque>
#include <memory>
#include <string>

#include "cores/common/mapping.hpp"
#include "cores/jit/runtime.hpp"

namespace lazuli::jit {

class TimingMemo {
 public:
  /// The cost of running from a Node through a cache miss.
  struct alignas(64) Miss {
    std::array<u32, 4> key;
    Node* next;
    i32 cycles;
    alignas(32) std::array<u16, count_lanes> counts;
  };

  explicit TimingMemo(std::unique_ptr<Pipeline> model);

  /// Forgets everything. Regions refer to nodes, and must go too.
  void clear();
  /// Whether to call `clear` soon.
  [[nodiscard]] bool crowded() const { return used_ > node_limit; }
  [[nodiscard]] std::size_t nodes() const { return used_; }

  u32 number(const std::string& state);
  [[nodiscard]] std::string_view state(u32 number) const { return states_[number]; }
  Node& node(Region& region, u32 position, u32 state);

  /// Works out `step`, which leaves `from` along the edge of `site`.
  void fill(const Node& from, Step& step, const Site& site, bool surprise);
  /// Empties the steps that depend on where `exit` is linked.
  static void forget(Exit& exit);

  /// The cycles from `from` until the instruction of `site` reaches its cache.
  i32 offset(Node& from, u32 site_number, const Site& site) {
    for (const Node::Offset& known : from.offsets) {
      if (known.site == site_number) return known.cycles;
    }
    return find_offset(from, site_number, site);
  }

  /// A miss of the instruction's fetch is `outcome.blocked`. The result lasts until the next call.
  const Miss& miss(Node& from, u32 site_number, const Site& site, const Outcome& outcome) {
    const std::array key{low(&from), site_number, outcome.blocked, outcome.latency};
    const u32 hash = (key[0] + key[1] * 0x85EB + key[2] * 0x3'D4D5 + key[3] * 0x61) * 0x9E37'79B1;
    Miss& entry = reinterpret_cast<Miss*>(misses_.data())[hash >> (32 - miss_bits)];
    if (std::memcmp(&entry.key, &key, sizeof key) != 0) {
      find_miss(entry, from, site, outcome);
      entry.key = key;
    }
    return entry;
  }

  /// Puts `pipeline` in the state of `from` at `now`, then runs it up to instruction `end`.
  void replay(Pipeline& pipeline, Cycle now, const Node& from, const Region& region, u32 end) const;

 private:
  static constexpr std::size_t node_limit = 300'000;
  static constexpr unsigned miss_bits = 15;

  void start(const Node& from, const Region& region, u32 end);
  u32 model_state();
  i32 find_offset(Node& from, u32 site_number, const Site& site);
  void find_miss(Miss& entry, const Node& from, const Site& site, const Outcome& outcome);

  std::unique_ptr<Pipeline> model_;
  Mapping nodes_;
  Mapping misses_;
  std::size_t used_ = 0;
  std::deque<std::string> states_;
  std::unordered_map<std::string_view, u32> numbers_;
  std::string scratch_;
};

}  // namespace lazuli::jit
