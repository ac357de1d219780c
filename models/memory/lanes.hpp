// Searches a row of tags with no branch, because the host cannot predict where a line lies.
#pragma once

#include <cstring>

#include "cores/support/types.hpp"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace lazuli {

using Lanes = u32 __attribute__((vector_size(16)));

inline Lanes load_lanes(const u32* words) {
  Lanes lanes;
  std::memcpy(&lanes, words, sizeof lanes);
  return lanes;
}

inline void store_lanes(u32* words, Lanes lanes) { std::memcpy(words, &lanes, sizeof lanes); }

/// Bit n is set if word n equals `wanted` in the bits of `mask`. `count` is 4, 8 or 16.
template <unsigned count>
[[gnu::always_inline]] inline u32 matches(const u32* words, u32 wanted, u32 mask = ~0U) {
#ifdef __SSE2__
  const auto equal = [&](unsigned first) {
    return first < count ? reinterpret_cast<__m128i>((load_lanes(words + first) & mask) == wanted)
                         : _mm_setzero_si128();
  };
  if constexpr (count == 4) return _mm_movemask_ps(_mm_castsi128_ps(equal(0)));
  const __m128i high = count == 16 ? _mm_packs_epi32(equal(8), equal(12)) : _mm_setzero_si128();
  return _mm_movemask_epi8(_mm_packs_epi16(_mm_packs_epi32(equal(0), equal(4)), high));
#else
  u32 found = 0;
  for (unsigned n = 0; n < count; ++n) found |= u32{(words[n] & mask) == wanted} << n;
  return found;
#endif
}

}  // namespace lazuli
