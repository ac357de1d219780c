#include "models/memory/bandwidth.hpp"

namespace lazuli {
namespace {

/// An epoch must hold enough transfers for its total to say something about a rate.
constexpr Cycle least_transfers_per_epoch = 32;

Cycle epoch_for(Ticks length, Cycle quantum) {
  const Cycle least = ((least_transfers_per_epoch * length) >> tick_bits) + 1;
  return (least + quantum - 1) / quantum * quantum;
}

}  // namespace

BandwidthLedger::BandwidthLedger(Ticks length, Cycle quantum)
    : length_(length), epoch_(epoch_for(length, quantum)), core_mask_(quantum == 1 ? 0 : 1) {
  if (quantum == 1) accounts_[0] = {.length = length, .epoch_end = never};
}

void BandwidthLedger::open_epoch(u32 core, Cycle now) {
  Account& account = accounts_[core];
  const Cycle start = now - now % epoch_;
  const Ticks capacity = epoch_ << tick_bits;
  const Ticks own = used_in_epoch_ending(account, start);
  const Ticks other = used_in_epoch_ending(accounts_[core ^ 1], start);
  // A lone core's own channel has already made it wait for all that it asked.
  const Ticks overdrawn = own != 0 && other != 0 ? wait_until(own + other, capacity) : 0;
  const Ticks share = capacity - std::min(other, capacity / 2);

  account.length = static_cast<Ticks>(static_cast<__uint128_t>(length_) * capacity / share);
  account.epoch_end = start + epoch_;
  account.used_before = own;
  account.used = overdrawn / 2;
  account.channel.block(start, overdrawn);
}

Ticks BandwidthLedger::used_in_epoch_ending(const Account& account, Cycle end) const {
  if (account.epoch_end == end) return account.used;
  return account.epoch_end == end + epoch_ ? account.used_before : 0;
}

}  // namespace lazuli
