#include "cores/common/guest.hpp"

#include <cstring>

namespace lazuli {

bool Guess::apply(u8* state) const {
  u8* const at = state + offset;
  if (kind == Kind::counter) {
    const u8 before = *at;
    *at = static_cast<u8>(value >> before);
    return ((before & surprise_bit) != 0) != inverted;
  }
  if (kind == Kind::none) return false;
  const u32 tag = narrow(value);
  const bool surprise = std::memcmp(at, &tag, sizeof tag) != 0;
  std::memcpy(at, &tag, sizeof tag);
  return surprise;
}

}  // namespace lazuli
