// Integer instructions whose right answers QEMU cannot give, or that are easy to get wrong.
#include <fmt/core.h>

#include <catch2/catch.hpp>

#include "tests/cores/rig/random.hpp"
#include "tests/cores/rig/rig.hpp"

namespace lazuli::test {
namespace {

constexpr u32 so = ibm_bit(0), ov = ibm_bit(1), ca = ibm_bit(2);
constexpr u32 edges[] = {0,           1,           2,           0x7FFF,      0x8000'8000,
                         0x7FFF'FFFF, 0x8000'0000, 0x8000'0001, 0xFFFF'0001, 0xFFFF'FFFF};

/// Appends the result, XER and CR that an `o.` form leaves.
void expect(Words& log, u32 result, bool overflow, u32 xer) {
  xer = overflow ? xer | so | ov : xer & ~ov;
  const u32 sign = static_cast<i32>(result) < 0 ? 8 : 4;
  log.insert(log.end(), {result, xer, ((result == 0 ? 2 : sign) | xer >> 31) << 28});
}

std::string attempt(std::string_view instruction, u32 a, u32 b, u32 target, u32 xer) {
  return fmt::format(
      "set r4,{}; set r5,{}; set r3,{}; setspr 1,{}; mtcr r0\n"
      "{}; log r3; show mfxer; show mfcr\n",
      a, b, target, xer, instruction);
}

TEST_CASE("nego. of the most negative number overflows") {
  CHECK(log_of(attempt("nego. r3,r4", 0x8000'0000, 0, 0, 0)) ==
        Words{0x8000'0000, so | ov, 0b1001U << 28});
}

TEST_CASE("every addition sets OV, SO, CA and CR0 as wider arithmetic says") {
  // Each is (A or its complement) + (B, 0 or -1) + (0, 1 or CA).
  const auto [name, complement, second, third, carries] =
      GENERATE(table<std::string, bool, char, char, bool>({{"add", false, 'B', '0', false},
                                                           {"addc", false, 'B', '0', true},
                                                           {"adde", false, 'B', 'C', true},
                                                           {"addme", false, '-', 'C', true},
                                                           {"addze", false, '0', 'C', true},
                                                           {"subf", true, 'B', '1', false},
                                                           {"subfc", true, 'B', '1', true},
                                                           {"subfe", true, 'B', 'C', true},
                                                           {"subfme", true, '-', 'C', true},
                                                           {"subfze", true, '0', 'C', true},
                                                           {"neg", true, '0', '1', false}}));
  std::string text = "li r0,0\n";
  Words expected;
  for (const u32 a : edges) {
    for (const u32 b : edges) {
      if (second != 'B' && b != (second == '0' ? 0 : ~0U)) continue;
      for (const u32 xer : {0U, ca, so | ov, so | ca}) {
        text += attempt(name + (second == 'B' ? "o. r3,r4,r5" : "o. r3,r4"), a, b, 0, xer);
        const u32 x = complement ? ~a : a;
        const u32 in = third == '1' || (third == 'C' && (xer & ca) != 0) ? 1 : 0;
        const u64 sum = u64{x} + b + in;
        const bool overflow =
            i64{static_cast<i32>(x)} + static_cast<i32>(b) + in != static_cast<i32>(sum);
        expect(expected, sum, overflow, carries ? (xer & ~ca) | (sum >> 32) << 29 : xer);
      }
    }
  }
  CAPTURE(name);
  CHECK(log_of(text) == expected);
}

TEST_CASE("multiply-accumulates overflow and saturate as wider arithmetic says") {
  const std::string halves = GENERATE("chw", "hhw", "lhw");
  const auto [prefix, suffix] = GENERATE(table<std::string, std::string>(
      {{"", ""}, {"", "s"}, {"", "u"}, {"", "su"}, {"n", ""}, {"n", "s"}}));
  const bool is_signed = !suffix.ends_with('u');
  const auto half = [&](u32 word, bool high) {
    const u16 bits = high ? word >> 16 : word;
    return is_signed ? i64{static_cast<i16>(bits)} : i64{bits};
  };
  const std::string name = fmt::format("{}mac{}{}", prefix, halves, suffix);
  Random random(1);
  std::string text = "li r0,0\n";
  Words expected;
  for (int i = 0; i < 300; ++i) {
    const auto [a, b, t] =
        std::array{random.among(edges), random.among(edges), random.among(edges)};
    text += attempt(name + "o. r3,r4,r5", a, b, t, ov);
    const i64 product = half(a, halves == "hhw") * half(b, halves != "lhw");
    const i64 sum =
        (is_signed ? i64{static_cast<i32>(t)} : t) + (prefix.empty() ? product : -product);
    const i64 limited =
        is_signed ? std::clamp<i64>(sum, INT32_MIN, INT32_MAX) : std::min<i64>(sum, UINT32_MAX);
    const u32 result = suffix.starts_with('s') ? limited : sum;
    expect(expected, result, limited != sum, 0);
    text += attempt(name + " r3,r4,r5", a, b, t, 0);
    expected.insert(expected.end(), {result, 0, 0});
  }
  CAPTURE(name);
  CHECK(log_of(text) == expected);
}

TEST_CASE("a store conditional needs a reservation, and uses it up") {
  CHECK(log_of(R"(
    set r4,DATA; li r3,5; mtcr r0
    .macro try; addi r3,r3,1; stwcx. r3,0,r4; show mfcr; show lwz,0(r4); .endm
    try
    lwarx r5,0,r4; try
    try
    setspr 1,0x80000000; lwarx r5,0,r4; try)") ==
        Words{0, 0, 0x2000'0000, 7, 0, 7, 0x3000'0000, 9});
}

TEST_CASE("lwsync, which the C++ library uses, is accepted") {
  CHECK(log_of("enter PR; .long 0x7C2004AC; show li,1") == Words{1});
}

}  // namespace
}  // namespace lazuli::test
