// Spelling suggestions for error messages.
#pragma once

#include <algorithm>
#include <numeric>
#include <string_view>
#include <utility>
#include <vector>

namespace lazuli {

/// The Levenshtein distance.
inline std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t column = 1; column < row.size(); ++column) {
      const std::size_t replace = diagonal + (letter == to[column - 1] ? 0 : 1);
      diagonal = row[column];
      row[column] = std::min({replace, row[column] + 1, row[column - 1] + 1});
    }
  }
  return row.back();
}

/// The first of `names` that is spelled most like `wanted`, or nothing if there are none.
template <class Names>
std::string_view nearest(std::string_view wanted, const Names& names) {
  constexpr std::size_t longest_compared = 128;
  std::string_view best;
  std::size_t least = std::string_view::npos;
  for (const std::string_view name : names) {
    const std::size_t distance =
        edit_distance(wanted.substr(0, longest_compared), name.substr(0, longest_compared));
    if (distance < least) {
      least = distance;
      best = name;
    }
  }
  return best;
}

}  // namespace lazuli
