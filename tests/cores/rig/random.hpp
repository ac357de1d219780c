// Seeded choices, and the reduction of a failing case.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <random>
#include <string>
#include <vector>

#include "cores/support/types.hpp"

namespace lazuli::test {

/// The standard distributions differ between libraries, so they are not used.
class Random {
 public:
  explicit Random(u64 seed) : engine_(seed) {}

  u64 bits() { return engine_(); }
  u32 word() { return static_cast<u32>(engine_()); }
  u32 below(u64 limit) { return static_cast<u32>(engine_() % limit); }
  int between(int low, int high) { return low + static_cast<int>(below(high - low + 1)); }
  bool one_in(u32 n) { return below(n) == 0; }

  template <class Range>
  const auto& among(const Range& range) {
    return std::data(range)[below(std::size(range))];
  }

  template <class T>
  T among(std::initializer_list<T> list) {
    return list.begin()[below(list.size())];
  }

 private:
  std::mt19937_64 engine_;
};

/// The seeds of a random test: `usual` times LAZULI_TEST_SCALE of them, from LAZULI_TEST_SEED.
inline std::vector<u32> seeds(u32 usual) {
  const auto variable = [](const char* name) {
    const char* text = std::getenv(name);
    return text != nullptr ? static_cast<u32>(std::stoul(text)) : 1;
  };
  std::vector<u32> all(usual * variable("LAZULI_TEST_SCALE"));
  std::ranges::generate(all, [next = variable("LAZULI_TEST_SEED")]() mutable { return next++; });
  return all;
}

/// Drops ever shorter runs of `parts` for as long as the rest still `fails`.
template <class Part, class Predicate>
std::vector<Part> reduce(std::vector<Part> parts, Predicate fails) {
  for (std::size_t run = (parts.size() + 1) / 2; run > 0; run /= 2) {
    for (std::size_t at = 0; at < parts.size();) {
      auto rest = parts;
      rest.erase(rest.begin() + at, rest.begin() + std::min(at + run, rest.size()));
      if (fails(rest)) {
        parts = std::move(rest);
      } else {
        at += run;
      }
    }
  }
  return parts;
}

}  // namespace lazuli::test
