// Whole chips with real cores, seen from their JTAG ports.
#include "models/bgl/chip.hpp"

#include <tlm_utils/simple_target_socket.h>

#include <deque>

#include "cores/support/error.hpp"
#include "firmware/include/hw/bic.h"
#include "tests/models/bench.hpp"
#include "tests/models/guests/scenes.h"
#include "tests/support/run.hpp"

namespace lazuli::test {
namespace {

using Outcome = Scheduler::Outcome;

struct Ring {
  u32 node;
  u32 core;
  Cycle sent;
  Cycle heard;
  u32 value;

  bool operator==(const Ring&) const = default;
};

struct Setup {
  u32 scene = 0;
  u32 argument = 0;
  Cycle quantum = bgl::Settings{}.quantum;
  u32 nodes = 1;
  bool direct = true;
  Execution execution;
};

class Machine : public bgl::JtagHost {
  FreshSimulation simulation_;

 public:
  explicit Machine(const Setup& setup)
      : scheduler("scheduler", {.direct = setup.direct}),
        context({.quantum = setup.quantum}, setup.execution, scheduler, frames, *this) {
    const std::string code = read_file(guest("scenes.bin"));
    sram.write(0, std::vector<u8>(code.begin(), code.end()));
    sram.write(0, std::bit_cast<std::array<u8, 8>>(
                      std::array{htobe32(setup.scene), htobe32(setup.argument)}));
    for (u32 node = 0; node < setup.nodes; ++node) {
      bgl::Chip& chip = chips.emplace_back(fmt::format("node{}", node).c_str(), context, node);
      chip.share_sram(sram);
      chip.start(0, 0);
    }
  }

  void doorbell(const bgl::Sender& sender, u32 value) override {
    rings.push_back({sender.node, sender.core, sender.time, scheduler.now(), value});
  }
  void halted(const bgl::Sender& /*sender*/, bgl::Halt why) override { halts.push_back(why); }

