#include <elf.h>

#include <cstddef>

#include "tests/support/expect.hpp"
// RapidCheck's adapter needs Catch2 first.
#include <rapidcheck/catch.h>

namespace lazuli::test {
namespace {

Result run_image(const std::string& image, const char* option = "--") {
  const Folder folder;
  folder.write("image", image);
  return folder.lazuli({"run", "bgl-node", "--max-cycles", "1000", option, "image"});
}

Result run_built(const std::string& flags, const std::string& source = "int main(void) {}") {
  const Folder folder;
  folder.write("a.c", source);
  output_of(folder.shell("powerpc-linux-gnu-gcc a.c -o a " + flags));
  return folder.lazuli({"run", "bgl-node", "a"});
}

/// `image` with a word of one of its program headers replaced.
std::string patched(std::string image, std::size_t header, std::size_t field, std::uint32_t value) {
  const std::size_t at = sizeof(Elf32_Ehdr) + header * sizeof(Elf32_Phdr) + field;
  for (std::size_t byte = 0; byte < 4; ++byte) {
    image.at(at + byte) = static_cast<char>(value >> (24 - 8 * byte));
  }
  return image;
}

}  // namespace

TEST_CASE("what is not an ELF file is refused") {
  expect_refusal(run_lazuli({"run", "bgl-node", "absent"}), {"program absent", "No such file"});
  expect_refusal(run_lazuli({"run", "bgl-node", "."}), {"directory"});
  expect_refusal(run_lazuli({"run", "bgl-node", "/dev/zero"}), {"not an ELF"});
  expect_refusal(run_image(""), {"empty"});
  expect_refusal(run_image("int main() {}\n"), {"not an ELF", "bgl-cc"});
  expect_refusal(run_lazuli({"run", "bgl-node"}), {"nothing to run"});
}

TEST_CASE("a truncated ELF file is refused wherever it was cut") {
  const std::string image = read_file(guest("job"));
  for (const std::size_t size : {std::size_t{2}, std::size_t{51}, std::size_t{60},
                                 std::size_t{4096}, image.size() / 2, image.size() - 1}) {
    CAPTURE(size);
    expect_refusal(run_image(image.substr(0, size)), {"program image is truncated"});
  }
  expect_refusal(run_image(image.substr(0, 999), "--kernel"), {"kernel image is truncated"});
  expect_refusal(run_image(patched(image, 1, offsetof(Elf32_Phdr, p_offset), 0xFFFFFFF0)),
                 {"truncated"});
}

TEST_CASE("a foreign ELF file is refused") {
  expect_refusal(run_lazuli({"run", "bgl-node", LAZULI_BIN_DIR "/lazuli"}),
                 {"another machine", "64-bit", "powerpc-linux-gnu-gcc"});
}

TEST_CASE("only static executables are run") {
  expect_refusal(run_built("-no-pie"), {"dynamically linked", "-static"});
  expect_refusal(run_built("-pie -fpie"), {"dynamically linked", "-static"});
  expect_refusal(run_built("-shared"), {"dynamic library"});
  expect_refusal(run_built("-c"), {"not an executable"});
}

TEST_CASE("an image has to fit the memory") {
  expect_refusal(run_built("-static", "char big[600 << 20]; int main(void) { return big[1]; }"),
                 {"too large", "node.memory"});
  expect_refusal(run_lazuli({"run", "bgl-node", "--set", "node.memory=1 MiB", guest("job")}),
                 {"node.memory", "32 MiB"});
  expect_refusal(run_lazuli({"run", "bgl-node", guest("bare_reset")}), {"below", "--kernel"});
  expect_refusal(
      run_lazuli({"run", "bgl-node", "--set", "node.memory=64 MiB", "--kernel", guest("job")}),
      {"does not fit"});
  const std::string word(100'000, 'x');
  expect_refusal(run_lazuli({"run", "bgl-node", guest("job"), word, word, word, word, word, word}),
                 {"arguments"});
}

TEST_CASE("images may not overlap") {
  const std::string image = read_file(guest("job"));
  expect_refusal(run_image(patched(image, 1, offsetof(Elf32_Phdr, p_vaddr), 0x10000100)),
                 {"overlapping segments"});
  expect_refusal(run_image(patched(image, 1, offsetof(Elf32_Phdr, p_memsz), 0xFFFFFFFF)),
                 {"impossible size"});
  expect_refusal(run_image(patched(read_file(guest("bare_reset")), 0, offsetof(Elf32_Phdr, p_paddr),
                                   0xFFFFC000),
                           "--kernel"),
                 {"overlap", "personality"});
  expect_refusal(run_lazuli({"run", "bgl-node", "--firmware", guest("bare_reset")}),
                 {"reset vector"});
}

TEST_CASE("no damage to an ELF file kills the emulator") {
  const std::string image = read_file(guest("bare_reset"));
  rc::prop("with bytes changed in its headers and tables", [&] {
    std::string damaged = image;
    for (int change = 0; change < 4; ++change) {
      const auto offset = *rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, 900));
      damaged[*rc::gen::arbitrary<bool>() ? offset % 120 : image.size() - 1 - offset] =
          *rc::gen::resize(100, rc::gen::arbitrary<char>());
    }
    const Result result = run_image(damaged, "--kernel");
    RC_ASSERT(result.status >= 0);
    RC_ASSERT(result.err.find("internal error") == std::string::npos);
  });
}

}  // namespace lazuli::test
