// The structures shared with the firmware consist of big-endian 32-bit words.
#pragma once

#include <endian.h>

#include <array>
#include <bit>

#include "cores/support/types.hpp"

namespace lazuli::bgl {

template <class Struct>
using GuestBytes = std::array<u8, sizeof(Struct)>;

template <class To, class From>
To swap_words(const From& from) {
  auto words = std::bit_cast<std::array<u32, sizeof(From) / 4>>(from);
  for (u32& word : words) word = htobe32(word);
  return std::bit_cast<To>(words);
}

template <class Struct>
GuestBytes<Struct> to_guest(const Struct& value) {
  return swap_words<GuestBytes<Struct>>(value);
}

template <class Struct>
Struct from_guest(const GuestBytes<Struct>& bytes) {
  return swap_words<Struct>(bytes);
}

}  // namespace lazuli::bgl
