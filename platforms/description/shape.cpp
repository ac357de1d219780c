#include "platforms/description/shape.hpp"

#include <algorithm>
#include <charconv>
#include <string>

#include "cores/support/error.hpp"

namespace lazuli {
namespace {

/// "[4, 4, 2]" as "4x4x2".
std::string without_list_syntax(std::string_view text) {
  if (!text.starts_with('[') || !text.ends_with(']')) return std::string(text);
  std::string sizes(text.substr(1, text.size() - 2));
  std::erase(sizes, ' ');
  std::ranges::replace(sizes, ',', 'x');
  return sizes;
}

}  // namespace

Shape::Shape(std::string_view text, const Limits& limits) {
  const std::string sizes = without_list_syntax(text);
  const char* end = sizes.data() + sizes.size();
  for (const char* next = sizes.data();; ++next) {
    u32 extent = 0;
    next = std::from_chars(next, end, extent).ptr;
    const bool separated = next == end || *next == 'x' || *next == 'X';
    if (!separated || extent == 0 || extent > limits.extent || extents_.size() == limits.axes) {
      throw UserError("shape {:?} is not valid; write up to {} sizes from 1 to {}, as in 4x4x2",
                      text, limits.axes, limits.extent);
    }
    if (u64{nodes_} * extent > limits.nodes) {
      throw UserError("shape {} has too many nodes; use at most {}", text, limits.nodes);
    }
    nodes_ *= extent;
    extents_.push_back(extent);
    if (next == end) break;
  }
  extents_.resize(limits.axes, 1);
}

std::vector<u32> Shape::coordinates(u32 node) const {
  std::vector<u32> result;
  for (const u32 extent : extents_) {
    result.push_back(node % extent);
    node /= extent;
  }
  return result;
}

}  // namespace lazuli
