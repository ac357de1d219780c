#include <fmt/core.h>

#include <catch2/catch.hpp>

#include "tests/cores/rig/book_e.hpp"
#include "tests/cores/rig/rig.hpp"

namespace lazuli::test {
namespace {

/// Runs `instruction` at `here` with r3 = 7, r4 = DATA and a stale ESR.
Interrupt fault_of(std::string_view mode, std::string_view instruction,
                   std::string_view before = "") {
  return interrupt_of(
      fmt::format("{}\nsetspr ESR,0x0FCB0000; li r3,7; set r4,DATA; enter {}\nhere: {}", before,
                  mode, instruction));
}

void check_fault(const Interrupt& found, Vector vector, u32 syndrome) {
  CHECK(found.vector == vector);
  CHECK(found.pc == 0);
  CHECK(found.esr == syndrome);
  CHECK(found.r3 == 7);
}

TEST_CASE("each class of interrupt saves the MSR and clears its own share of it") {
  constexpr u32 all =
      msr::ce | msr::ee | msr::pr | msr::fp | msr::me | msr::fe0 | msr::de | msr::fe1;
  const auto [cause, vector, kept] = GENERATE(table<std::string, Vector, u32>(
      {{"sc", Vector::system_call, msr::ce | msr::me | msr::de},
       {"trap", Vector::program, msr::ce | msr::me | msr::de},
       {"lwz r3,-4(0)", Vector::data_tlb, msr::ce | msr::me | msr::de},
       {"li r3,1; stw r3,INPUTS(0); b .", Vector::external, msr::ce | msr::me | msr::de},
       {"li r3,2; stw r3,INPUTS(0); b .", Vector::critical, msr::me},
       {"lwz r3,HOLE(0); b .", Vector::machine_check, 0}}));
  const Interrupt found = fault_of(std::to_string(all), cause);
  CHECK(found.vector == vector);
  CHECK(found.saved_msr == all);
  CHECK(found.msr == kept);
}

TEST_CASE("a system call returns to the next instruction and leaves ESR alone") {
  const Interrupt found = fault_of("PR", "sc");
  CHECK(found.pc == 4);
  CHECK(found.esr == 0x0FCB'0000);
}

TEST_CASE("a vector is made of the top of IVPR and the middle of an IVOR") {
  CHECK(log_of(R"(
    setspr IVPR,0x11FFFF; setspr IVOR0+8,0xFFFF123F; sc
    .org 0x11230; show li,1)") == Words{1});
}

TEST_CASE("each return takes its own pair of registers") {
  const auto [name, pair] = GENERATE(
      table<std::string, std::string>({{"rfi", "SRR"}, {"rfci", "CSRR"}, {"rfmci", "MCSRR"}}));
  const Interrupt found = interrupt_of(
      fmt::format("setspr {0}0,here+3; setspr {0}1,PR|ME|EE; {1}; exit; here: trap", pair, name));
  CHECK(found.pc == 0);
  CHECK(found.saved_msr == (msr::pr | msr::me | msr::ee));
}

TEST_CASE("unknown instructions and registers are illegal") {
  const std::string instruction =
      GENERATE(".long 0", ".long 0x04000000", "ld r3,0(r4)", "mulld r3,r3,r3", "mfsr r3,0",
               "tlbie r4", "fsqrt f1,f1", "fcfid f1,f1", "mfspr r3,0x2F", "mtspr 0x2F,r3");
  CAPTURE(instruction);
  check_fault(fault_of("FP", instruction), Vector::program, esr::pil);
}

TEST_CASE("supervisor instructions are privileged") {
  const std::string instruction = GENERATE(
      "mfmsr r3", "mtmsr r3", "rfi", "rfci", "rfmci", "wrtee r3", "wrteei 1", "mfdcr r3,1",
      "mtdcr 1,r3", "tlbre r3,r3,0", "tlbwe r3,r3,0", "tlbsx r3,0,r4", "tlbsync", "dcbi 0,r4",
      "dccci 0,r4", "iccci 0,r4", "dcread r3,0,r4", "icread 0,r4", "mfspr r3,SRR0", "mfspr r3,PVR",
      "mfspr r3,DEC", "mtspr PID,r3", "mtspr TBLW,r3", "mtspr SPRG0+4,r3");
  CAPTURE(instruction);
  check_fault(fault_of("PR", instruction), Vector::program, esr::ppr);
}

TEST_CASE("traps test each of their five conditions") {
  std::string text =
      "handler 6; li r6,1; mfspr r2,SRR0; addi r2,r2,4; mtspr SRR0,r2; rfi; end_handler\n";
  Words expected;
  for (u32 to = 0; to < 32; ++to) {
    for (const auto& [a, b] : {std::pair{1, 1}, {1, 2}, {2, 1}, {-1, 1}, {1, -1}}) {
      text += fmt::format(
          "li r3,{1}; li r4,{2}; li r6,0; tw {0},r3,r4; log r6; li r6,0; "
          "twi {0},r3,{2}; log r6\n",
          to, a, b);
      const u32 holds = a == b ? 4 : (a < b ? 16 : 8) | (u32(a) < u32(b) ? 2 : 1);
      expected.insert(expected.end(), 2, (to & holds) != 0 ? 1 : 0);
    }
  }
  CHECK(log_of(text) == expected);
  check_fault(fault_of("0", "trap"), Vector::program, esr::ptr);
}

TEST_CASE("floating point is unavailable until the MSR allows it") {
  const std::string instruction =
      GENERATE("fadd f1,f1,f1", "fmr f1,f2", "mffs f1", "mtfsb0 3", "mcrfs 0,0", "fcmpu 0,f1,f2",
               "lfd f1,0(r4)", "stfsu f1,4(r3)", "lfd f1,-4(0)", "lfpdx f1,0,r4", "fpadd f1,f1,f1",
               "fxcxma f1,f1,f1,f1");
  CAPTURE(instruction);
  const Interrupt found = fault_of("0", instruction);
  CHECK(found.vector == Vector::fp_unavailable);
  CHECK(found.pc == 0);
  CHECK(found.r3 == 7);
}

TEST_CASE("code that ran with the FPU on faults once it is off") {
  const Interrupt found = interrupt_of(R"(
    li r3,40; 1: bl here; addic. r3,r3,-1; bne 1b
    setmsr 0; bl here; exit
    here: fadd f1,f1,f1; blr)");
  CHECK(found.vector == Vector::fp_unavailable);
  CHECK(found.pc == 0);
}

TEST_CASE("without FP2 its instructions are illegal") {
  const std::string instruction = GENERATE("fpadd f1,f1,f1", "lfpdx f1,0,r0", "fxcxma f1,f1,f1,f1");
  CHECK(interrupt_of(instruction, {.settings = {.fp2 = false}}).esr == esr::pil);
}

TEST_CASE("an enabled floating-point exception interrupts precisely") {
  const std::string mode = GENERATE("FP|FE0", "FP|FE1", "FP|FE0|FE1");
  const auto [enable, instruction] = GENERATE(table<int, std::string>({{24, "fdiv f5,f0,f0"},
                                                                       {25, "fmul f5,f2,f2"},
                                                                       {26, "fdivs f5,f1,f2"},
                                                                       {27, "fdiv f5,f1,f0"},
                                                                       {28, "fadd f5,f1,f2"},
                                                                       {24, "mtfsb1 21"}}));
  CAPTURE(mode, instruction);
  const std::string before =
      fmt::format("setf f0,0; setf f1,0x3FF<<52; setf f2,0x6000000000000000; mtfsb1 {}", enable);
  Interrupt found = fault_of(mode, instruction + "; li r3,8", before);
  found.esr &= ~0x1FU;  // these describe a pending CR update
  check_fault(found, Vector::program, esr::fp);
}

TEST_CASE("a floating-point exception waits until the MSR enables it") {
  const Interrupt found = interrupt_of(R"(
    mtfsb1 24; mtfsb1 21; li r3,FP|FE0|FE1; mtmsr r3; here: nop)");
  CHECK(found.vector == Vector::program);
  CHECK(found.pc == 0);
  CHECK(found.esr == (esr::fp | esr::pie));
}

TEST_CASE("some misaligned accesses raise the alignment interrupt") {
  const auto [instruction, syndrome, offset] =
      GENERATE(table<std::string, u32, u32>({{"lfd f1,12(r4)", esr::fp, 12},
                                             {"stfd f1,9(r4)", esr::fp | esr::st, 9},
                                             {"lfs f1,14(r4)", esr::fp, 14},
                                             {"lfpdx f1,r3,r4", esr::fp, 7},
                                             {"stfpdux f1,r3,r4", esr::fp | esr::st, 7}}));
  CAPTURE(instruction);
  const Interrupt found = fault_of("FP", instruction, "lfd f1,0(0); set r4,DATA; stw r4,0(r4)");
  check_fault(found, Vector::alignment, syndrome);
  CHECK(found.dear == data_address + offset);
}

TEST_CASE("CCR0 can force alignment of integer accesses") {
  constexpr std::string_view force = "set r4,DATA; stw r4,0(r4); setspr CCR0,0x100; isync";
  check_fault(fault_of("0", "lwz r3,2(r4)", force), Vector::alignment, 0);
  check_fault(fault_of("0", "sth r3,1(r4)", force), Vector::alignment, esr::st);
}

TEST_CASE("dcbz needs a write-back cacheable page") {
  const std::string attribute = GENERATE("INHIBIT", "THROUGH");
  const std::string before = "map 9,0x40000000|VALID|KB4,DATA,ALL|" + attribute + "; lis r5,0x4000";
  check_fault(fault_of("0", "dcbz 0,r5", before), Vector::alignment, esr::st);
}

TEST_CASE("an access that nothing answers is a machine check, or a checkstop without ME") {
  const std::string access =
      GENERATE("lwz r3,HOLE(0)", "stw r3,HOLE(0)", "lis r4,0x4000; lwz r3,0(r4)",
               "lis r4,0x4000; mtctr r4; bctr");
  const std::string text = "map 9,0x40000000|VALID|KB4,0x70000000,ALL; isync\n" + access + "; b .";
  CAPTURE(access);
  // A machine check is imprecise, so the timing modes may stop at different instructions.
  for (const Timing timing : both_timings) {
    CHECK(run("setmsr ME\n" + text, timing).interrupt.value().vector == Vector::machine_check);
    CHECK(run(text, timing).checkstopped);
  }
}

TEST_CASE("an input is taken as soon as it is enabled, and only while it is raised") {
  const auto [level, enable, vector] =
      GENERATE(table<int, std::string, Vector>({{1, "wrteei 1", Vector::external},
                                                {1, "set r4,EE; wrtee r4", Vector::external},
                                                {1, "set r4,EE; mtmsr r4", Vector::external},
                                                {1, "enter EE", Vector::external},
                                                {2, "set r4,CE; mtmsr r4", Vector::critical},
                                                {3, "set r4,CE|EE; mtmsr r4", Vector::critical}}));
  const Interrupt found = interrupt_of(fmt::format(R"(
    li r5,{0}; li r3,0; stw r5,INPUTS(0); stw r3,INPUTS(0); {1}; setmsr 0
    stw r5,INPUTS(0); li r3,7; {1}; here: li r3,8)",
                                                   level, enable));
  CAPTURE(enable);
  CHECK(found.vector == vector);
  CHECK(found.pc == 0);
  CHECK(found.r3 == 7);
}

TEST_CASE("pending interrupts are taken in order of priority") {
  // Critical input, watchdog, external input, fixed interval, decrementer.
  CHECK(log_of(R"(
    .macro timer n, bit, return; handler \n; show li,\n; setspr TSR,\bit; \return; end_handler; .endm
    timer 12,WIS,rfci; timer 11,FIS,rfi; timer 10,DIS,rfi
    handler 0; show li,0; li r2,1; stw r2,INPUTS(0); rfci; end_handler
    handler 4; show li,4; li r2,0; stw r2,INPUTS(0); rfi; end_handler
    setspr TCR,WIE|FIE|DIE|3<<24; setspr DEC,5
    .irp time, 1<<24, 3<<24
      setspr TBLW,\time-20; 1: mfspr r3,TBL; andi. r3,r3,0x8000; bne 1b
      setspr TBLW,\time+(1<<20)-20; 1: mfspr r3,TBL; andi. r3,r3,0x8000; bne 1b
    .endr
    li r3,3; stw r3,INPUTS(0); setmsr CE|EE)") == Words{0, 12, 4, 11, 10});
}

TEST_CASE("a translation fault outranks alignment, and privilege outranks both") {
  CHECK(fault_of("FP", "lfd f1,-20(0)").vector == Vector::data_tlb);
  CHECK(fault_of("PR", "dcbi 0,r5", "li r5,-4").vector == Vector::program);
}

TEST_CASE("a fault in the middle of a hot loop finds every register up to date") {
  CHECK(log_of(R"(
    handler 13; setmsr FP; log r3,r5; show mfcr; show mfxer; show mfctr; logf f1; exit; end_handler
    setf f2,0x3FF<<52; fsub f1,f2,f2; li r3,0; mtcr r3; mtxer r3; li r2,1000; mtctr r2
    set r5,0x1000000-4*101
    1: addi r3,r3,1; fadd f1,f1,f2; subfic r6,r3,101; cmpwi cr3,r3,101; lwzu r7,4(r5)
    addic r6,r3,0; cmpwi cr3,r3,0; bdnz 1b)") ==
        Words{101, 0xFF'FFFC, 0x0002'0000, 0x2000'0000, 900, 0x4059'4000, 0});
}

TEST_CASE("special registers keep what is written, and identify the core") {
  std::string text;
  Words expected;
  for (const u32 spr : {0x1B, 0x36, 0x3B, 0x3D, 0x100, 0x110, 0x111, 0x112, 0x113, 0x13C, 0x13E}) {
    const u32 value = spr == 0x1B || spr == 0x3B ? msr::ee : 0x8765'4000 + spr;
    text += fmt::format("setspr {0},{1}; show mfspr,{0}\n", spr, value);
    expected.push_back(value);
  }
  CHECK(log_of(text) == expected);
  CHECK(log_of(R"(
    .irp n,4,5,6,7; setspr SPRG0+\n,\n; .endr
    show mfspr,PVR; enter PR
    .irp n,4,5,6,7; show mfspr,0x100+\n; .endr)",
               {.settings = {.pvr = 0x1234}}) == Words{0x1234, 4, 5, 6, 7});
}

TEST_CASE("DCRs are reached by number") {
  CHECK(log_of(R"(
    .irp n,1,0x20,0x3FF; set r3,0x11223000+\n; mtdcr \n,r3; .endr
    .irp n,0x3FF,0x20,1,2; show mfdcr,\n; .endr)") ==
        Words{0x1122'33FF, 0x1122'3020, 0x1122'3001, 0});
}

TEST_CASE("an access that is told to retry happens once") {
  CHECK(log_of(R"(
    li r3,0; li r4,0; li r2,50; mtctr r2
    1: addi r4,r4,1; li r5,BUSY-8; lwzu r6,8(r5); add r3,r3,r6; bdnz 1b
    log r3,r4)") == Words{50 * 51 / 2, 50});
}

}  // namespace
}  // namespace lazuli::test
