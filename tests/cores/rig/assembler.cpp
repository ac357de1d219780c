#include "tests/cores/rig/assembler.hpp"

#include <fmt/core.h>

#include <stdexcept>

#include "tests/cores/rig/fp2_table.hpp"
#include "tests/support/run.hpp"

namespace lazuli::test {
namespace {

Bytes to_bytes(const std::string& text) { return {text.begin(), text.end()}; }

std::string must_run(const Folder& folder, const std::vector<std::string>& command) {
  const Result result = folder.run(command);
  if (result.status != 0) {
    throw std::runtime_error(
        fmt::format("{} ended with {}: {}", command[0], result.status, result.err));
  }
  return result.out;
}

/// Leaves the file `linked` in the folder.
void build(const Folder& folder, std::string_view text, u32 address, bool for_qemu) {
  static const std::string header = ".include \"macros.s\"\n" + fp2_macros();
  folder.write("header.s", header);
  folder.write("test.s", fmt::format("{}\n", text));
  must_run(folder, {"powerpc-linux-gnu-as", "-m440", "-many", "-I", LAZULI_RIG_DIR, "--defsym",
                    for_qemu ? "QEMU=1" : "QEMU=0", "header.s", "test.s"});
  must_run(folder, {"powerpc-linux-gnu-ld", "-N", fmt::format("-Ttext={:#x}", address), "-e",
                    for_qemu ? "body" : "0", "--oformat", for_qemu ? "elf32-powerpc" : "binary",
                    "a.out", "-o", "linked"});
}

std::string wrap(std::string_view body) {
  return fmt::format(".include \"runtime.s\"\n{}\nend_of_body", body);
}

}  // namespace

Words to_words(std::span<const u8> bytes) {
  Words words(bytes.size() / 4);
  for (std::size_t i = 0; i < words.size() * 4; ++i) words[i / 4] = words[i / 4] << 8 | bytes[i];
  return words;
}

Bytes assemble(std::string_view text, u32 address) {
  const Folder folder;
  build(folder, text, address, false);
  return to_bytes(folder.read("linked"));
}

Bytes assemble_program(std::string_view body) { return assemble(wrap(body), program_address); }

Words run_in_qemu(std::string_view body) {
  const Folder folder;
  build(folder, wrap(body), program_address, true);
  return to_words(to_bytes(must_run(folder, {"qemu-ppc", "-cpu", "440epx", "./linked"})));
}

}  // namespace lazuli::test
