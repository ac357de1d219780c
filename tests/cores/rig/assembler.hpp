// Test programs are text for Debian's assembler, so no encoding comes from the core under test.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cores/support/types.hpp"

namespace lazuli::test {

using Words = std::vector<u32>;
using Bytes = std::vector<u8>;

inline constexpr u32 program_address = 0x10'0000;

/// Big-endian words.
Words to_words(std::span<const u8> bytes);

/// `text` alone, placed at `address`. It may use the macros of macros.s, and FP2.
Bytes assemble(std::string_view text, u32 address);

/// `body` inside runtime.s, for `program_address`.
Bytes assemble_program(std::string_view body);

/// What `body`, which must stay in user mode, passes to `finish` under qemu-ppc.
Words run_in_qemu(std::string_view body);

}  // namespace lazuli::test
