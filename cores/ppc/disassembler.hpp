#pragma once

#include <string>

#include "cores/support/types.hpp"

namespace lazuli::ppc {

/// One PPC440 or FP2 instruction at `pc`, as assembler text. An unknown word gives `.long 0x...`.
std::string disassemble(u32 word, u64 pc);

}  // namespace lazuli::ppc
