#include <fmt/core.h>

#include <catch2/catch.hpp>

#include "tests/cores/rig/book_e.hpp"
#include "tests/cores/rig/rig.hpp"

namespace lazuli::test {
namespace {

constexpr u32 page = 0x4000'0000;

/// Maps `page`, whose address is left in r4, to DATA as entry 9, for PID 5.
std::string mapped(std::string_view attributes, std::string_view code) {
  return fmt::format(R"(
    PAGE = {}; setspr MMUCR,5; mtspr PID,r2; map 9,PAGE|VALID|KB4,DATA,{}; isync
    set r4,PAGE; li r3,7
    {})",
                     page, attributes, code);
}

/// Defines `use`, which loads, stores or runs at r4, and calls it until everything remembers it.
std::string warm(Vector kind, std::string_view access) {
  return fmt::format(R"(
    poke DATA,0x4E800020; set r5,DATA; publish r5
    b 1f; use: {}; blr
    1: li r6,40; 2: bl use; addic. r6,r6,-1; bne 2b; li r3,7
    )",
                     kind == Vector::instruction_tlb ? "mtctr r4; bctr" : access);
}

TEST_CASE("whatever outdates a translation makes the next use miss") {
  const std::string change = GENERATE(
      "setspr MMUCR,6; map 9,PAGE|VALID|KB4,DATA,ALL",
      "setspr MMUCR,6; li r5,9; set r6,PAGE|VALID|KB4; tlbwe r6,r5,0", "map 9,PAGE|KB4,DATA,ALL",
      "map 9,PAGE|VALID|TS|KB4,DATA,ALL", "map 9,PAGE+4096|VALID|KB4,DATA,ALL", "setspr PID,6");
  const auto [kind, access] =
      GENERATE(table<Vector, std::string>({{Vector::data_tlb, "lwz r3,64(r4)"},
                                           {Vector::data_tlb, "stw r3,64(r4)"},
                                           {Vector::instruction_tlb, ""}}));
  const std::string synchronise = GENERATE("isync", "enter 0");
  CAPTURE(change, access, synchronise);
  const Interrupt found = interrupt_of(
      mapped("ALL", fmt::format("{}{}; {}; bl use", warm(kind, access), change, synchronise)));
  CHECK(found.vector == kind);
  CHECK((kind == Vector::data_tlb ? found.dear - 64 : found.pc) == page);
  CHECK(found.r3 == 7);
}

