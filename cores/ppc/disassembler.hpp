#pragma once

#include <string>

#include "cores/support/types.hpp"

namespace lazuli::ppc {

class InstructionSet;

/// The instruction at `pc`, as assembler text. An unknown word gives `.long 0x...`.
std::string disassemble(const InstructionSet& set, u32 word, u64 pc);

/// The same for the PPC440 with FP2.
std::string disassemble(u32 word, u64 pc);

}  // namespace lazuli::ppc
