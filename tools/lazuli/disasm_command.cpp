#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "cores/ppc/disassembler.hpp"
#include "cores/support/error.hpp"
#include "platforms/host/bytes.hpp"
#include "platforms/image/elf_file.hpp"
#include "tools/lazuli/commands.hpp"

namespace lazuli {
namespace {

constexpr std::size_t word_size = 4;

std::optional<u64> hexadecimal(std::string_view text) {
  if (text.starts_with("0x") || text.starts_with("0X")) text.remove_prefix(2);
  u64 value = 0;
  const auto [stop, error] = std::from_chars(text.begin(), text.end(), value, 16);
  return error == std::errc{} && stop == text.end() ? std::optional(value) : std::nullopt;
}

class Listing {
 public:
  explicit Listing(OutputFile& out, SymbolTable symbols = {})
      : out_(out), symbols_(std::move(symbols)) {}

  void word(u64 address, u32 value) {
    const Symbol* symbol = symbols_.at(address);
    if (symbol != nullptr && symbol->address == address) {
      out_.write(fmt::format("\n{:08x} <{}>:\n", address, symbol->name));
    }
    const std::string text = ppc::disassemble(value, address);
    out_.write(fmt::format("{:08x}:  {:08x}  {}{}\n", address, value, text, target_of(text)));
  }

  void bytes(u64 address, std::span<const u8> code) {
    for (; code.size() >= word_size; code = code.subspan(word_size), address += word_size) {
      word(address, u32{code[0]} << 24 | u32{code[1]} << 16 | u32{code[2]} << 8 | code[3]);
    }
    if (code.empty()) return;
    out_.write(fmt::format("{:08x}:  {:8}  .byte {:#04x}\n", address, "", fmt::join(code, ",")));
  }

 private:
  /// A branch's last operand is where it goes.
  [[nodiscard]] std::string target_of(std::string_view text) const {
    const std::string_view last = text.substr(text.find_last_of(" \t,") + 1);
    if (!text.starts_with('b') || !last.starts_with("0x")) return {};
    const std::string name = symbols_.name_of(hexadecimal(last).value_or(never));
    return name.empty() ? name : fmt::format(" <{}>", name);
  }

  OutputFile& out_;
  SymbolTable symbols_;
};

void list_words(const DisasmOptions& options, OutputFile& out) {
  Listing listing(out);
  u64 address = options.address;
  for (const std::string& text : options.inputs) {
    const u64 value = hexadecimal(text).value_or(never);
    if (value >> 32 != 0) {
      throw UserError("{:?} is not an instruction word; write up to eight hexadecimal digits",
                      text);
    }
    listing.word(address, static_cast<u32>(value));
    address += word_size;
  }
}

void list_raw(const DisasmOptions& options, OutputFile& out) {
  Listing listing(out);
  InputFile file(options.inputs.front(), "file");
  for (u64 address = options.address;;) {
    const std::string piece = file.read(word_size << 14);
    if (piece.empty()) return;
    listing.bytes(address, bytes_of(piece));
    address += piece.size();
  }
}

void list_elf(const DisasmOptions& options, OutputFile& out) {
  const ElfFile file(options.inputs.front(), "file");
  SymbolTable all;
  all.add(file.symbols());
  if (options.symbol) std::ignore = all.addresses_of(*options.symbol);
  for (const Code& code : file.code()) {
    // The sections of an object file all start at 0, so each has only its own symbols there.
    SymbolTable own;
    own.add(code.symbols);
    Listing listing(out, code.address == 0 ? own : all);
    if (!options.symbol) {
      out.write(fmt::format("\nSection {:?}:\n", code.name));
      listing.bytes(code.address, code.bytes);
      continue;
    }
    for (const Symbol& symbol : own.all()) {
      if (symbol.name != *options.symbol) continue;
      const auto rest = code.bytes.subspan(symbol.address - code.address);
      listing.bytes(symbol.address, rest.first(std::min<u64>(symbol.size, rest.size())));
    }
  }
}

}  // namespace

int disasm_command(const DisasmOptions& options) {
  OutputFile out(1);
  const std::string& first = options.inputs.front();
  const bool looks_like_word = (first.starts_with("0x") || first.size() == 2 * word_size) &&
                               hexadecimal(first) && !std::filesystem::exists(first);
  if (options.words || (looks_like_word && !options.raw)) {
    list_words(options, out);
  } else if (options.inputs.size() > 1) {
    throw UserError("{} is one input too many; give one file, or words after --words",
                    options.inputs[1]);
  } else if (options.raw) {
    list_raw(options, out);
  } else if (options.address != 0) {
    throw UserError("an ELF file has its own addresses; leave --address out, or add --raw");
  } else {
    list_elf(options, out);
  }
  out.flush();
  return 0;
}

}  // namespace lazuli
