#include <fmt/core.h>

#include <catch2/catch.hpp>

#include "tests/cores/rig/book_e.hpp"
#include "tests/cores/rig/rig.hpp"

namespace lazuli::test {
namespace {

// An event has the same bit in DBCR0 and DBSR.
constexpr u32 idm = ibm_bit(1), icmp = ibm_bit(4), brt = ibm_bit(5), irpt = ibm_bit(6);
constexpr u32 trap = ibm_bit(7), iac1 = ibm_bit(8), iac2 = ibm_bit(9), iac4 = ibm_bit(11);
constexpr u32 dac1r = ibm_bit(12), dac1w = ibm_bit(13), dac2w = ibm_bit(15), ret = ibm_bit(16);
constexpr u32 ide = ibm_bit(0), mrr = ibm_bit(2) | ibm_bit(3);

/// `code` starts with r3 = 7, r4 = DATA and MSR[DE] set.
std::string with_events(u32 events, std::string_view setup, std::string_view code) {
  return fmt::format("li r3,7; set r4,DATA; {}\nsetspr DBCR0,{}; li r2,DE; mtmsr r2\n{}", setup,
                     idm | events, code);
}

TEST_CASE("each debug event stops at the right instruction and names itself") {
  const auto [event, setup, code] = GENERATE(table<u32, std::string, std::string>({
      {icmp, "li r3,6", "li r3,7; here: li r3,8"},
      {icmp, "", "b here; nop; here: li r3,8"},
      {brt, "", "cmpwi r3,7; bne 1f; here: beq 1f; li r3,8; 1:"},
      {trap, "", "twlti r3,0; here: trap"},
      {iac1, "setspr IAC1,here", "nop; here: li r3,8"},
      {iac4, "setspr IAC1+3,here", "nop; here: li r3,8"},
      {iac1, "setspr IAC1,here; setspr IAC1+1,here+8; setspr DBCR1,2<<22", "nop; here: li r3,8"},
      {iac1, "setspr IAC1,0; setspr IAC1+1,here; setspr DBCR1,3<<22", "nop; here: li r3,8"},
      {dac1r, "setspr DAC1,DATA+8", "lwz r5,4(r4); stw r3,8(r4); here: lwz r3,8(r4)"},
      {dac1w, "setspr DAC1,DATA+8", "lwz r5,8(r4); stw r3,0(r4); here: stwu r3,8(r4)"},
      {dac2w, "setspr DAC1+1,DATA+8", "stw r3,0(r4); here: stb r3,8(r4)"},
      {dac1r, "setspr DAC1,DATA+8; setspr DAC1+1,DATA+16; setspr DBCR2,2<<22",
       "lwz r5,4(r4); lwz r5,16(r4); here: lwz r3,12(r4)"},
      {dac1r, "setspr DAC1,DATA+64; setspr DAC1+1,-16; setspr DBCR2,1<<22",
       "lwz r5,80(r4); here: lwz r3,76(r4)"},
      {ret, "setspr SRR1,DE", "here: rfi"},
      {irpt, "setspr IVOR0+8,here", "sc; .balign 16; here: li r3,8"},
  }));
  CAPTURE(event, setup, code);
  const Interrupt found = interrupt_of(with_events(event, setup, code));
  CHECK(found.vector == Vector::debug);
  CHECK((found.dbsr & ~mrr & ~iac2) == event);
  CHECK(found.r3 == 7);
  CHECK(found.msr == 0);
  CHECK(found.pc == 0);
}

TEST_CASE("a data value compare stops at the store of that value") {
  const Interrupt found =
      interrupt_of(with_events(dac1w, "setspr DAC1,DATA; setspr DVC1,50; setspr DBCR2,0x40F00",
                               "1: addi r3,r3,1; stw r3,0(r4); cmpwi r3,99; blt 1b"));
  CHECK((found.dbsr & ~mrr) == dac1w);
  CHECK(found.r3 == 50);
}

TEST_CASE("a breakpoint takes effect in code that is already hot") {
  const Interrupt found = interrupt_of(R"(
    setmsr DE; li r3,0; setspr IAC1,here
    1: bl count; cmpwi r3,100; blt 1b
    setspr DBCR0,0x40800000; isync; bl count; exit
    count: addi r3,r3,1; here: addi r3,r3,1; blr)");
  CHECK(found.pc == 0);
  CHECK(found.r3 == 101);
}

TEST_CASE("a debugger can step through a loop") {
  CHECK(log_of(with_events(icmp, R"(
    li r6,0
    handler 15; addi r6,r6,1; setspr DBSR,-1; rfci; end_handler)",
                           "li r5,40; mtctr r5; 1: nop; bdnz 1b; log r6")) == Words{82});
}

TEST_CASE("an instruction address compare can be limited to user mode") {
  CHECK(interrupt_of(with_events(iac1, "setspr IAC1,here; setspr DBCR1,3<<30", R"(
    bl here; li r3,8; enter DE|PR; bl here; exit; here: blr)"))
            .r3 == 8);
}

TEST_CASE("an event while DE is clear is recorded, and interrupts once DE is set") {
  const Interrupt found = interrupt_of(fmt::format(
      "setspr IAC1,1f; setspr DBCR0,{}; isync; 1: li r3,DE; mtmsr r3; here: nop", idm | iac1));
  CHECK(found.vector == Vector::debug);
  CHECK(found.pc == 0);
  CHECK((found.dbsr & ~mrr) == (ide | iac1));
}

TEST_CASE("DBCR0 asks for each kind of reset") {
  const int kind = GENERATE(1, 2, 3);
  for (const Timing timing : both_timings) {
    const Outcome outcome = run(fmt::format("setspr DBCR0,{}<<28; b .", kind), timing);
    CHECK(outcome.reset == static_cast<ppc440::ResetRequest>(kind));
    CHECK(outcome.cycles < 10'000);
  }
}

}  // namespace
}  // namespace lazuli::test
