// Loops against the latencies in GCC's and LLVM's models of the 440, and its manual's issue rules.
#include <fmt/core.h>

#include <catch2/catch.hpp>

#include "tests/cores/rig/rig.hpp"

namespace lazuli::test {
namespace {

/// The cycles that one more copy of `code` adds to a warm loop. r4 points at itself.
double cost(std::string_view code, const Setup& setup = {}) {
  constexpr int copies = 24;
  constexpr int passes = 50;
  const Words log = run(fmt::format(R"(
    .macro time copies
      li r30,2
      7: li r31,{}; mfspr r29,TBL
      8: .rept \copies; {}; .endr
      addic. r31,r31,-1; bne 8b
      mfspr r28,TBL; addic. r30,r30,-1; bne 7b; show subf,r29,r28
    .endm
    set r4,DATA; stw r4,0(r4); li r3,1; li r5,1; setf f1,0x3FF<<52; fmr f2,f1; fsmfp f2,f1
    time {}; time {})",
                                    passes, code, copies, 2 * copies),
                        Timing::cycle, setup)
                        .log;
  return static_cast<double>(log.at(1) - log.at(0)) / (copies * passes);
}

void check_costs(std::initializer_list<std::pair<std::string_view, double>> rows) {
  for (const auto& [code, cycles] : rows) {
    CAPTURE(code);
    CHECK(cost(code) == Approx(cycles).epsilon(0.05));
  }
}

TEST_CASE("dependent instructions take their published latencies") {
  check_costs({{"add r3,r3,r5", 1},
               {"rlwinm r3,r3,1,0,31", 1},
               {"mullw r3,r3,r5", 3},
               {"mulhwu r3,r3,r5", 3},
               {"mullhw r3,r3,r5", 2},
               {"divw r3,r3,r5", 34},
               {"lwz r4,0(r4)", 3},
               {"crxor 0,0,1", 2},
               {"cmpw r3,r5; isel r3,r3,r5,0", 2 + 1},
               {"mtcrf 0x80,r3; isel r3,r3,r5,0", 3 + 1},
               {"mtlr r3; mflr r3", 4 + 2},
               {"mtctr r3; mfctr r3", 4 + 2},
               {"fadd f1,f1,f2", 5},
               {"fmadd f1,f1,f2,f2", 5},
               {"fmr f1,f1", 5},
               {"fpmadd f1,f1,f2,f2", 5},
               {"fxcpmadd f1,f2,f2,f1", 5},
               {"fdiv f1,f1,f2", 33},
               {"fdivs f1,f1,f2", 19}});
}

TEST_CASE("independent instructions issue as the three pipes and the FPU allow") {
  check_costs(
      {{"add r6,r3,r5; add r7,r3,r5", 1},
       {"lwz r6,0(r4); lwz r7,0(r4)", 2},
       {"stw r3,8(r4)", 1},
       {"lwz r6,0(r4); add r7,r3,r5; lwz r8,0(r4); add r9,r3,r5; lwz r10,0(r4); add r11,r3,r5", 3},
       {"cmpw cr1,r3,r5; cmpw cr2,r3,r5", 2},
       {"cmpw cr1,r3,r5; add r6,r3,r5; cmpw cr2,r3,r5; add r7,r3,r5", 2},
       {"divw r6,r3,r5; divw r7,r3,r5", 2 * 33},
       {".irp n,3,4,5,6,7; fmadd \\n,f1,f2,\\n; .endr", 5},
       {".irp n,3,4,5,6,7; fpmadd \\n,f1,f2,\\n; .endr", 5},
       {R"(.irp n,3,4,5,6,7; fpmadd \n,f1,f2,\n; lfpdx 10+\n,0,r4; .endr)", 5},
       {"fdiv f3,f1,f2; fdiv f4,f1,f2", 2 * 29},
       {"fdivs f3,f1,f2; fdivs f4,f1,f2", 2 * 15}});
}

TEST_CASE("an integer access takes a cycle more only if it crosses 16 bytes") {
  check_costs(
      {{"lwz r6,9(r4)", 1}, {"lwz r6,14(r4)", 2}, {"sth r3,15(r4)", 2}, {"stw r3,29(r4)", 2}});
}

TEST_CASE("a floating-point load is ready after four cycles") {
  const auto wait_for = [](std::string_view load) {
    const Outcome outcome = run(fmt::format(R"(
      set r4,DATA; li r2,2; mtctr r2; 1: isync; {}; fadd f2,f1,f1; bdnz 1b)",
                                            load),
                                Timing::cycle, {.trace = true});
    const auto add = std::find_if(outcome.trace.rbegin(), outcome.trace.rend(),
                                  [](const Retired& r) { return r.word >> 26 == 63; });
    REQUIRE(add != outcome.trace.rend());
    return add[0].issue - add[1].issue;
  };
  CHECK(wait_for("lfd f1,0(r4)") == 4);
  CHECK(wait_for("lfpdx f1,0,r4") == 4);
}

TEST_CASE("the keys for load latency and misprediction move what they name") {
  CHECK(cost("lwz r4,0(r4)", {.settings = {.l1d = {{}, 6}}}) == Approx(6).epsilon(0.05));
  // The branch follows a bit of a linear congruential generator, so half its guesses are wrong.
  constexpr std::string_view coin =
      "mulli r3,r3,25173; addi r3,r3,13849; andis. r6,r3,0x100; beq .+8; nop";
  CHECK(cost(coin, {.settings = {.mispredict_penalty = 14}}) - cost(coin) ==
        Approx(5).epsilon(0.15));
}

TEST_CASE("misses overlap up to the number of fill buffers") {
  const auto cycles_a_miss = [](u64 buffers) {
    return cost(".irp n,6,7,8,9; lwzu \\n,32(r4); .endr", {.settings = {.l1d = {{}, 3, buffers}}}) /
           4;
  };
  CHECK(cycles_a_miss(1) >= read_latency);
  CHECK(cycles_a_miss(1) / cycles_a_miss(3) == Approx(3).epsilon(0.15));
}

}  // namespace
}  // namespace lazuli::test
