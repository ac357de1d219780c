// The parts of the caches, beside models that are too plain to be wrong.
#include <rapidcheck.h>

#include <catch2/catch.hpp>
#include <list>
#include <map>
#include <optional>
#include <random>

#include "models/memory/bandwidth.hpp"
#include "models/memory/cache_tags.hpp"
#include "models/memory/line_buffer.hpp"

namespace lazuli::test {
namespace {

TEST_CASE("folded tags behave as a full least-recently-used cache") {
  CHECK(rc::check([](u32 seed) {
    std::mt19937 random(seed);
    const u32 sets = 1U << random() % 8;
    const u32 ways = random() % 2 == 0 ? 8 : random() % 17;
    const u32 stride = 1U << random() % 5;
    CacheTags tags(sets, ways);
    using Line = std::pair<u32, bool>;  // Its number, and whether it is dirty.
    std::map<u32, std::list<Line>> reference;

    for (u32 step = 1; step < 5000; ++step) {
      const u32 line = random() % std::min(step, 2 * sets * ways + 1) * stride;
      const bool write = random() % 4 == 0;
      auto& set = reference[line % sets];
      const auto found = std::ranges::find(set, line, &Line::first);
      const bool hit = found != set.end();
      set.emplace_front(line, ways != 0 && (write || (hit && found->second)));
      if (hit) set.erase(found);
      const bool evicted_dirty = set.size() > ways && set.back().second;
      if (set.size() > ways) set.pop_back();

      const CacheTags::Touched touched = tags.touch(line);
      if (write) *touched.tag |= CacheTags::dirty;
      RC_ASSERT(touched.hit == hit);
      RC_ASSERT(touched.evicted_dirty == evicted_dirty);
    }
  }));
}

TEST_CASE("the tags of a large cache take room only for the lines in use") {
  CacheTags tags(4096, 8);
  for (u32 line = 0; line < 1000; ++line) tags.touch(line);
  CHECK(tags.host_bytes() <= 4096);
}

TEMPLATE_TEST_CASE_SIG("a line buffer replaces its lines in turn", "", ((unsigned usual), usual), 4,
                       8, 16) {
  CHECK(rc::check([](u32 seed) {
    std::mt19937 random(seed);
    const u32 size = 1 + random() % most_buffered_lines;
    LineBuffer<u32, usual> buffer(size);
    // The last `size` insertions, the oldest first. An erased one leaves a hole.
    std::list<std::optional<u32>> reference;

    for (int step = 0; step < 2000; ++step) {
      const u32 line = random() % (3 * size);
      const auto expected = std::ranges::find(reference, std::optional(line));
      const u32* const found = buffer.find(line);
      RC_ASSERT((found != nullptr) == (expected != reference.end()));
      if (found == nullptr) {
        buffer.insert(line) = line;
        reference.emplace_back(line);
        if (reference.size() > size) reference.pop_front();
        continue;
      }
      RC_ASSERT(*found == line);
      if (random() % 4 == 0) {
        buffer.erase(*found);
        expected->reset();
      }
    }
  }));
}

TEST_CASE("a channel keeps a rate that is no whole number of cycles") {
  Channel channel;
  Cycle wait = 0;
  for (int line = 0; line <= 301; ++line) wait = channel.claim(1000, transfer_ticks(32, 6));
  CHECK(wait == 301 * 32 / 6);
}

/// The share of a ledger that each core gets if it asks for a 16-cycle transfer every
/// `intervals[core]` cycles, and waits for each. Except in lockstep, a core finishes its block of
/// transfers even if that takes it past the end of its quantum.
std::array<double, 2> shares(Cycle quantum, std::array<Cycle, 2> intervals) {
  constexpr Cycle length = 16;
  constexpr Cycle duration = 2'000'000;
  const u64 block = quantum == 1 ? 1 : 7;
  BandwidthLedger ledger(transfer_ticks(length, 1), quantum);
  std::array<Cycle, 2> now{};
  std::array<u64, 2> transfers{};
  for (Cycle end = quantum; end <= duration; end += quantum) {
    for (u32 core = 0; core < 2; ++core) {
      for (; now[core] < end || transfers[core] % block != 0; ++transfers[core]) {
        now[core] += ledger.claim(core, now[core]) + intervals[core];
      }
    }
  }
  const auto share = [](u64 count) { return static_cast<double>(count * length) / duration; };
  return {share(transfers[0]), share(transfers[1])};
}

TEST_CASE("two cores share bandwidth fairly whatever the quantum") {
  const Cycle quantum = GENERATE(1, 10, 1000, 10'000);
  CAPTURE(quantum);
  const auto near = [](double share) { return Approx(share).margin(0.02); };

  const auto greedy = shares(quantum, {4, 4});
  CHECK(greedy[0] == near(0.5));
  CHECK(greedy[1] == near(0.5));
  CHECK(greedy[0] + greedy[1] < 1.011);

  CHECK(shares(quantum, {4, 1'000'000})[0] == near(1.0));
  CHECK(shares(quantum, {1'000'000, 20})[1] == near(0.8));

  const auto modest = shares(quantum, {64, 64});
  CHECK(modest[0] == near(0.25));
  CHECK(modest[1] == near(0.25));

  const auto uneven = shares(quantum, {4, 320});
  CHECK(uneven[0] == near(0.95));
  CHECK(uneven[1] == near(0.05));
}

}  // namespace
}  // namespace lazuli::test
