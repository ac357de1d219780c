// The 73 FP2 instructions, set down a second time so that the core's own table is checked.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "cores/support/types.hpp"

namespace lazuli::test {

struct Fp2Instruction {
  std::string_view name;
  u32 opcode;
  u32 extended;
  /// A letter for each operand, in assembly order: T, A, B, C, or F for a CR field.
  std::string_view operands;
  /// Each half of the result, as an operation and its inputs: "madd Ap Cs Bs". Empty for a half
  /// that is kept, and for a comparison, load or store.
  std::string_view primary;
  std::string_view secondary;
};

std::span<const Fp2Instruction> fp2_instructions();

/// An assembler macro for each.
std::string fp2_macros();

}  // namespace lazuli::test
