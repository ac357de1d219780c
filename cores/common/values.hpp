// The operations that instruction semantics may use, on plain integers. ir.hpp has the same names
// on symbolic values, so that one definition serves the interpreter and the translator.
// A truth value is a u32 holding 0 or 1. Shift counts must be less than the width.
#pragma once

#include <bit>
#include <concepts>
#include <type_traits>

#include "cores/support/types.hpp"

namespace lazuli {

template <std::unsigned_integral T>
constexpr auto as_signed(T a) {
  return static_cast<std::make_signed_t<T>>(a);
}

constexpr u32 rotate_left(u32 a, u32 count) { return std::rotl(a, static_cast<int>(count & 31)); }
constexpr u32 leading_zeros(u32 a) { return static_cast<u32>(std::countl_zero(a)); }

template <std::unsigned_integral T>
constexpr T shift_right_signed(T a, std::type_identity_t<T> count) {
  return static_cast<T>(as_signed(a) >> count);
}

constexpr u32 equal(u32 a, u32 b) { return a == b ? 1 : 0; }
constexpr u32 differ(u32 a, u32 b) { return a != b ? 1 : 0; }
constexpr u32 less_unsigned(u32 a, u32 b) { return a < b ? 1 : 0; }
constexpr u32 less_signed(u32 a, u32 b) { return as_signed(a) < as_signed(b) ? 1 : 0; }
constexpr u32 any_of_bits(u32 a, u32 mask) { return (a & mask) != 0 ? 1 : 0; }
constexpr u32 none_of_bits(u32 a, u32 mask) { return (a & mask) == 0 ? 1 : 0; }
constexpr u32 select(u32 condition, u32 yes, u32 no) { return condition != 0 ? yes : no; }

/// What a three-way comparison yields in each case.
struct Ordering {
  u8 less, greater, same;
};

constexpr u32 order(u32 a, u32 b, bool is_signed, Ordering result) {
  if (a == b) return result.same;
  return (is_signed ? less_signed(a, b) : less_unsigned(a, b)) != 0 ? result.less : result.greater;
}

constexpr u64 widen(u32 a) { return a; }
constexpr u64 widen_signed(u32 a) { return static_cast<u64>(i64{as_signed(a)}); }
constexpr u32 narrow(u64 a) { return static_cast<u32>(a); }

/// The low `bits` (8 or 16) of `a`, sign-extended.
constexpr u32 extend(u32 a, unsigned bits) {
  return shift_right_signed(a << (32 - bits), 32 - bits);
}

/// The caller rules out a zero divisor and overflow.
constexpr u32 divide(u32 a, u32 b, bool is_signed) {
  return is_signed ? static_cast<u32>(as_signed(a) / as_signed(b)) : a / b;
}

/// The image of a double.
struct Real {
  u64 bits = 0;
};

/// Two doubles, as a SIMD register holds them.
struct RealPair {
  Real first, second;
};

constexpr u64 bits_of(Real a) { return a.bits; }
constexpr RealPair pair_of(Real first, Real second) { return {first, second}; }
constexpr Real lane(RealPair a, unsigned index) { return index == 0 ? a.first : a.second; }

/// Lane `from_a` of `a`, then lane `from_b` of `b`.
constexpr RealPair shuffle(RealPair a, unsigned from_a, RealPair b, unsigned from_b) {
  return {lane(a, from_a), lane(b, from_b)};
}

/// Each lane becomes `(lane & keep) ^ flip`.
constexpr Real mask_bits(Real a, u64 keep, u64 flip) { return {(a.bits & keep) ^ flip}; }
constexpr RealPair mask_bits(RealPair a, u64 keep, u64 flip) {
  return {mask_bits(a.first, keep, flip), mask_bits(a.second, keep, flip)};
}

inline constexpr u64 real_sign = u64{1} << 63;

/// In each lane, `yes` if `a` is a zero or greater, and `no` if it is less or a NaN.
constexpr Real select_not_negative(Real a, Real yes, Real no) {
  constexpr u64 infinity = u64{0x7FF} << 52;
  return a.bits <= infinity || a.bits == real_sign ? yes : no;
}
constexpr RealPair select_not_negative(RealPair a, RealPair yes, RealPair no) {
  return {select_not_negative(a.first, yes.first, no.first),
          select_not_negative(a.second, yes.second, no.second)};
}

}  // namespace lazuli
