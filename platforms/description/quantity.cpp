#include "platforms/description/quantity.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <vector>

#include "cores/support/error.hpp"

namespace lazuli {
namespace {

struct Unit {
  Quantity quantity;
  std::string_view name;
  u64 scale;
};

// As on a data sheet, a KB of memory is 1024 bytes and a kB/s is 1000 a second. A value is printed
// in the last of its units that divides it.
constexpr std::array units{
    Unit{Quantity::bytes, "bytes", 1},
    Unit{Quantity::bytes, "B", 1},
    Unit{Quantity::bytes, "K", u64{1} << 10},
    Unit{Quantity::bytes, "KB", u64{1} << 10},
    Unit{Quantity::bytes, "KiB", u64{1} << 10},
    Unit{Quantity::bytes, "M", u64{1} << 20},
    Unit{Quantity::bytes, "MB", u64{1} << 20},
    Unit{Quantity::bytes, "MiB", u64{1} << 20},
    Unit{Quantity::bytes, "G", u64{1} << 30},
    Unit{Quantity::bytes, "GB", u64{1} << 30},
    Unit{Quantity::bytes, "GiB", u64{1} << 30},
    Unit{Quantity::cycles, "cycle", 1},
    Unit{Quantity::cycles, "cycles", 1},
    Unit{Quantity::hertz, "Hz", 1},
    Unit{Quantity::hertz, "kHz", 1'000},
    Unit{Quantity::hertz, "MHz", 1'000'000},
    Unit{Quantity::hertz, "GHz", 1'000'000'000},
    Unit{Quantity::bytes_per_second, "B/s", 1},
    Unit{Quantity::bytes_per_second, "KiB/s", u64{1} << 10},
    Unit{Quantity::bytes_per_second, "MiB/s", u64{1} << 20},
    Unit{Quantity::bytes_per_second, "GiB/s", u64{1} << 30},
    Unit{Quantity::bytes_per_second, "kB/s", 1'000},
    Unit{Quantity::bytes_per_second, "MB/s", 1'000'000},
    Unit{Quantity::bytes_per_second, "GB/s", 1'000'000'000},
};

std::string_view trim(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

[[noreturn]] void refuse(std::string_view text, Quantity quantity) {
  std::vector<std::string_view> names;
  for (const Unit& unit : units) {
    if (unit.quantity == quantity) names.push_back(unit.name);
  }
  if (names.empty()) throw UserError("{:?} is not valid; write a whole number, 0 or more", text);
  throw UserError("{:?} is not valid; write a number, 0 or more, and one of the units {}", text,
                  fmt::join(names, ", "));
}

bool same_but_for_case(std::string_view left, std::string_view right) {
  const auto lower = [](unsigned char letter) { return std::tolower(letter); };
  return std::ranges::equal(left, right, {}, lower, lower);
}

/// 0 if `quantity` has no such unit.
u64 scale_of(std::string_view name, Quantity quantity) {
  if (name.empty()) return 1;
  if (name.ends_with("b/s")) return 0;  // Links are quoted in bits as often as in bytes.
  const auto* found = std::ranges::find_if(units, [&](const Unit& unit) {
    return unit.quantity == quantity && same_but_for_case(unit.name, name);
  });
  return found == units.end() ? 0 : found->scale;
}

}  // namespace

u64 parse_quantity(std::string_view text, Quantity quantity) {
  text = trim(text);
  const bool hex = text.starts_with("0x");
  std::string_view rest = text.substr(hex ? 2 : 0);
  std::string digits(
      rest.substr(0, rest.find_first_not_of(hex ? "0123456789abcdefABCDEF_" : "0123456789._")));
  rest.remove_prefix(digits.size());
  u8 exponent = 0;
  if (rest.starts_with('e')) {
    const auto [stop, error] = std::from_chars(rest.begin() + 1, rest.end(), exponent);
    if (error == std::errc{}) rest = {stop, rest.end()};
  }
  const u64 scale = scale_of(trim(rest), quantity);

  // The digits are read as one integer and scaled afterwards, so nothing is rounded.
  std::erase(digits, '_');
  i64 power = exponent;
  if (const auto point = digits.find('.'); point != std::string::npos) {
    digits.erase(point, 1);
    power -= static_cast<i64>(digits.size() - point);
  }
  u64 mantissa = 0;
  const char* end = digits.data() + digits.size();
  const auto [stop, error] = std::from_chars(digits.data(), end, mantissa, hex ? 16 : 10);
  if (scale == 0 || stop != end || error == std::errc::invalid_argument) refuse(text, quantity);

  __uint128_t value = __uint128_t{mantissa} * scale;
  for (; power > 0 && value >> 64 == 0; --power) value *= 10;
  for (; power < 0; ++power, value /= 10) {
    if (value % 10 != 0) throw UserError("{:?} does not come to a whole number; round it", text);
  }
  if (error != std::errc{} || value >> 64 != 0) {
    throw UserError("{:?} is too large; use a number below 2^64", text);
  }
  return static_cast<u64>(value);
}

std::string format_quantity(u64 value, Quantity quantity) {
  if (quantity == Quantity::cycles && value == 1) return "1 cycle";
  const Unit* best = nullptr;
  for (const Unit& unit : units) {
    const bool fits = unit.scale == 1 || (value != 0 && value % unit.scale == 0);
    if (unit.quantity == quantity && fits) best = &unit;
  }
  if (best == nullptr) return fmt::to_string(value);
  return fmt::format("{} {}", value / best->scale, best->name);
}

}  // namespace lazuli
