#include "cores/ppc/ppc440/tlb.hpp"

#include <algorithm>
#include <span>

namespace lazuli::ppc440 {

void TlbEntry::update() {
  const u32 size_code = ibm_field(words[0], 24, 27);
  extent = static_cast<u32>((u64{1024} << (2 * size_code)) - 1);
  own_extent = extent;
  base = words[0] & ~extent;
  space = static_cast<u8>((words[0] & ibm_bit(22)) != 0 ? ibm_field(words[0], 23, 23) : 2);
  real_base = u64{ibm_field(words[1], 28, 31)} << 32 | (words[1] & ~extent);
}

void Tlb::write(u32 index, u32 word, u32 value, u8 tid) {
  constexpr std::array<u32, 3> implemented{0xFFFF'FFF0, 0xFFFF'FC0F, 0x0000'FFBF};
  TlbEntry& entry = entries_[index];
  entry.words[word] = value & implemented[word];
  if (word == 0) {
    entry.tid = tid;
    hints_ = {};
  }
  entry.update();
}

const TlbEntry* Tlb::search(u32 address, u8 space, u8 pid) {
  auto* const found = std::find_if(entries_.begin(), entries_.end(), [&](const auto& entry) {
    return entry.maps(address, space, pid);
  });
  if (found == entries_.end()) return nullptr;
  bool overlapped = false;
  found->own_extent = found->extent;
  for (const TlbEntry& lower : std::span(entries_.begin(), found)) {
    if (lower.space == space &&
        ((lower.base ^ found->base) & ~(lower.extent | found->extent)) == 0) {
      overlapped = true;
      found->own_extent = std::min(found->own_extent, lower.extent);
    }
  }
  if (!overlapped) hints_[address / 4096 % hints_.size()] = static_cast<u8>(index_of(*found));
  return found;
}

}  // namespace lazuli::ppc440