  Scheduler scheduler;
  FramePool frames;
  Memory sram{frames, BGL_SRAM_SIZE};
  bgl::ChipContext context;
  std::deque<bgl::Chip> chips;
  std::vector<Ring> rings;
  std::vector<bgl::Halt> halts;
};

/// More than an interrupt and a few uncached instructions take, and far less than a quantum.
constexpr Cycle promptly = 200;

TEST_CASE("a doorbell reaches the host, and the answer wakes the core") {
  Machine machine({.scene = SCENE_MAILBOX, .argument = 0xDEAD'BEEF});
  CHECK(machine.scheduler.run() == Outcome::idle);
  CHECK(machine.chips[0].idle());
  CHECK(machine.chips[0].core(1).instructions() == 0);
  REQUIRE(machine.rings.size() == 1);
  CHECK(machine.rings[0].value == 0xDEAD'BEEF);
  CHECK(machine.rings[0].heard ==
        machine.rings[0].sent + machine.context.settings.devices.jtag_latency);

  machine.chips[0].raise_mailbox_interrupt(0, 1'000'003);
  CHECK_FALSE(machine.chips[0].idle());
  CHECK(machine.scheduler.run() == Outcome::idle);
  REQUIRE(machine.rings.size() == 2);
  CHECK(machine.rings[1].value == BGL_BIC_MAILBOX(0));
  CHECK(machine.rings[1].sent - 1'000'003 < promptly);
}

TEST_CASE("a signal wakes the other core at once, and a stopped chip stays still") {
  Machine machine({.scene = SCENE_SIGNAL, .argument = 3000});
  CHECK(machine.scheduler.run(1'000'000) == Outcome::limit);
  REQUIRE(machine.rings.size() == 2);
  CHECK(machine.rings[1].core == 1);
  CHECK(machine.rings[1].value == BGL_BIC_SIGNAL(1, 0));
  CHECK(machine.rings[1].sent - machine.rings[0].sent < promptly);

  const Cycle reached = machine.chips[0].core(0).now();
  CHECK(reached - 1'000'000 < machine.context.settings.quantum + promptly);
  machine.chips[0].stop();
  CHECK(machine.scheduler.run() == Outcome::idle);
  CHECK(machine.chips[0].core(0).now() == reached);
}

TEST_CASE("a lock keeps two cores apart at any quantum") {
  const Cycle quantum = GENERATE(1, 7, 16384);
  const Timing timing = GENERATE(Timing::cycle, Timing::functional);
  Machine machine(
      {.scene = SCENE_COUNT, .argument = 500, .quantum = quantum, .execution = {.timing = timing}});
  CHECK(machine.scheduler.run() == Outcome::idle);
  REQUIRE(machine.rings.size() == 2);
  CHECK(machine.rings[0].value == 1000);
  CHECK(machine.rings[1].value == 1000);
  CHECK(Statistics::of(machine.chips[0]).at("lockbox.refused") > 0);
}

/// All that can be seen of the last node, after a run in steps of `step` cycles.
auto outcome_of(const Setup& setup, Cycle step = never) {
  Machine machine(setup);
  Cycle limit = step;
  while (machine.scheduler.run(limit) == Outcome::limit) limit += step;
  CHECK(std::ranges::is_sorted(machine.rings, {},
                               [](const Ring& ring) { return std::pair(ring.heard, ring.node); }));
  std::erase_if(machine.rings, [&](const Ring& ring) { return ring.node != setup.nodes - 1; });
  for (Ring& ring : machine.rings) ring.node = 0;
  CHECK(machine.rings.size() == 2);
  return std::pair(machine.rings, Statistics::of(machine.chips.back()));
}

TEST_CASE("short cuts, engine, other nodes and pauses change no cycle") {
  const Setup plain = GENERATE(Setup{.scene = SCENE_COUNT, .argument = 1500},
                               Setup{.scene = SCENE_STREAM, .argument = 20'000},
                               Setup{.scene = SCENE_STREAM, .argument = 2000, .quantum = 100},
                               Setup{.scene = SCENE_STREAM, .argument = 2000, .quantum = 1});
  CAPTURE(plain.scene, plain.quantum);
  const auto expected = outcome_of(plain);
  const auto unchanged_by = [&](auto change) {
    Setup setup = plain;
    change(setup);
    return outcome_of(setup) == expected;
  };
  CHECK(unchanged_by([](Setup& setup) { setup.direct = false; }));
  CHECK(unchanged_by([](Setup& setup) { setup.execution.engine = Engine::interpreter; }));
  CHECK(unchanged_by([](Setup& setup) { setup.nodes = 3; }));
  CHECK(outcome_of(plain, 777) == expected);
}

TEST_CASE("the host hears of each kind of reset") {
  const auto [field, why] = GENERATE(table<u32, bgl::Halt>(
      {{1, bgl::Halt::core_reset}, {2, bgl::Halt::chip_reset}, {3, bgl::Halt::system_reset}}));
  Machine machine({.scene = SCENE_RESET, .argument = field << 28});
  CHECK(machine.scheduler.run() == Outcome::idle);
  machine.chips[0].start(0, 100'000);
  CHECK(machine.scheduler.run() == Outcome::idle);
  CHECK(machine.halts == std::vector{why, why});
}

TEST_CASE("an address or DCR with nothing behind it ends in a checkstop") {
  Setup setup = GENERATE(Setup{.scene = SCENE_LOAD, .argument = 0x4000'0000},
                         Setup{.scene = SCENE_LOAD, .argument = 0xD000'000C},
                         Setup{.scene = SCENE_LOAD, .argument = 0xF000'0000},
                         Setup{.scene = SCENE_UNKNOWN_DCR});
  setup.direct = GENERATE(true, false);
  Machine machine(setup);
  CHECK(machine.scheduler.run() == Outcome::idle);
  CHECK(machine.halts == std::vector{bgl::Halt::checkstop});
}

TEST_CASE("JTAG reaches memory, and only memory") {
  Machine machine({.scene = SCENE_LOAD, .argument = 0x1000});
  bgl::Chip& chip = machine.chips[0];
  std::array<u8, 4> word{1, 2, 3, 4};
  CHECK(chip.write(0x1000, word));
  CHECK_FALSE(chip.write(BGL_LOCKBOX_BASE, word));
  CHECK_FALSE(chip.read(machine.context.settings.memory - 2, word));
  CHECK(chip.read(BGL_SRAM_BASE + 4, word));
  CHECK(word == std::array<u8, 4>{0, 0, 0x10, 0});
  machine.scheduler.run();
  CHECK(machine.rings.at(0).value == 0x0102'0304);
}

/// A target that knows nothing of this project.
struct ForeignDevice : sc_core::sc_module {
  ForeignDevice(const sc_core::sc_module_name& name, const sc_core::sc_time& access_time)
      : sc_module(name), latency(access_time) {
    socket.register_b_transport(this, &ForeignDevice::transport);
  }

  void transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
    std::fill_n(payload.get_data_ptr(), payload.get_data_length(), 0x5A);
    payload.set_response_status(tlm::TLM_OK_RESPONSE);
    delay += latency;
  }

  tlm_utils::simple_target_socket<ForeignDevice> socket{"socket"};
  sc_core::sc_time latency;
};

TEST_CASE("a plain TLM target can be attached, and its delay counts") {
  const auto time_with = [](Cycle latency) {
    Machine machine({.scene = SCENE_LOAD, .argument = 0xD800'0000});
    ForeignDevice device("device", machine.scheduler.duration(latency));
    CHECK_THROWS_AS(machine.chips[0].attach(BGL_LOCKBOX_BASE - 4, 8, device.socket), UserError);
    machine.chips[0].attach(0xD800'0000, 4, device.socket);
    machine.scheduler.run();
    CHECK(machine.rings.at(0).value == 0x5A5A'5A5A);
    return machine.rings[0].sent;
  };
  CHECK(time_with(700) - time_with(200) == 500);
}

}  // namespace
}  // namespace lazuli::test