TEST_CASE("a page that loses a permission or changes frame does so at once") {
  const auto after = [](Vector kind, std::string_view access, std::string_view code) {
    return mapped("SX|SW|SR", warm(kind, access) + std::string(code) + "; isync; bl use; log r3");
  };
  CHECK(interrupt_of(after(Vector::data_tlb, "stw r3,64(r4)", "map 9,PAGE|VALID|KB4,DATA,SR"))
            .vector == Vector::data_storage);
  CHECK(interrupt_of(after(Vector::data_tlb, "lwz r3,64(r4)", "enter PR")).vector ==
        Vector::data_storage);
  CHECK(interrupt_of(after(Vector::instruction_tlb, "", "enter PR")).vector ==
        Vector::instruction_storage);
  CHECK(log_of(after(Vector::data_tlb, "lwz r3,64(r4)",
                     "poke DATA+4096+64,9; map 9,PAGE|VALID|KB4,DATA+4096,ALL")) == Words{9});
  // li r3,9; blr. The instruction cache has virtual tags, so it has to be emptied too.
  CHECK(log_of(after(Vector::instruction_tlb, "", R"(
    poke DATA+4096,0x38600009; poke DATA+4100,0x4E800020; set r5,DATA+4096; publish r5
    map 9,PAGE|VALID|KB4,DATA+4096,ALL; iccci 0,0)")) == Words{9});
}

// User's Manual: the description of stwcx., and section 6.7.1.
TEST_CASE("a TLB miss comes before an instruction's other faults, and needs no reservation") {
  const std::string code =
      GENERATE("stwcx. r3,0,r4", "addi r4,r4,1; lwarx r3,0,r4", "dcbf 0,r4", "icbi 0,r4");
  CAPTURE(code);
  CHECK(interrupt_of("setspr MMUCR,0xC0000; enter PR; lis r4,0x4000; " + code).vector ==
        Vector::data_tlb);
}

TEST_CASE("stwcx. without a reservation needs no permission") {
  CHECK(log_of(mapped("SR", "stwcx. r3,0,r4; show mfcr")) == Words{0});
}

TEST_CASE("each page size maps its own extent and no more") {
  const u32 code = GENERATE(0, 1, 2, 3, 4, 5, 7, 9);
  const u32 size = 1024U << 2 * code;
  const u32 real = code < 7 ? data_address + size : 0;
  const u32 last = std::min(size, 16U << 20) - 4;
  const std::string text = fmt::format(R"(
    poke {0}+{1},7; map 9,{2}|VALID|{3}<<4,{0},ALL; isync; set r4,{2}+{1}; lwz r3,0(r4)
    set r4,{2}; set r5,{4}; )",
                                       real, last, page + size, code, size);
  CAPTURE(size);
  for (const auto& [access, address] :
       {std::pair{"lbzx r3,r4,r5", page + 2 * size}, {"lbz r3,-1(r4)", page + size - 1}}) {
    const Interrupt found = interrupt_of(text + access);
    CHECK(found.vector == Vector::data_tlb);
    CHECK(found.dear == address);
    CHECK(found.r3 == 7);
  }
}

TEST_CASE("code runs across 1 KiB pages that lie apart") {
  // addi r3,r3,1 ends the first page; addi r3,r3,16 and blr start the second.
  CHECK(log_of(R"(
    poke UNCACHED+DATA+1020,0x38630001; poke UNCACHED+DATA+3072,0x38630010
    poke UNCACHED+DATA+3076,0x4E800020
    map 9,0x40000000|VALID|KB1,DATA,ALL; map 10,0x40000400|VALID|KB1,DATA+3072,ALL; isync
    li r3,0; set r4,0x400003FC; mtctr r4; 1: bctrl; cmpwi r3,17*40; blt 1b; log r3)") ==
        Words{17 * 40});
}

TEST_CASE("where entries overlap the lowest wins, whatever was used before") {
  // The architecture leaves this undefined, but it must not depend on the engine.
  CHECK(log_of(mapped("ALL", R"(
    poke DATA+2048,1; poke DATA+4096,2; map 8,PAGE|VALID|KB1,DATA+4096,ALL; isync
    .rept 2; show lwz,2048(r4); show lwz,0(r4); .endr)")) == Words{1, 2, 1, 2});
}

TEST_CASE("permissions are checked by mode and kind of access") {
  const auto [access, permission, syndrome] = GENERATE(table<std::string, u32, u32>({
      {"lwz r3,0(r4)", 1, 0},
      {"lmw r30,0(r4)", 1, 0},
      {"lwarx r3,0,r4", 1, 0},
      {"lfd f1,0(r4)", 1, esr::fp},
      {"dcbf 0,r4", 1, 0},
      {"dcbst 0,r4", 1, 0},
      {"icbi 0,r4", 1, 0},
      {"stb r3,0(r4)", 2, esr::st},
      {"stswi r3,r4,3", 2, esr::st},
      {"stfpdx f1,0,r4", 2, esr::fp | esr::st},
      {"dcbz 0,r4", 2, esr::st},
  }));
  const bool user = GENERATE(false, true);
  const u32 bit = user ? permission << 3 : permission;
  const std::string code = fmt::format("enter {}; here: {}", user ? "FP|PR" : "FP", access);
  CAPTURE(access, user);
  CHECK(log_of(mapped(std::to_string(bit), code + "; show li,1")) == Words{1});
  const u32 mode = user ? msr::fp | msr::pr : msr::fp;
  Interrupt expected{Vector::data_storage, 0, mode, 0, syndrome, page, 0, 7};
  for (const std::string_view change : {"", "setspr PID,6; "}) {
    const Interrupt found =
        interrupt_of(mapped(std::to_string(63 ^ bit), std::string(change) + code));
    expected.dbsr = found.dbsr;
    CHECK(found == expected);
    expected.vector = Vector::data_tlb;
  }
}

TEST_CASE("touches and empty strings never fault") {
  CHECK(log_of(mapped("0", R"(
    .rept 2
      dcbt 0,r4; dcbtst 0,r4; icbt 0,r4; dcba 0,r4; li r5,0; mtxer r5; lswx r6,0,r4; stswx r6,0,r4
      addis r4,r4,1
    .endr
    log r3)")) == Words{7});
}

TEST_CASE("an access that runs into a missing page faults and keeps its registers") {
  const std::string access = GENERATE("lwz r3,4094(r4)", "lhzu r3,4095(r4)", "stw r3,4093(r4)");
  const Interrupt found =
      interrupt_of(mapped("ALL", "lwz r5,4092(r4); stw r5,4092(r4); here: " + access));
  CHECK(found.vector == Vector::data_tlb);
  CHECK(found.pc == 0);
  CHECK(found.dear == page + 4096);
  CHECK(found.r3 == 7);
}

TEST_CASE("a handler can supply a page, and the access starts again") {
  CHECK(log_of(mapped("ALL", R"(
    handler 13; map 10,PAGE+4096|VALID|KB4,DATA+0x8000,ALL; rfi; end_handler
    set r30,0x11223344; set r31,0x55667788; stmw r30,4090(r4)
    peek DATA+4092; peek DATA+0x8000; show lwz,4094(r4))")) ==
        Words{0x3344'5566, 0x7788'0000, 0x5566'7788});
}

TEST_CASE("the two address spaces are apart, and TID 0 matches every PID") {
  CHECK(log_of(mapped("ALL", R"(
    poke DATA,1; poke DATA+4096,2
    setspr MMUCR,0; map 10,PAGE|VALID|TS|KB4,DATA+4096,ALL
    .rept 2; setmsr DS; lwz r5,0(r4); setmsr 0; lwz r6,0(r4); log r5,r6; .endr
    setspr PID,200; setmsr DS; lwz r5,0(r4); setmsr 0; log r5)")) == Words{2, 1, 2, 1, 2});
  const Interrupt found = interrupt_of("enter IS; here: nop");
  CHECK(found.vector == Vector::instruction_tlb);
  CHECK(found.pc == 0);
  CHECK(found.saved_msr == msr::is);
  CHECK(interrupt_of("map 9,VALID|TS|MB16,0,ALL; enter IS; here: trap").pc == 0);
}

TEST_CASE("tlbsx searches with MMUCR, and tlbre gives back what tlbwe wrote") {
  CHECK(log_of(R"(
    .macro search mmucr, address
      setspr MMUCR,\mmucr; set r4,\address; li r3,0; mtcr r3; tlbsx. r3,0,r4; show mfcr; log r3
    .endm
    setspr MMUCR,200; map 63,0x40010000|VALID|TS|0x30,0x1234000A,0xF000|THROUGH|GUARD|LITTLE|UR|SX
    search 0x10000|200,0x4001FFFF
    setspr MMUCR,0; show tlbre,r3,0; show tlbre,r3,1; show tlbre,r3,2; show mfspr,MMUCR
    .macro miss mmucr, address
      setspr MMUCR,\mmucr; set r4,\address; tlbsx. r3,0,r4; show mfcr
    .endm
    miss 200,0x40010000; miss 0x10000|201,0x40010000; miss 0x10000|200,0x40020000)") ==
        Words{0x2000'0000, 63, 0x4001'0330, 0x1234'000A, 0xF98C, 200, 0, 0, 0});
}

TEST_CASE("a real address has 36 bits") {
  for (const Timing timing : both_timings) {
    CHECK(run("map 9,0x40000000|VALID|KB4,DATA|1,ALL; isync; peek 0x40000000; b .", timing)
              .checkstopped);
  }
}

TEST_CASE("little-endian pages reverse each scalar") {
  CHECK(log_of(mapped("ALL|LITTLE", R"(
    poke DATA,0x11223384; poke DATA+4,0x55667788
    .rept 2
      show lwz,0(r4); show lha,2(r4); show lbz,1(r4); show lwbrx,0,r4; lfd f1,0(r4); logf f1
    .endr
    set r5,0x01020304; stw r5,1(r4); sth r5,6(r4); peek DATA; peek DATA+4)")) ==
        Words{0x8433'2211, 0xFFFF'8433, 0x22, 0x1122'3384, 0x8877'6655, 0x8433'2211, 0x8433'2211,
              0xFFFF'8433, 0x22, 0x1122'3384, 0x8877'6655, 0x8433'2211, 0x1104'0302, 0x0166'0403});
  // li r3,9; blr
  CHECK(log_of(mapped("ALL|LITTLE", R"(
    poke PAGE,0x38600009; poke PAGE+4,0x4E800020; publish r4; mtctr r4; bctrl; log r3)")) ==
        Words{9});
}

TEST_CASE("an access across pages of both byte orders faults") {
  const Interrupt found = interrupt_of(
      mapped("ALL|LITTLE", "map 10,PAGE+4096|VALID|KB4,DATA,ALL; isync; lwz r3,4094(r4)"));
  CHECK(found.vector == Vector::data_storage);
  CHECK(found.esr == esr::bo);
}

TEST_CASE("MMUCR can keep users from unlocking cache lines") {
  CHECK(interrupt_of("setspr MMUCR,0x80000; enter PR; icbi 0,r2; dcbf 0,r2").esr == esr::dlk_dcbf);
  CHECK(interrupt_of("setspr MMUCR,0x40000; enter PR; dcbf 0,r2; icbi 0,r2").esr == esr::dlk_icbi);
}

}  // namespace
}  // namespace lazuli::test
