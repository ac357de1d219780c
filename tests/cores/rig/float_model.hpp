// Floating-point instructions as text, each with what it should do to the registers.
#pragma once

#include <array>
#include <functional>
#include <string>

#include "tests/cores/rig/float_reference.hpp"
#include "tests/cores/rig/fp2_table.hpp"

namespace lazuli::test {

struct FloatState {
  static constexpr u32 registers = 6;

  /// Primary, then secondary.
  std::array<std::array<u64, 2>, registers> f{};
  u32 fpscr = 0;
  u32 cr = 0;

  bool operator==(const FloatState&) const = default;
};

struct FloatStep {
  std::string text;
  std::function<void(FloatState&)> apply;
};

/// Arithmetic, a move or a comparison.
FloatStep scalar_step(Random& random);

/// Reads or writes the FPSCR.
FloatStep status_step(Random& random);

/// Whether `fp2_step` knows the result: the row is no load, store or estimate.
bool is_modelled(const Fp2Instruction& row);
FloatStep fp2_step(Random& random, const Fp2Instruction& row);

}  // namespace lazuli::test
