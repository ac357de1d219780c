#include "models/memory/bandwidth.hpp"

namespace lazuli {
namespace {

/// An epoch must hold enough transfers for its total to say something about a rate.
constexpr Cycle least_transfers_per_epoch = 128;

Cycle epoch_for(Ticks length, Cycle quantum) {
  const Cycle least = ((least_transfers_per_epoch * length) >> tick_bits) + 1;
  return (least + quantum - 1) / quantum * quantum;
}

}  // namespace

BandwidthLedger::BandwidthLedger(Ticks length, Cycle quantum)
    : length_(length), epoch_(epoch_for(length, quantum)) {}

void BandwidthLedger::open_epoch(u32 core, Cycle now) {
  Account& account = accounts_[core];
  const u64 epoch = now / epoch_;
  const Ticks capacity = epoch_ << tick_bits;
  const Ticks own = account.used_in(epoch - lag);
  const Ticks other = accounts_[core ^ 1].used_in(epoch - lag);
  // A lone core's own channel has already made it wait for all that it asked.
  const Ticks overdrawn = own != 0 && other != 0 ? wait_until(own + other, capacity) : 0;
  const Ticks share = capacity - std::min(other, capacity / 2);

  account.length = static_cast<Ticks>(static_cast<__uint128_t>(length_) * capacity / share);
  account.epoch_end = (epoch + 1) * epoch_;
  account.past[account.current.epoch % account.past.size()] = account.current;
  account.current = {epoch, overdrawn / 2};
  account.channel.block(epoch * epoch_, overdrawn);
}

Ticks BandwidthLedger::Account::used_in(u64 epoch) const {
  const Usage& usage = current.epoch == epoch ? current : past[epoch % past.size()];
  return usage.epoch == epoch ? usage.used : 0;
}

}  // namespace lazuli
