// The L1 caches as software sees them. Only cycle timing has them; functional mode is coherent.
#include <fmt/core.h>

#include <catch2/catch.hpp>

#include "tests/cores/rig/book_e.hpp"
#include "tests/cores/rig/rig.hpp"

namespace lazuli::test {
namespace {

// r4 is DATA, and r5 the same memory without the cache. `fill` loads lines of DATA's set.
constexpr std::string_view start = R"(
  .macro fill count, from=DATA+0x10000, op=lwz
    set r6,\from; li r2,\count; mtctr r2
    1: \op r7,0(r6); addi r6,r6,512; bdnz 1b
  .endm
  .macro both; show lwz,0(r4); show lwz,0(r5); .endm
  set r4,DATA; set r5,DATA+UNCACHED; li r3,7; li r8,9
)";

Outcome timed(std::string_view code, const Setup& setup = {}) {
  return run(fmt::format("{}{}", start, code), Timing::cycle, setup);
}

TEST_CASE("a store stays in the cache until an operation moves or drops it") {
  const auto [operation, expected] = GENERATE(table<std::string, Words>({
      {"nop", {7, 0, 7}},
      {"dcbst 0,r4", {7, 7, 7}},
      {"dcbf 0,r4; stw r8,0(r5)", {9, 9, 9}},
      {"dcbi 0,r4", {0, 0, 0}},
      {"dccci 0,0", {0, 0, 0}},
      {"dcbst 0,r4; dcbz 0,r4", {0, 7, 0}},
      {"dcbst 0,r4; stw r3,0(r4); dcbst 0,r4; stw r8,0(r4); dcbf 0,r4", {9, 9, 9}},
      {"fill 63", {7, 0, 7}},
      {"fill 64", {7, 7, 7}},
  }));
  CAPTURE(operation);
  CHECK(timed("stw r3,0(r4); " + operation + "; both; stw r8,0(r5); show lwz,0(r4)").log ==
        expected);
  CHECK(run(fmt::format("{}stw r3,0(r4); both", start), Timing::functional).log == Words{7, 7});
}

TEST_CASE("replacement is round-robin, so a hit does not save a line") {
  const u64 ways = GENERATE(4, 64);
  const Setup setup{.settings = {.l1d = {{.size = 512 * ways, .ways = ways}}}};
  CHECK(timed(fmt::format(R"(
    lwz r7,0(r4); stw r3,0(r5); fill {}; both; fill 1,DATA+0x40000; both)",
                          ways - 1),
              setup)
            .log == Words{0, 7, 7, 7});
}

TEST_CASE("lines below the floor stay, and transient lines keep to their own ways") {
  CHECK(timed(R"(
    setspr DNV0,0; lwz r7,0(r4); stw r3,0(r5); msync
    setspr DVLIM,1<<22|63<<11|1; setspr DNV0,0x01010101; fill 200; both)")
            .log == Words{0, 7});
  CHECK(timed(R"(
    setspr MMUCR,0x400000; map 9,0x40000000|VALID|0x50,0x400000,U1|ALL; isync
    setspr DVLIM,60<<22|63<<11; setspr DTV0,0x3C3C3C3C; setspr DNV0,0
    lwz r7,0(r4); stw r3,0(r5); fill 200,0x40000000; both)")
            .log == Words{0, 7});
}

