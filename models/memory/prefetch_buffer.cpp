#include "models/memory/prefetch_buffer.hpp"

#include <bit>

namespace lazuli {

PrefetchBuffer::PrefetchBuffer(const PrefetchBufferSettings& settings, SharedCache& next, u32 core)
    : next_(next),
      core_(core),
      line_bits_(std::countr_zero(settings.line)),
      prefetch_depth_(static_cast<u32>(settings.prefetch_depth)),
      mode_(settings.prefetch_mode()),
      latency_(settings.latency),
      clock_ratio_(settings.clock_ratio),
      read_byte_(transfer_ticks(1, settings.read_bytes_per_cycle)),
      write_byte_(transfer_ticks(1, settings.write_bytes_per_cycle)),
      lines_(settings.size / settings.line / settings.ways_in_use(), settings.ways_in_use()),
      history_(1, settings.history) {}

Cycle PrefetchBuffer::read_uncached(Address address, u32 size, Cycle now) {
  ++counts_.uncached_reads;
  return pass_on(address, size, now);
}

[[gnu::flatten]] Cycle PrefetchBuffer::look_up(Address address, u32 size, Cycle now) {
  const u32 line = line_of(address);
  Held* const held = lines_.find(line);
  if (held == nullptr) return miss(address, size, now);
  const Cycle done = hit(*held, size, now);
  if (std::exchange(held->unused, false)) prefetch_after(line, now);
  return done;
}

[[gnu::flatten, gnu::noinline]] Cycle PrefetchBuffer::miss(Address address, u32 size, Cycle now) {
  ++counts_.misses;
  const u32 line = line_of(address);
  if (!starts_stream(line)) return pass_on(address, size, now);
  now += on_grid(claim_read(now, size), clock_ratio_);
  const Cycle arrival = fetch(line, false, now);
  prefetch_after(line, now);
  return arrival + latency_;
}

bool PrefetchBuffer::starts_stream(u32 line) {
  if (mode_ != PrefetchMode::normal) return mode_ == PrefetchMode::optimistic;
  const Missed* earlier = history_.find(line);
  if (earlier == nullptr && line != 0) earlier = history_.find(line - 1);
  if (earlier == nullptr) {
    history_.insert(line);
    return false;
  }
  history_.erase(*earlier);
  return true;
}

Cycle PrefetchBuffer::pass_on(Address address, u32 size, Cycle now) {
  now += on_grid(claim_read(now, size), clock_ratio_);
  return now + next_.read(core_, address, size, false, now) + latency_;
}

Cycle PrefetchBuffer::fetch(u32 line, bool unused, Cycle now) {
  const Cycle arrival =
      now + next_.read(core_, Address{line} << line_bits_, 1U << line_bits_, true, now);
  lines_.insert(line) = {arrival, unused};
  return arrival;
}

void PrefetchBuffer::prefetch_after(u32 line, Cycle now) {
  for (u32 ahead = line + 1; ahead <= line + prefetch_depth_; ++ahead) {
    if (lines_.find(ahead) != nullptr) continue;
    ++counts_.prefetches;
    fetch(ahead, true, now);
  }
}

void PrefetchBuffer::set_mode(PrefetchMode mode) {
  mode_ = mode;
  lines_.clear();
  history_.clear();
}

void PrefetchBuffer::report(StatisticsSink& sink) const {
  sink.counter("hits", counts_.hits);
  sink.counter("misses", counts_.misses);
  sink.counter("prefetches", counts_.prefetches);
  sink.counter("uncached_reads", counts_.uncached_reads);
  sink.counter("writes", counts_.writes);
  sink.counter("snoop_hits", counts_.snoop_hits);
}

}  // namespace lazuli
