#pragma once

#include <string_view>

#include "cores/support/types.hpp"

namespace lazuli {

/// Receives a unit's counters as a tree. Units count in plain members and report on demand.
class StatisticsSink {
 public:
  virtual ~StatisticsSink() = default;
  virtual void counter(std::string_view name, u64 value) = 0;
  virtual void enter(std::string_view group) = 0;
  virtual void leave() = 0;

  template <class Unit>
  void group(std::string_view name, const Unit& unit) {
    enter(name);
    unit.report(*this);
    leave();
  }
};

}  // namespace lazuli
