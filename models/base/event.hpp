#pragma once

#include <functional>
#include <tuple>
#include <utility>

#include "cores/support/types.hpp"

namespace lazuli {

/// Something that a unit does at a cycle of its choice. An event is pending at most once, so
/// scheduling needs no memory; a unit with several things under way keeps a MessageQueue.
class Event {
 public:
  Event(u32 node, u32 unit, std::function<void()> action)
      : place_(u64{node} << 32 | unit), action_(std::move(action)) {}
  Event(const Event&) = delete;
  Event& operator=(const Event&) = delete;
  ~Event();

  /// `never` unless it is pending.
  [[nodiscard]] Cycle time() const { return time_; }

  void fire() const { action_(); }

  /// The one order of all events: time, node, unit, sequence.
  [[nodiscard]] bool before(const Event& other) const {
    return std::tie(time_, place_, sequence_) <
           std::tie(other.time_, other.place_, other.sequence_);
  }

 private:
  friend class EventQueue;
  enum class Store : u8 { due, wheel, tree };

  Cycle time_ = never;
  u64 place_;
  u64 sequence_ = 0;
  class EventQueue* queue_ = nullptr;
  Store store_ = Store::tree;
  Event* next_ = nullptr;
  Event* previous_ = nullptr;
  std::function<void()> action_;
};

}  // namespace lazuli
