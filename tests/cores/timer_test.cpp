#include <fmt/core.h>

#include <catch2/catch.hpp>

#include "tests/cores/rig/book_e.hpp"
#include "tests/cores/rig/rig.hpp"

namespace lazuli::test {
namespace {

/// More than entering a handler or a few instructions can take, with cold caches.
constexpr u32 slack = 150;
constexpr std::string_view pause = ".macro pause n; li r2,\\n; mtctr r2; bdnz .; .endm\n";

bool soon_after(u64 found, u64 due) { return found >= due && found < due + slack; }

TEST_CASE("the time base counts cycles and carries into its upper half") {
  const Timing timing = GENERATE(from_range(both_timings));
  const Outcome outcome = run(fmt::format("{}pause 9000; show mfspr,TBL", pause), timing);
  CHECK(outcome.cycles >= 9000);
  CHECK(soon_after(outcome.cycles, outcome.log.at(0)));
  CHECK(log_of(fmt::format("{}setspr TBUW,5; setspr TBLW,-500; show mfspr,TBU; pause 600; "
                           "enter PR; show mfspr,TBU",
                           pause)) == Words{5, 6});
}

TEST_CASE("the decrementer stops at 0 and sets DIS, once") {
  CHECK(log_of(fmt::format(R"({}
    .macro state; show mfspr,DEC; mfspr r3,TSR; show andis.,r3,DIS@h; .endm
    setspr DEC,100; pause 500; state
    pause 500; state
    setspr TSR,DIS; pause 500; state
    setspr DEC,1000; setspr DEC,0; pause 2000; state
    setspr DECAR,300; setspr DEC,100; pause 500; state)",
                           pause)) == Words{0, tsr::dis, 0, tsr::dis, 0, 0, 0, 0, 0, tsr::dis});
}

TEST_CASE("the decrementer falls as the time base rises") {
  const Timing timing = GENERATE(from_range(both_timings));
  const Words log = run(fmt::format(R"({}
    setspr DEC,-1; li r6,3
    1: pause 777; mfspr r3,DEC; mfspr r4,TBL; show add,r3,r4; addic. r6,r6,-1; bne 1b)",
                                    pause),
                        timing)
                        .log;
  CHECK(log.at(1) == log.at(2));
}

TEST_CASE("each timer interrupts on time, whether the core spins or waits") {
  const auto [setup, number, first, period] = GENERATE(table<std::string, int, u32, u32>({
      {"setspr DECAR,3001; setspr TCR,DIE|ARE; setspr DEC,5000+150", 10, 5000, 3001},
      {"setspr TCR,FIE", 11, 1 << 12, 1 << 13},
      {"setspr TCR,FIE|1<<24", 11, 1 << 16, 1 << 17},
  }));
  const std::string idle = GENERATE(
      "wrteei 1; b .", "wrteei 1; 1: addi r5,r5,1; divw r6,r5,r5; b 1b", "1: setmsr WE|EE; b 1b");
  const Timing timing = GENERATE(from_range(both_timings));
  const Words log = run(fmt::format(R"(
    handler {}; show mfspr,TBL; setspr TSR,DIS|FIS; addic. r4,r4,-1; beq done; rfi; done: exit
    end_handler
    li r4,30; {}; setspr TBLW,0; setspr TSR,-1; {})",
                                    number, setup, idle),
                        timing)
                        .log;
  CAPTURE(setup, idle, log);
  REQUIRE(log.size() == 30);
  // The decrementer started a little before the time base, so only its period is known exactly.
  const u32 start = number == 10 ? log[1] - period - slack / 2 : first;
  CHECK(start + slack >= first);
  CHECK(start <= first + 2 * slack);
  for (u32 i = 1; i < log.size(); ++i) CHECK(soon_after(log[i], start + i * period));
}

TEST_CASE("the longest periods of the fixed-interval timer and the watchdog are right") {
  const auto [control, number, bits] =
      GENERATE(table<std::string, int, int>({{"FIE|2<<24", 11, 21},
                                             {"FIE|3<<24", 11, 25},
                                             {"WIE", 12, 21},
                                             {"WIE|1<<30", 12, 25},
                                             {"WIE|2<<30", 12, 29},
                                             {"WIE|3<<30", 12, 33}}));
  const Timing timing = GENERATE(from_range(both_timings));
  const Outcome outcome =
      run(fmt::format("setspr TCR,{}; setmsr WE|EE|CE", control), timing, {.limit = u64{1} << 36});
  CAPTURE(control, outcome.cycles);
  CHECK(outcome.interrupt.value().vector == static_cast<Vector>(number));
  // A bit first rises half way through its period. The watchdog lets the first rise pass.
  const u64 due = (number == 12 ? u64{3} : u64{1}) << (bits - 1);
  CHECK(outcome.cycles >= due);
  CHECK(outcome.cycles < due + 4 * slack);
}

TEST_CASE("an ignored watchdog resets the core, and a serviced one does not") {
  const Timing timing = GENERATE(from_range(both_timings));
  const Outcome ignored = run("setspr TCR,2<<28; setspr TCR,0; setmsr WE", timing);
  CHECK(ignored.reset == ppc440::ResetRequest::chip);
  CHECK(soon_after(ignored.cycles, 5 << 20));

  const Outcome serviced = run(R"(
    handler 12; mfspr r3,TSR; show andis.,r3,(ENW|WIS)@h; setspr TSR,WIS; rfci; end_handler
    setspr TCR,WIE|1<<28; setmsr WE|CE)",
                               timing, {.limit = 10 << 20});
  CHECK(serviced.reset == ppc440::ResetRequest::none);
  CHECK(serviced.log == Words(4, tsr::enw | tsr::wis));
}

TEST_CASE("a timer's status is kept while its interrupt is disabled") {
  const std::string enable = GENERATE("wrteei 1; setspr TCR,DIE", "setspr TCR,DIE; wrteei 1");
  const Interrupt found =
      interrupt_of(fmt::format("{}setspr DEC,9; pause 99; {}; here: nop", pause, enable));
  CHECK(found.vector == Vector::decrementer);
  CHECK(found.pc == 0);
}

TEST_CASE("a waiting core runs nothing, and wakes at once for an input") {
  const Timing timing = GENERATE(from_range(both_timings));
  const std::string text = "set r3,WE|EE; mtmsr r3; here: show li,1";
  CHECK(run(text, timing).log.empty());

  const Outcome woken = run(text, timing, {.raise_external_at = 1'000'000});
  CHECK(woken.interrupt.value().pc == 0);
  CHECK(woken.interrupt.value().saved_msr == (msr::we | msr::ee));
  CHECK(woken.instructions < 500);
  CHECK(woken.cycles >= 1'000'000);
  CHECK(woken.cycles < 1'000'000 + 4 * slack);
}

}  // namespace
}  // namespace lazuli::test
