#pragma once

#include <array>

#include "cores/common/values.hpp"

namespace lazuli::ppc {

/// The bits of one CR field.
namespace cr {
inline constexpr u8 lt = 8, gt = 4, eq = 2, so = 1;
}

/// Translated code does not work out FPRF, FR and FI. It leaves what is needed to do so later.
struct PendingStatus {
  /// An operation and precision, from `pending_code`. Zero if there is none.
  u8 operation;
  /// The result of a comparison since then, or zero.
  u8 compared;
  /// A conversion to integer since then, coded like `operation`.
  u8 converted;
  u8 unused;
  Real a, b, c, converted_from;
};

/// The host has one inexact flag, but only scalar instructions may set FPSCR[XX]. While XX is
/// clear, one kind of arithmetic at a time is barred from translated code.
namespace barred {
inline constexpr u8 scalar = 1, paired = 2;
}

/// The user-level registers, split as translated code likes them.
struct Registers {
  std::array<u32, 32> gpr;
  std::array<u8, 8> cr;
  u32 pc, lr, ctr;
  u8 so, ov, ca, string_count;
  u8 reserved;
  u8 barred;
  u32 fpscr;
  PendingStatus pending;
  alignas(16) std::array<RealPair, 32> fpr;
};

}  // namespace lazuli::ppc
