// The chip as a guest measures it. guests/ holds the measurements: latencies are in cycles and
// bandwidths in bytes a cycle. Each expected value is a published one or follows from the keys.
#include <catch2/catch.hpp>
#include <map>
#include <sstream>

#include "tests/support/run.hpp"

namespace lazuli::test {
namespace {

using Figures = std::map<std::string, double>;

/// `changes` are keys below `node.`, with their values, separated by spaces.
Figures measure(const std::string& changes = "") {
  std::vector<std::string> arguments{"run", "bgl-node", "--kernel", guest("probe")};
  std::istringstream keys(changes);
  for (std::string key; keys >> key;) arguments.insert(arguments.end(), {"--set", "node." + key});
  const Result result = run_lazuli(arguments);
  INFO(result.err);
  REQUIRE(result.status == 0);

  Figures figures;
  std::istringstream lines(result.out);
  std::string name;
  for (double amount = 0, per = 0; lines >> name >> amount >> per;) figures[name] = amount / per;
  return figures;
}

Approx about(double value) { return Approx(value).epsilon(0.05); }

TEST_CASE("load latency shows the steps of L1, L2, L3 and DDR") {
  const Figures figures = measure();
  CHECK(figures.at("l1") == about(3));
  CHECK(figures.at("l2") == about(11));
  CHECK(figures.at("l3_in_order") == about(28));
  CHECK(figures.at("l3") == about(40));
  CHECK(figures.at("ddr") == about(86));
}

TEST_CASE("streams come close to the limits of L1, L2 and DDR, and never pass them") {
  const Figures figures = measure();
  const auto check = [&](const std::string& name, double limit) {
    CAPTURE(name);
    CHECK(figures.at(name) <= 1.005 * limit);
    CHECK(figures.at(name) >= 0.8 * limit);
  };
  check("read_l1", 16);
  check("read_l3", 6);
  check("read_ddr", 6);
  check("write_ddr", 8);
  check("both_read_l3_0", 6);
  check("both_read_l3_1", 6);
  check("both_read_ddr_0", 4);
  check("both_read_ddr_1", 4);
}

TEST_CASE("an FP2 loop on both cores reaches 5.6 GFLOPS") {
  CHECK(measure().at("flops") * 0.7 == Approx(5.6).epsilon(0.001));
}

TEST_CASE("a core sees the other's store only after a flush there and an invalidate here") {
  const Figures figures = measure();
  CHECK(figures.at("seen_before_flush") == 0);
  CHECK(figures.at("seen_before_invalidate") == 0);
  CHECK(figures.at("seen_after_both") == 7);
}

TEST_CASE("the counters count what a known loop does") {
  const Figures figures = measure();
  CHECK(figures.at("counted_l1_misses") == Approx(1024 / 32).epsilon(0.001));
  CHECK(figures.at("counted_l2_prefetches") == Approx(1024 / 128).epsilon(0.001));
  CHECK(figures.at("counted_ddr_reads") == Approx(1024 / 128).epsilon(0.005));
  CHECK(figures.at("counted_cycles") == Approx(1).epsilon(0.005));
  CHECK(figures.at("counted_arithmetic") == 1);
  CHECK(figures.at("counted_loads") == 1);
}

TEST_CASE("locks, barriers and bandwidths are the same in lockstep") {
  const Figures usual = measure();
  const Figures lockstep = measure("quantum=1");
  CHECK(usual.at("counted_under_lock") == 2);
  CHECK(lockstep.at("counted_under_lock") == 2);
  for (const char* name :
       {"lock", "barrier", "both_read_l3_1", "both_read_ddr_0", "both_read_ddr_1", "ddr"}) {
    CAPTURE(name);
    CHECK(usual.at(name) == about(lockstep.at(name)));
  }
}

struct Prediction {
  std::string changes;
  std::string figure;
  double value;
};

/// A step to the next page of a bank costs 12 cycles, shared by the loads from that page.
constexpr double l3_with_loads_per_page(double loads) { return 28 + 12 / loads; }

TEST_CASE("each key moves a measurement to where it should") {
  const Prediction prediction = GENERATE(values<Prediction>({
      {"core.l1d.latency=5", "l1", 5},
      {"core.l1d.size=8KiB", "l1", 11},
      {"core.l1d.ways=32", "l1_one_set", 40},
      {"core.l1d.line=64", "l2", (11 + 3) / 2.0},
      {"core.l1d.fill_buffers=1", "read_l3", 32.0 / (11 - 3)},
      {"l2.latency=18", "l2", 21},
      {"l2.mode=off", "l2", l3_with_loads_per_page(32)},
      // Two misses make the stream anew in each line, and two hits follow.
      {"l2.prefetch_depth=0", "l2", (2 * l3_with_loads_per_page(16) + 2 * 11) / 4},
      // A line is asked for two steps before it is needed.
      {"l2.line=256", "stride_256", l3_with_loads_per_page(4) / 2},
      {"l2.history=4", "streams_6", 40},
      {"l2.history=32 l2.size=8KiB", "streams_12", 11},
      {"l2.ways=1 l2.mode=optimistic", "streams_6", 40},
      {"l2.read_bytes_per_cycle=2", "read_l3", 2},
      {"l2.write_bytes_per_cycle=2", "write_l3", 2},
      // The second of two loads starts a cycle late, and waits one cycle of the slower clock.
      {"l2.clock_ratio=16", "l3_behind_load", 1 + 16 + 28},
      {"l3.clock_ratio=16", "l3_behind_load", 1 + 4 + 16 + 28},
      {"l3.latency=37", "l3", 60},
      {"l3.size=512KiB", "l3", 86},
      {"l3.size=16MiB", "ddr", 40},
      {"l3.ways=4", "l3_full_sets", 86},
      {"l3.line=256", "ddr_in_order", (86 + 7 * 28) / 8.0},
      {"l3.page=128", "l3_in_order", l3_with_loads_per_page(4)},
      {"l3.page_miss_latency=0", "l3", 28},
      {"l3.bytes_per_cycle=4", "read_l3", 4},
      {"l3.bytes_per_cycle=4 l3.banks=4", "read_one_bank", 2},
      {"l3.bytes_per_cycle=4 l3.banks=1", "read_one_bank", 4},
      // With a long latency, a stream gets as many lines in that time as are under way at once:
      // the one that is awaited, the one that L2 reads ahead, and those that L3 does.
      {"ddr.latency=1000 l3.prefetch_depth=0", "read_ddr", 2 * 128 / 1040.0},
      {"ddr.latency=1000 l3.prefetch_depth=6", "read_ddr", 8 * 128 / 1040.0},
      {"l3.read_buffers=1", "read_ddr", 128.0 / 58},
      // Two streams take the one buffer from each other, so each L1 line occupies their bank.
      // Every eighth finds the other bank free.
      {"l3.write_buffers=1", "write_l3", 8 * 32.0 / (7 * 8 + 2)},
      {"ddr.latency=100", "ddr", 128},
      {"ddr.bandwidth=1.4GB/s", "read_ddr", 2},
      {"ddr.bandwidth=1.4GB/s", "both_read_ddr_1", 1},
      {"clock=1400MHz", "read_ddr", 4},
      {"memory=1GiB", "ddr_mib", 1024},
  }));
  CAPTURE(prediction.changes, prediction.figure);
  static const Figures usual = measure();
  CHECK(usual.at(prediction.figure) != about(prediction.value));
  CHECK(measure(prediction.changes).at(prediction.figure) == about(prediction.value));
}

TEST_CASE("each key of the instruction cache and the devices adds what it should") {
  constexpr double from_l3 = 28 - 3;
  const Prediction prediction = GENERATE_COPY(values<Prediction>({
      {"core.l1i.size=8KiB", "jumps_16k", from_l3},
      {"core.l1i.ways=32", "jumps_one_set", from_l3 + 12},
      {"core.l1i.line=64", "jumps_128k", -from_l3 / 2},
      {"devices.sram_latency=116", "sram", 100},
      {"devices.blind_latency=108", "blind", 100},
      {"devices.lockbox_latency=108", "lockbox", 100},
      {"devices.counters_latency=124", "counter", 100},
      {"devices.dcr_latency=112", "dcr", 100},
      {"devices.jtag_latency=2100", "doorbell", 2000},
  }));
  CAPTURE(prediction.changes, prediction.figure);
  static const Figures usual = measure();
  CHECK(measure(prediction.changes).at(prediction.figure) - usual.at(prediction.figure) ==
        about(prediction.value));
}

}  // namespace
}  // namespace lazuli::test
