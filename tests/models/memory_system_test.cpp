#include "models/bgl/memory_system.hpp"

#include "cores/support/error.hpp"
#include "tests/models/bench.hpp"

namespace lazuli::test {
namespace {

// The published load-to-use latencies, less the three cycles of L1.
constexpr Cycle l2_hit = 11 - 3;
constexpr Cycle l3_open_page = 28 - 3;
constexpr Cycle l3_closed_page = 40 - 3;
constexpr Cycle ddr = 86 - 3;

constexpr Address line = 128;
constexpr Address mib = 1 << 20;

struct MemoryBench : Clocked {
  /// The latency of an L1 fill, after a pause in which everything under way has arrived.
  Cycle fill(Address address, u32 core = 0) {
    std::array<u8, 32> bytes{};
    cores.time += 1000;
    REQUIRE(cores.transport(tlm::TLM_READ_COMMAND, address, bytes, core, ReadKind::data_line) ==
            tlm::TLM_OK_RESPONSE);
    return cores.latency;
  }

  u64 count(const std::string& name) { return Statistics::of(memory).at(name); }

  bgl::Settings settings;
  FramePool frames;
  bgl::MemorySystem memory{"memory", scheduler, settings, frames};
  Initiator cores{"cores", scheduler, memory};
};

TEST_CASE_METHOD(MemoryBench, "each level answers with its latency") {
  cores.mtdcr(BGL_DCR_L2_MODE, BGL_L2_OFF);
  CHECK(fill(mib) == ddr);
  CHECK(fill(mib) == l3_closed_page);
  CHECK(fill(mib + 32) == l3_open_page);
  CHECK(fill(mib, 1) == l3_open_page);
  cores.mtdcr(BGL_DCR_L2_MODE, BGL_L2_OPTIMISTIC);
  CHECK(fill(mib) == l3_open_page);
  CHECK(fill(mib + 96) == l2_hit);
  CHECK(fill(BGL_SRAM_BASE) == settings.devices.sram_latency);
}

TEST_CASE_METHOD(MemoryBench, "a stream starts at the second miss, or at once if optimistic") {
  const Address second = GENERATE(32, 128);
  CHECK(fill(mib) == ddr);
  CHECK(count("l2_0.prefetches") == 0);
  CHECK(fill(mib + second) > l2_hit);
  for (Address at = second + 32; at < 100 * line; at += 32) CHECK(fill(mib + at) == l2_hit);
  CHECK(count("l2_0.misses") == 2);

  cores.mtdcr(BGL_DCR_L2_MODE + BGL_DCR_L2_OTHER, BGL_L2_OPTIMISTIC);
  CHECK(cores.mfdcr(BGL_DCR_L2_MODE, 0) == BGL_L2_NORMAL);
  CHECK(cores.mfdcr(BGL_DCR_L2_MODE, 1) == BGL_L2_OPTIMISTIC);
  CHECK(fill(2 * mib, 1) == ddr);
  CHECK(fill(2 * mib + line, 1) == l2_hit);
}

TEST_CASE_METHOD(MemoryBench, "L2 holds seven streams but not twenty") {
  const auto hits_of = [&](Address streams) {
    const u64 before = count("l2_0.hits");
    for (Address at = 0; at < 400; ++at) {
      for (Address stream = 0; stream < streams; ++stream) fill((streams + stream) * mib + 32 * at);
    }
    return count("l2_0.hits") - before;
  };
  CHECK(hits_of(7) > 7 * 395);
  CHECK(hits_of(20) == 0);
}

TEST_CASE_METHOD(MemoryBench, "a write takes its line out of the other core's L2 only") {
  for (Address at = 0; at < 3; ++at) fill(mib + 32 * at);
  cores.store(mib, 1, 0);
  CHECK(fill(mib) == l2_hit);
  cores.store(mib, 2, 1);
  CHECK(fill(mib) >= l3_open_page);
  CHECK(count("l2_0.snoop_hits") == 1);
}

TEST_CASE_METHOD(MemoryBench, "a stream of writes is held to the bandwidth of DDR") {
  const std::size_t bytes = GENERATE(32, 16);
  std::vector<u8> data(bytes);
  const auto write = [&](Address from, Address to) {
    for (Address at = from; at < to; at += 32) cores.transport(tlm::TLM_IGNORE_COMMAND, at, data);
  };
  write(0, 4 * mib);
  CHECK(count("ddr.writes") == 0);
  const Cycle start = cores.time;
  write(4 * mib, 5 * mib);
  CHECK(count("ddr.writes") == mib / line);
  // 5.6 GB/s is eight bytes a cycle. A line that is only half written must be read as well.
  const double transfers = bytes == 32 ? 1 : 2;
  CHECK(cores.time - start == Approx(transfers * mib / 8).epsilon(0.01));
}

TEST_CASE_METHOD(MemoryBench, "the scratchpad takes its room from L3") {
  cores.mtdcr(BGL_DCR_L2_MODE, BGL_L2_OFF);
  CHECK(cores.refuses(BGL_SCRATCHPAD_BASE));
  cores.mtdcr(BGL_DCR_L3_SCRATCHPAD, 6);
  cores.mtdcr(BGL_DCR_L3_SCRATCHPAD, 9);
  CHECK(cores.mfdcr(BGL_DCR_L3_SCRATCHPAD) == 6);
  cores.store(BGL_SCRATCHPAD_BASE + 3 * mib - 4, 0x1234);
  CHECK(cores.load(BGL_SCRATCHPAD_BASE + 3 * mib - 4) == 0x1234);
  CHECK(cores.refuses(BGL_SCRATCHPAD_BASE + 3 * mib));
  CHECK(fill(BGL_SCRATCHPAD_BASE) == l3_closed_page);

  // Two ways are left, so the third line of a set pushes out the first.
  for (Address way = 0; way < 3; ++way) CHECK(fill(way * mib) == ddr);
  CHECK(fill(mib) < ddr);
  CHECK(fill(0) == ddr);

  cores.mtdcr(BGL_DCR_L3_SCRATCHPAD, 8);
  CHECK(fill(0) == ddr);
  CHECK(fill(0) == ddr);
}

TEST_CASE_METHOD(MemoryBench, "the blind device forgets, and holes in the map are refused") {
  cores.store(BGL_BLIND_BASE + 64, 7);
  CHECK(cores.load(BGL_BLIND_BASE + 64) == 0);
  CHECK(cores.mfdcr(BGL_DCR_DDR_SIZE) == 512 * mib);
  CHECK(cores.mfdcr(BGL_DCR_L3_SIZE) == 4 * mib);
  CHECK(cores.refuses(512 * mib));
  CHECK(cores.refuses(512 * mib - 2));
  CHECK(cores.refuses(BGL_RESET_VECTOR, 8));
  CHECK(cores.refuses(~Address{0}));
  CHECK(cores.refuses(control_address(BGL_DCR_L3 + 9)));
  CHECK(frames.frames_in_use() == 1);
}

TEST_CASE_METHOD(MemoryBench, "a debug read leaves no trace") {
  cores.store(mib, 0xCAFE'F00D);
  const auto before = Statistics::of(memory);
  CHECK(cores.peek(mib) == 0xCAFE'F00D);
  CHECK(cores.peek(BGL_BLIND_BASE) == 0);
  CHECK(Statistics::of(memory) == before);
}

TEST_CASE_METHOD(MemoryBench, "direct access to a shared frame ends when the frame is copied") {
  Memory image(frames, mib);
  image.write(frame_size, std::array<u8, 4>{1, 2, 3, 4});
  memory.share(BGL_DDR_BASE, image);
  CHECK(cores.load(frame_size) == 0x0102'0304);

  tlm::tlm_generic_payload payload;
  Initiator::describe(payload, tlm::TLM_READ_COMMAND, frame_size + 8, {});
  tlm::tlm_dmi dmi;
  REQUIRE(cores.socket->get_direct_mem_ptr(payload, dmi));
  CHECK(dmi.get_dmi_ptr() == image.frame(frame_size).bytes);
  CHECK(dmi.get_start_address() == frame_size);
  CHECK(dmi.get_end_address() == 2 * frame_size - 1);
  CHECK_FALSE(dmi.is_write_allowed());

  cores.invalidated.clear();
  cores.store(frame_size, 5);
  CHECK(cores.invalidated == std::vector<Address>{frame_size});
  CHECK(image.frame(frame_size).bytes[3] == 4);
  CHECK_THROWS_AS(memory.share(BGL_SRAM_BASE, image), UserError);
}

TEST_CASE("settings that contradict each other name the key") {
  const auto refuses = [](const std::string& key, auto change) {
    bgl::Settings settings;
    change(settings);
    CHECK_THROWS_WITH(settings.check(), Catch::Contains(key));
  };
  CHECK_NOTHROW(bgl::Settings{}.check());
  refuses("node.memory", [](auto& settings) { settings.memory += 4096; });
  refuses("node.l2.mode", [](auto& settings) { settings.l2.mode = "eager"; });
  refuses("node.l2.size", [](auto& settings) { settings.l2 = {.size = 128, .line = 256}; });
  refuses("node.l3.ways",
          [](auto& settings) { settings.l3 = {.size = 32 << 10, .ways = 64, .line = 1024}; });
  refuses("node.l3.page", [](auto& settings) { settings.l3.page = 64; });
}

}  // namespace
}  // namespace lazuli::test
