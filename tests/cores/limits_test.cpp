// Programs that fill the translator's tables, or work at the edges of what it takes for granted.
#include <fmt/core.h>

#include <catch2/catch.hpp>

#include "tests/cores/rig/rig.hpp"

namespace lazuli::test {
namespace {

TEST_CASE("a fill survives the write-back that copies a frame, however many have been copied") {
  Setup setup;
  setup.settings.l1d.ways = 4;
  setup.settings.l1d.size = 2048;
  CHECK(log_of(R"(
    set r4,DATA; li r3,(12 << 20) / 512; mtctr r3
    1: stwu r3,512(r4); bdnz 1b
    peek DATA + 512)",
               setup) == Words{(12 << 20) / 512});
}

TEST_CASE("code may hold any number of different constants") {
  CHECK(log_of(R"(
    li r3,0; n = 1
    .rept 9000; addic r3,r3,-n; n = n + 1; .endr
    neg r3,r3; log r3)") == Words{9000 * 9001 / 2});
}

/// The flushes while a region full of `instruction` is changed and run, `times` over.
u64 flushes_after(std::string_view instruction, u32 times, Timing timing) {
  const Bytes program = assemble_program(fmt::format(R"(
    set r1,DATA; li r3,0; set r4,2f; stmw r0,0(r1); li r5,{}; mtctr r5; li r5,0
    1: xori r5,r5,1; stb r5,3(r4); dcbst 0,r4; mfspr r2,PIR
    2: addi r3,r3,0; .rept 398; {}; .endr; bdnz 1b
    log r3)",
                                                     times, instruction));
  const Outcome interpreted = run_once(program, {.execution = engines(timing)[0]}).front();
  const Outcome translated = run_once(program, {.execution = engines(timing)[1]}).front();
  CHECK(translated.log == Words{times / 2});
  CHECK(difference(interpreted, translated).empty());
  return translated.host_statistics.at("flushes");
}

TEST_CASE("translations are flushed when their code or their records have grown large") {
  if (!host_has_jit()) return;
  CHECK(flushes_after("stmw r0,0(r1)", 60, Timing::cycle) > 0);
  CHECK(flushes_after("nop", 5400, Timing::functional) > 0);
}

TEST_CASE("a loop that closes by running off the end of the address space can be stopped") {
  for (const Timing timing : both_timings) {
    const Outcome outcome = run(R"(
      map 3,0xFFFFF000|VALID|KB4,DATA,ALL; isync
      poke UNCACHED+DATA+0xFFC,0x60000000  # nop
      poke UNCACHED,0x4BFFFFFE             # ba -4
      ba 0)",
                                timing, {.limit = 20'000});
    CHECK(outcome.pc == 0);
    CHECK(outcome.cycles < 20'100);
  }
}

TEST_CASE("an instruction that changes its own word in memory still completes") {
  CHECK(log_of("li r3,7; set r4,1f; b 1f; .balign 32; .skip 28; 1: dcbz 0,r4; log r3") == Words{7});
  const std::string written_back = R"(
    li r3,7; set r4,1f; set r5,0x38600009; stw r5,0(r4); b 1f  # li r3,9
    1: dcbst 0,r4; log r3)";
  CHECK(run(written_back, Timing::cycle).log == Words{7});
}

TEST_CASE("an interrupt comes on time after the slowest code that the keys allow") {
  Setup setup;
  setup.settings.l1d.latency = 64;
  setup.settings.mispredict_penalty = 32;
  const Outcome outcome = run(R"(
    handler 10; show mfspr,SRR0; setspr TSR,DIS; rfi; end_handler
    set r1,DATA; .irp n,0,4,8; stw r1,\n(r1); .endr
    setspr DECAR,4001; mtspr DEC,r2; setspr TCR,DIE|ARE; wrteei 1
    li r3,2000; mtctr r3; li r3,1; b 1f
    1: lwz r0,0(r1); lwz r0,0(r1); lmw r4,0(r1); lmw r5,0(r4); divw r6,r5,r3
    .rept 5; lwz r6,0(r6); .endr
    isync; mfspr r0,PIR; bdnz 1b)",
                              Timing::cycle, setup);
  CHECK(outcome.log.size() > 100);
}

}  // namespace
}  // namespace lazuli::test
