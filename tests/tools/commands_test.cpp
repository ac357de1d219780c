#include <fmt/core.h>

#include "tests/support/expect.hpp"

namespace lazuli::test {
namespace {

using Catch::Contains;
namespace fs = std::filesystem;

/// Has a copy of the program `work`.
struct Workshop : Folder {
  Workshop() { fs::copy_file(guest("work"), path() / "work"); }
};

}  // namespace

TEST_CASE("help and version go to standard output") {
  CHECK_THAT(output_of(run_lazuli({"--version"})), Catch::Matches("lazuli [0-9.]+\n"));
  CHECK_THAT(output_of(run_lazuli({"--help"})), Contains("disasm"));
  CHECK_THAT(output_of(run_lazuli({"run", "--help"})), Contains("--trace-from"));
}

TEST_CASE("a bad command line is named") {
  const auto [line, phrase] = GENERATE(table<std::string, std::string>({
      {"", "lazuli --help"},
      {"walk", "unknown command \"walk\""},
      {"run", "PLATFORM"},
      {"run bgl-node --timming cycle work", "the nearest is --timing"},
      {"run bgl-node --timing fast work", "cycle or functional"},
      {"run bgl-node --engine", "--engine"},
      {"run bgl-node --max-cycles -5 work", "--max-cycles"},
      {"run bgl-node --translate-after 4294967296 work", "too large"},
      {"run bgl-node --quantum 0 work", "--quantum"},
      {"run bgl-node --shape 0x1 work", "shape"},
      {"run bgl-node --env HOME work", "NAME=VALUE"},
      {"run bgl-node --stats '' work", "empty"},
      {"run bgl-node --trace-from main work", "requires --trace"},
      {"run bgl-node --trace t --trace-from mian work", "the nearest is main"},
      {"run bgl-node --trace t --trace-from 9 --trace-to 9 work", "--trace-to"},
      {"run bgl-node --trace t --trace-events retired work", "use retire"},
      {"run bgl-node --trace t --trace-nodes 1 work", "no node 1"},
      {"run bgl-node --trace t --trace-nodes 0, work", "--trace-nodes"},
      {"run bgl-node --trace t --shape 64x32x32 work", "--trace-nodes"},
      {"platforms --set a=1", "needs a platform"},
      {"trace work", "not a Lazuli trace"},
      {"trace t --to xml", "text or jsonl"},
      {"disasm --words 123456789", "hexadecimal"},
      {"disasm work work", "too many"},
      {"disasm work --symbol mian", "the nearest is main"},
  }));
  CAPTURE(line);
  const Workshop folder;
  expect_refusal(folder.shell("lazuli " + line), {phrase});
  CHECK_FALSE(fs::exists(folder.path() / "t"));
}

TEST_CASE("outputs are checked before the run and never replace an input") {
  const Workshop folder;
  folder.write("my.toml", "extends = 'bgl-node'");
  folder.write("old", "precious");
  fs::create_symlink("work", folder.path() / "link");
  for (const char* options : {"--stats link", "--trace my.toml", "--stats old --trace ./old",
                              "--stats new --trace new", "--stats old <old"}) {
    expect_refusal(folder.shell(fmt::format("lazuli run my.toml {} work", options)), {"overwrite"});
  }
  expect_refusal(folder.shell("lazuli run my.toml --stats old --trace no/t work"), {"no/t"});
  expect_refusal(folder.shell("lazuli run my.toml --stats . work"), {"directory"});
  CHECK(folder.read("work") == read_file(guest("work")));
  CHECK(folder.read("my.toml") == "extends = 'bgl-node'");
  CHECK(folder.read("old") == "precious");
  CHECK_FALSE(fs::exists(folder.path() / "new"));

  output_of(folder.shell("lazuli run bgl-node --trace t work && cp t copy"));
  expect_refusal(folder.shell("lazuli trace t -o t"), {"overwrite"});
  CHECK(folder.read("t") == folder.read("copy"));
}

TEST_CASE("a full disk ends the run with 125") {
  const Workshop folder;
  for (const char* line : {"run bgl-node --stats /dev/full work", "run bgl-node work >/dev/full",
                           "run bgl-node work print >/dev/full", "platforms >/dev/full",
                           "run bgl-node --trace /dev/full work", "disasm work >/dev/full"}) {
    CAPTURE(line);
    expect_message(folder.shell(fmt::format("lazuli {}", line)), 125, {"No space left"});
  }
  expect_message(folder.shell("ulimit -f 100; lazuli run bgl-node --stats s --trace t work spin"),
                 125, {"cannot write trace t"});
  CHECK_THAT(folder.read("s"), Contains("\"status\": 125"));
}

TEST_CASE("a closed pipe ends the command") {
  const Workshop folder;
  const Result run = folder.shell("lazuli run bgl-node --stats s work print | head -1");
  expect_message(run, 141, {"closed"});
  CHECK(run.out == "started\n");
  CHECK_THAT(folder.read("s"), Contains("\"status\": 141"));
  const Result listing = folder.shell("lazuli disasm work | head -1");
  CHECK(listing.status == 141);
  CHECK(listing.err.empty());
}

TEST_CASE("Ctrl-C leaves the statistics and the trace complete") {
  const std::string task = GENERATE("spin", "read");
  const Workshop folder;
  expect_message(folder.shell("mkfifo in out; exec 3<>in 4<>out;"
                              "lazuli run bgl-node --stats s --trace t --trace-to 1000 work " +
                              task + " <in >out & read -r <&4; kill -INT $!; wait $!"),
                 130, {"interrupted", "cycles"});
  CHECK_THAT(folder.read("s"), Contains("\"interrupted\""));
  CHECK_THAT(output_of(folder.lazuli({"trace", "t"})), Contains("fffffffc"));
}

#ifndef __SANITIZE_ADDRESS__  // It needs terabytes of address space.
TEST_CASE("a host without memory ends the run with 125") {
  const Workshop folder;
  const std::string start = "ulimit -v 500000; lazuli run bgl-node --timing functional ";
  expect_message(folder.shell(start + "--shape 64x32x32 work"), 125, {"out of memory"});
  for (const char* engine : {"jit", "interpreter"}) {
    expect_message(
        folder.shell(start + fmt::format("--set node.memory=2GiB --engine {} work grow", engine)),
        125, {"out of memory"});
  }
}
#endif

TEST_CASE("words, raw files and ELF files are disassembled") {
  // Encodings from the Book E manual.
  const std::string expected = "00000100:  7c642a14  add r3,r4,r5\n00000104:  4e800020  blr\n";
  const Folder folder;
  const auto squeezed = [&](const std::string& line) {
    return output_of(folder.shell("lazuli disasm " + line + " | sed -E 's/([a-z])\\s+r/\\1 r/'"));
  };
  CHECK(squeezed("--address 0x100 0x7c642a14 4e800020") == expected);
  folder.write("raw", std::string("\x7c\x64\x2a\x14\x4e\x80\x00\x20\xff", 9));
  CHECK(squeezed("--raw raw --address 256") == expected + "00000108:            .byte 0xff\n");

  const std::string listing = output_of(run_lazuli({"disasm", guest("countdown")}));
  CHECK_THAT(listing, Contains("\nffffffe0 <_start>:\nffffffe0:  38600003  li") &&
                          Contains("0xffffffe4 <again>\n"));
  CHECK_THAT(output_of(run_lazuli({"disasm", guest("work"), "--symbol", "first_part"})),
             Contains("<first_part>:") && Contains("<qsort>") && !Contains("<main>:"));
}

TEST_CASE("an installed tree works after it has been moved") {
  const Workshop folder;
  output_of(folder.run({CMAKE_COMMAND, "--install", LAZULI_BUILD_DIR, "--prefix", "installed"}));
  const std::string moved = output_of(folder.shell(
      "mv installed 'new place' && ln -s 'new place/bin/lazuli' link && ./link run bgl-node work"));
  CHECK(moved == output_of(folder.lazuli({"run", "bgl-node", "work"})));
  expect_refusal(folder.shell("rm -r 'new place/share' && ./link run bgl-node work"), {"missing"});
}

TEST_CASE("set-up installs only missing packages, through sudo unless root") {
  const Folder folder;
  folder.write("tools/packages.txt", "# build comment\n\nbuild there\nbuild one\ncheck two\n");
  // Shell functions stand in for the system's commands, so nothing is installed.
  const auto install = [&](int user, const char* steps) {
    return output_of(folder.shell(fmt::format(
        R"(source '{}/../../tools/setup.sh'; id() {{ echo {}; }}
           dpkg-query() {{ [[ $4 == there ]] && echo installed; }}
           apt-get() {{ :; }}; env() {{ echo env "$@"; }}; sudo() {{ echo sudo "$@"; }}
           install_packages {} | tail -1)",
        LAZULI_TEST_DIR, user, steps)));
  };
  CHECK_THAT(install(0, "build"), Catch::Matches("env .* install -y [-a-z]* one\n"));
  CHECK_THAT(install(1000, "build check"), Catch::Matches("sudo .* install -y [-a-z]* one two\n"));
  CHECK(install(1000, "neither").empty());
}

}  // namespace lazuli::test
