#include <fmt/core.h>

#include <catch2/catch.hpp>

#include "tests/cores/rig/random_program.hpp"
#include "tests/cores/rig/rig.hpp"

namespace lazuli::test {
namespace {

/// Empty if every engine and timing mode ends with QEMU's registers and memory.
std::string disagreement(const std::string& text) {
  const std::string body = ".if QEMU; .fill 7,4,0x60000000; .else; enter PR|FP; .endif\n" + text;
  const Words expected = run_in_qemu(body);
  const Bytes program = assemble_program(body);
  for (const Timing timing : both_timings) {
    for (const Execution& execution : engines(timing)) {
      const Outcome outcome = run_once(program, {.execution = execution}).front();
      if (outcome.log == expected) continue;
      if (outcome.log.size() != expected.size()) {
        return fmt::format("{}: the program did not finish ({})", describe(execution),
                           Catch::Detail::stringify(outcome.interrupt.value_or(Interrupt{})));
      }
      const auto [found, wanted] = std::ranges::mismatch(outcome.log, expected);
      return fmt::format("{}: {} is {:#x}, not {:#x}", describe(execution),
                         RandomProgram::output_name(wanted - expected.begin()), *found, *wanted);
    }
  }
  return "";
}

TEST_CASE("random programs agree with qemu-ppc") {
  for (const u32 seed : seeds(120)) {
    const std::string fault = RandomProgram(seed, Dialect::portable).fault(disagreement);
    INFO("seed " << seed << ": " << fault);
    REQUIRE(fault.empty());
  }
}

}  // namespace
}  // namespace lazuli::test
