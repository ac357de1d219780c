#pragma once

#include "cores/common/memory.hpp"
#include "firmware/include/hw/bgl_boot.h"
#include "platforms/bgl/platform.hpp"
#include "platforms/image/elf_file.hpp"

namespace lazuli::bgl {

/// What a node's memory holds at reset: boot loader, kernel, program and arguments. They are
/// loaded once, and all nodes share the frames. docs/boot-contract.md gives the layout.
class BootImage {
 public:
  /// Adds the images' symbols and files to `facts`. Throws UserError.
  BootImage(FramePool& pool, const MachineSettings& settings, const Job& job, MachineFacts& facts);

  [[nodiscard]] const Memory& ddr() const { return ddr_; }
  [[nodiscard]] const Memory& sram() const { return sram_; }
  [[nodiscard]] BglPersonality personality(u32 node) const;

 private:
  struct Claim {
    Address start = 0;
    Address end = 0;
    std::string owner;
  };

  void load_by_physical_address(const ElfFile& file);
  void load_program(const ElfFile& file);
  void load_strings(const Job& job);

  /// Reserves `size` bytes for `owner` and writes `bytes` at their start.
  void place(Address start, u64 size, std::span<const u8> bytes, const std::string& owner);

  Shape shape_;
  Memory ddr_;
  Memory sram_;
  BglPersonality common_{};
  std::vector<Claim> claims_;
};

}  // namespace lazuli::bgl