TEST_CASE("the victim index counts fills and wraps to the floor") {
  CHECK(timed(R"(
    setspr DVLIM,63<<11|8; setspr DNV0,0x08090A0B
    fill 3; fill 56,DATA+0x40020; msync; show mfspr,DNV0)")
            .log == Words{0x0B09'0A0B});
}

TEST_CASE("a write-back moves the smallest aligned piece that covers the dirty data") {
  const auto [stores, offset, size] = GENERATE(table<std::string, u32, u32>({
      {"stb r3,9(r4)", 8, 8},
      {"stw r3,16(r4); stw r3,28(r4)", 16, 16},
      {"stw r3,8(r4); stw r3,16(r4)", 0, 32},
      {"stw r3,6(r4)", 0, 16},
      {"stfpdx f1,0,r4", 0, 16},
      {"dcbz 0,r4", 0, 32},
  }));
  CAPTURE(stores);
  CHECK(timed(stores + "; dcbf 0,r4; lwz r7,0(r4); dcbf 0,r4").writes ==
        std::vector<Write>{{data_address + offset, size}});
}

TEST_CASE("clean parts of a line do not overwrite newer memory") {
  CHECK(timed("stw r3,0(r4); stw r8,24(r5); dcbf 0,r4; show lwz,24(r4)").log == Words{9});
}

TEST_CASE("write-through and store-without-allocate reach memory at once") {
  const auto [setup, expected] = GENERATE(table<std::string, Words>({
      {"map 9,0x40000000|VALID|KB4,DATA,THROUGH|ALL; isync; lis r4,0x4000; lwz r7,0(r4)", {7, 7}},
      {"setspr MMUCR,0x1000000; isync", {7, 9}},
      {"setspr MMUCR,0x200000; map 9,0x40000000|VALID|KB4,DATA,U2|ALL; isync; lis r4,0x4000",
       {7, 9}},
  }));
  CAPTURE(setup);
  CHECK(timed(setup + "; stw r3,0(r4); show lwz,0(r5); stw r8,0(r5); show lwz,0(r4)").log ==
        expected);
}

TEST_CASE("dcbt brings a line in, and dcbz clears exactly one") {
  CHECK(timed("dcbt 0,r4; msync; stw r3,0(r5); both").log == Words{0, 7});
  CHECK(log_of(fmt::format(R"({}
    .irp at,28,32,60,64; stw r3,\at(r4); .endr
    li r6,45; dcbz r4,r6
    .irp at,28,32,60,64; show lwz,\at(r4); .endr)",
                           start)) == Words{7, 0, 0, 7});
}

TEST_CASE("dcread gives the word in a way of a set") {
  // The way is in address bits 17 to 22.
  CHECK(timed("setspr DNV0,5<<24; stw r3,8(r4); msync; li r6,(5<<9)+8; show dcread,0,r6").log ==
        Words{7});
}

TEST_CASE("the data cache has real tags, so aliases share a line") {
  CHECK(timed(R"(
    map 9,0x40000000|VALID|KB4,DATA,ALL; isync; lis r6,0x4000
    .rept 2; stw r3,0(r4); show lwz,0(r6); stw r8,0(r6); show lwz,0(r4); .endr
    dcbi 0,r4; show lwz,0(r6))")
            .log == Words{7, 9, 7, 9, 0});
}

TEST_CASE("changed code runs once it is published") {
  const std::string publish = GENERATE("publish r4", "dcbf 0,r4; msync; iccci 0,0; isync");
  const std::string store =
      GENERATE("sth r6,2(r4)", "lwz r7,0(r4); rlwimi r7,r6,0,16,31; stw r7,0(r4)",
               "lwz r31,0(r4); rlwimi r31,r6,0,16,31; stmw r31,0(r4)");
  // Once in the loop that is running, and once in a hot function that it calls.
  for (const std::string_view use : {"target: addi r3,r3,0",
                                     "li r2,30; mtctr r2; 2: bl target; bdnz 2b; b 3f; "
                                     "target: addi r3,r3,0; blr; 3:"}) {
    CAPTURE(publish, store, use);
    CHECK(log_of(fmt::format(R"(
      set r4,target; li r3,0; li r6,100
      1: {}; {}; {}; addic. r6,r6,-1; bne 1b; log r3)",
                             store, publish, use)) ==
          Words{use.starts_with("target") ? 5050U : 30 * 5050U});
  }
}

TEST_CASE("data beside hot code can be written freely") {
  CHECK(log_of(R"(
    set r4,cell; li r2,500; mtctr r2
    1: lwz r3,0(r4); addi r3,r3,1; stw r3,0(r4); b 2f; cell: .long 0; 2: bdnz 1b; log r3)") ==
        Words{500});
}

TEST_CASE("the cores of a node see each other's stores only through memory") {
  // Core 0 writes, then flushes. Core 1 reads at each stage, and at last invalidates.
  const std::string text = fmt::format(R"({}
    .macro signal n; msync; li r2,\n; stw r2,256(r5); .endm
    .macro await n; 1: lwz r2,256(r5); cmpwi r2,\n; bne 1b; .endm
    mfspr r2,PIR; cmpwi r2,0; bne reader
    await 1; stw r3,0(r4); signal 2; await 3; dcbf 0,r4; signal 4; exit
    reader: both; signal 1; await 2; both; signal 3; await 4; both; dcbi 0,r4; both)",
                                       start);
  const Setup setup{.slice_seed = 1, .cores_per_node = 2};
  CHECK(run_cores(text, Timing::cycle, setup)[1].log == Words{0, 0, 0, 0, 0, 7, 7, 7});
  CHECK(run_cores(text, Timing::functional, setup)[1].log == Words{0, 0, 7, 7, 7, 7, 7, 7});
}

TEST_CASE("one core can change the code that the other is running") {
  const std::string text = fmt::format(R"({}
    mfspr r2,PIR; cmpwi r2,0; set r6,target; bne runner
    li r2,20000; mtctr r2; bdnz .; sth r8,2(r6); dcbst 0,r6; msync; stw r8,0(r5); exit
    runner: bl target; lwz r2,0(r5); cmpwi r2,0; beq runner
    icbi 0,r6; isync; bl target; log r3; exit
    target: li r3,1; blr)",
                                       start);
  for (const Timing timing : both_timings) {
    CHECK(run_cores(text, timing, {.slice_seed = 1, .cores_per_node = 2})[1].log == Words{9});
  }
}

TEST_CASE("nodes that share frames and translations keep their own code and data") {
  // Each node but the first adds its PIR to a constant, in code and in data, that all have used.
  const std::string text = R"(
    .macro use; li r3,0; li r2,100; mtctr r2; 1: bl target; bdnz 1b; log r3; .endm
    set r4,target; set r5,cell; use
    mfspr r6,PIR; cmpwi r6,0; beq 2f
    addi r6,r6,1; sth r6,2(r4); publish r4; stw r6,0(r5); dcbf 0,r5
    2: use; use; exit
    target: addi r3,r3,1; lwz r7,0(r5); add r3,r3,r7; blr
    .balign 4096; cell: .long 1)";
  const u32 slices = GENERATE(0, 1, 2);
  for (const Timing timing : both_timings) {
    const auto nodes = run_cores(text, timing, {.slice_seed = slices, .nodes = 4});
    for (u32 pir = 0; pir < 4; ++pir) {
      CHECK(nodes[pir].log == Words{200, 200 * (pir + 1), 200 * (pir + 1)});
    }
  }
}

}  // namespace
}  // namespace lazuli::test
