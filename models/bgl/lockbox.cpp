#include "models/bgl/lockbox.hpp"

namespace lazuli::bgl {

std::span<const Register<Lockbox>> Lockbox::registers() {
  constexpr auto state = [](const Lockbox& box, RegisterAccess at) {
    return box.held_[at.index] ? 1U : 0U;
  };
  static constexpr auto table = std::to_array<Register<Lockbox>>({
      {.name = "LOCK_ACQUIRE",
       .address = BGL_LOCKBOX_BASE + BGL_LOCK_ACQUIRE,
       .count = locks,
       .stride = BGL_LOCK_SIZE,
       .read = state,
       .after_read =
           [](Lockbox& box, RegisterAccess at) {
             ++(box.held_[at.index] ? box.refused_ : box.acquired_);
             box.held_[at.index] = true;
           },
       .write = [](Lockbox& box, RegisterAccess at,
                   u32 value) { box.held_[at.index] = (value & 1) != 0; }},
      {.name = "LOCK_PEEK",
       .address = BGL_LOCKBOX_BASE + BGL_LOCK_PEEK,
       .count = locks,
       .stride = BGL_LOCK_SIZE,
       .read = state},
      {.name = "LOCK_BARRIER",
       .address = BGL_LOCKBOX_BASE + BGL_LOCK_BARRIER,
       .count = locks,
       .stride = BGL_LOCK_SIZE,
       .read =
           [](const Lockbox& box, RegisterAccess at) {
             return box.waiting_[at.core][at.index / BGL_LOCKS_PER_BARRIER] ? 1U : 0U;
           },
       .write = [](Lockbox& box, RegisterAccess at,
                   u32) { box.arrive(at.core, at.index / BGL_LOCKS_PER_BARRIER); }},
  });
  return table;
}

Device::Served Lockbox::serve(const Transfer& transfer) {
  constexpr Address page = BGL_LOCKBOX_USER - BGL_LOCKBOX_KERNEL;
  if (transfer.address % page >= Address{BGL_LOCKS_PER_PAGE} * BGL_LOCK_SIZE) return {};
  return serve_register(*this, transfer, latency_);
}

void Lockbox::arrive(u32 core, u32 barrier) {
  auto other = waiting_[core ^ 1][barrier];
  if (other) {
    other = false;
    ++barriers_;
  } else {
    waiting_[core][barrier] = true;
  }
}

void Lockbox::report(StatisticsSink& sink) const {
  sink.counter("acquired", acquired_);
  sink.counter("refused", refused_);
  sink.counter("barriers", barriers_);
}

}  // namespace lazuli::bgl
