#pragma once

#include <string_view>
#include <vector>

#include "cores/support/types.hpp"

namespace lazuli {

/// The size of a partition along each axis.
class Shape {
 public:
  struct Limits {
    std::size_t axes = 0;
    u32 extent = 0;
    u32 nodes = 0;
  };

  /// Reads "4x4x2". Axes that are left out have size 1. Throws UserError.
  Shape(std::string_view text, const Limits& limits);

  [[nodiscard]] u32 extent(std::size_t axis) const { return extents_.at(axis); }
  [[nodiscard]] u32 nodes() const { return nodes_; }

  /// Nodes are numbered with the first axis varying fastest.
  [[nodiscard]] std::vector<u32> coordinates(u32 node) const;

 private:
  std::vector<u32> extents_;
  u32 nodes_ = 1;
};

}  // namespace lazuli
