// Programs that fill the translator's tables, or work at the edges of what it takes for granted.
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

}  // namespace
}  // namespace lazuli::test
