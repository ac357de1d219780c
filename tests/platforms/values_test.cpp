#include <catch2/catch.hpp>
// RapidCheck's adapter needs Catch2 first.
#include <rapidcheck/catch.h>

#include "cores/support/error.hpp"
#include "cores/support/nearest.hpp"
#include "platforms/description/quantity.hpp"
#include "platforms/description/shape.hpp"
#include "platforms/image/symbols.hpp"

namespace lazuli {

TEST_CASE("quantities are read exactly") {
  CHECK(parse_quantity("512 MiB", Quantity::bytes) == 536'870'912);
  CHECK(parse_quantity(" 1.5GiB ", Quantity::bytes) == 1'610'612'736);
  CHECK(parse_quantity("0x100", Quantity::bytes) == 256);
  CHECK(parse_quantity("5.6 GB/s", Quantity::bytes_per_second) == 5'600'000'000);
  CHECK(parse_quantity("0.7 GHz", Quantity::hertz) == 700'000'000);
  CHECK(parse_quantity("2.5e9", Quantity::cycles) == 2'500'000'000);
  CHECK(parse_quantity("1_000 cycles", Quantity::cycles) == 1000);
  CHECK(parse_quantity("18446744073709551615", Quantity::count) == never);
}

TEST_CASE("sizes are binary and rates decimal, as on a data sheet") {
  for (const char* size : {"64 KB", "64kB", "64K", "64k", "64 kib", "65536 bytes"}) {
    CAPTURE(size);
    CHECK(parse_quantity(size, Quantity::bytes) == 65'536);
  }
  CHECK(parse_quantity("512 MB", Quantity::bytes) == 536'870'912);
  CHECK(parse_quantity("1.4ghz", Quantity::hertz) == 1'400'000'000);
  CHECK(parse_quantity("2 KB/s", Quantity::bytes_per_second) == 2000);
  CHECK(parse_quantity("2 GiB/s", Quantity::bytes_per_second) == 2'147'483'648);
  CHECK_THROWS_AS(parse_quantity("1.4 Gb/s", Quantity::bytes_per_second), UserError);
}

TEST_CASE("doubtful quantities are refused") {
  const std::string text =
      GENERATE("", "MiB", "-1", "32 kilo", "32 MHz", "1,5 GiB", "1.2.3", "0.3 B", ".", "0x", "1e",
               "1e200", "1 B B", "18446744073709551616", "17179869184 GiB");
  CAPTURE(text);
  CHECK_THROWS_AS(parse_quantity(text, Quantity::bytes), UserError);
}

TEST_CASE("a printed quantity reads back") {
  CHECK(format_quantity(32768, Quantity::bytes) == "32 KiB");
  CHECK(format_quantity(700'000'000, Quantity::hertz) == "700 MHz");
  rc::prop("for every value and kind", [](u64 bits) {
    const auto quantity = static_cast<Quantity>(*rc::gen::inRange(0, 5));
    const u64 value = bits * *rc::gen::element<u64>(1, 1000, 1 << 10, 1'000'000, 1 << 30);
    RC_ASSERT(parse_quantity(format_quantity(value, quantity), quantity) == value);
  });
}

TEST_CASE("shapes number their nodes with X fastest") {
  constexpr Shape::Limits limits{.axes = 3, .extent = 256, .nodes = 1000};
  const Shape shape("4x3x2", limits);
  CHECK(shape.nodes() == 24);
  CHECK(shape.coordinates(1) == std::vector<u32>{1, 0, 0});
  CHECK(shape.coordinates(22) == std::vector<u32>{2, 2, 1});
  CHECK(Shape("[4, 3,2]", limits).coordinates(22) == shape.coordinates(22));
  CHECK(Shape("8", limits).extent(2) == 1);
  for (const char* bad :
       {"", "0", "4x", "x4", "4x-1", "4,4", "257", "1x1x1x1", "10x10x11", "4294967297"}) {
    CAPTURE(bad);
    CHECK_THROWS_AS(Shape(bad, limits), UserError);
  }
}

TEST_CASE("the edit distance is Levenshtein's") {
  CHECK(edit_distance("kitten", "sitting") == 3);
  CHECK(edit_distance("", "abc") == 3);
  rc::prop("it is a metric", [](const std::string& a, const std::string& b, const std::string& c) {
    RC_ASSERT((edit_distance(a, b) == 0) == (a == b));
    RC_ASSERT(edit_distance(a, b) == edit_distance(b, a));
    RC_ASSERT(edit_distance(a, c) <= edit_distance(a, b) + edit_distance(b, c));
  });
}

TEST_CASE("messages spell C++ names as their source does") {
  SymbolTable table;
  table.add({{0x100, 8, "_ZN1n1A1fEPi"}, {0x200, 8, "_Zebra"}, {0x300, 8, "f"}});
  CHECK(table.describe(0x104) == "PC 0x00000104 (n::A::f(int*)+0x4)");
  CHECK(table.readable_name_of(0x200) == "_Zebra");
  CHECK(table.readable_name_of(0x300) == "f");
}

TEST_CASE("symbols name the addresses that they cover") {
  SymbolTable table;
  table.add({{0x200, 8, "second\n"}, {0x100, 0x10, "__alias"}, {0x100, 0x10, "first"}});
  CHECK(table.name_of(0xFC).empty());
  CHECK(table.name_of(0x100) == "first");
  CHECK(table.describe(0x10C) == "PC 0x0000010c (first+0xc)");
  CHECK(table.name_of(0x110).empty());
  CHECK(table.name_of(0x200) == "second?");
  CHECK(table.addresses_of("__alias") == std::vector<u64>{0x100});
  CHECK_THROWS_WITH(table.addresses_of("frist"), Catch::Contains("nearest is first"));
}

}  // namespace lazuli
