// The data cache's behaviour and timing: fills, write-backs and block operations.
//
// A miss takes a fill buffer, and waits for one if all are busy. The line can be used as soon as it
// has been asked for; the wait for its data falls on the load that missed, or after a touch on the
// first load that follows.
#include <algorithm>

#include "cores/ppc/ppc440/cpu.hpp"

// Only translated code calls an AccessFunction, so it may use what the translator does.
#ifdef __x86_64__
#define LAZULI_MISS_PATH gnu::flatten, gnu::target("avx2,bmi,bmi2,lzcnt")
#else
#define LAZULI_MISS_PATH gnu::flatten
#endif

namespace lazuli::ppc440 {
namespace {

constexpr Geometry usual_geometry = Geometry::of({});

constexpr u32 line_of(Geometry g, const MappedFrame& frame, u32 address) {
  return narrow((frame.to_real + address) >> g.line_bits);
}

}  // namespace

template <bool usual>
[[LAZULI_MISS_PATH]] u8* Cpu::serve_timed(Guest* guest, u64 address, MissedAccess access) noexcept {
  Cpu& cpu = static_cast<Cpu&>(*guest);  // NOLINT(*-downcast)
  return cpu.translator_->serve(access, cpu.outcome, [&] {
    return cpu.serve_miss(usual ? usual_geometry : cpu.dcache_.geometry, narrow(address), access);
  });
}

AccessFunction Cpu::access_function(const Settings& settings, bool timed) {
  if (timed) {
    return Geometry::of(settings.l1d) == usual_geometry ? serve_timed<true> : serve_timed<false>;
  }
  return [](Guest* guest, u64 address, MissedAccess access) noexcept {
    Cpu& cpu = static_cast<Cpu&>(*guest);  // NOLINT(*-downcast)
    return cpu.translator_->serve(access, cpu.outcome, [&] {
      return cpu.access(narrow(address), access.size, access.detail);
    });
  };
}

/// Takes the short way for an aligned access to a frame that has been used before.
u8* Cpu::serve_miss(Geometry g, u32 address, MissedAccess access) {
  const u8 kind = access.detail & ir::access::kind;
  const bool write = kind == ir::access::write;
  const MappedFrame* frame = workspace_->frames.find(address, user(), write);
  if (frame == nullptr || kind > ir::access::prefetch || (address & (access.size - 1U)) != 0) [[unlikely]] {
    return this->access(address, access.size, access.detail);
  }
  u8* host = device_code_.data();
  if (kind != ir::access::prefetch) [[likely]] {
    host = locate_line(g, *frame, address, write, true);
  } else if ((frame->attributes & page::guarded) == 0) {
    touch_line(g, *frame, address, true);
  }
  return machine_check_pending_ ? nullptr : host;
}

MappedFrame Cpu::mapped_frame(const TlbEntry& entry, u32 address) {
  const Address real = entry.real(address);
  const Frame* frame = port_.frame(real);
  const u8* bytes = frame != nullptr ? frame->bytes : nullptr;
  const MappedFrame mapped{bytes, real - address, entry.words[2]};
  if (bytes != nullptr && entry.extent >= frame_size - 1 && filterable(entry)) {
    workspace_->frames.fill(address, user(), entry.permits(page::readable, user()),
                            entry.permits(page::writable, user()) && !entry.has(page::write_through),
                            mapped);
  }
  return mapped;
}

u8* Cpu::locate_in_cache(const TlbEntry& entry, u32 address, bool write) {
  if (entry.has(write ? page::inhibited | page::write_through : page::inhibited)) return nullptr;
  return locate_line(dcache_.geometry, mapped_frame(entry, address), address, write, filterable(entry));
}

u8* Cpu::locate_line(Geometry g, const MappedFrame& frame, u32 address, bool write, bool filter) {
  u32 slot = dcache_.look_up(g, line_of(g, frame, address));
  if (slot == Tags::absent) [[likely]] {
    const u32 bypassing = mmucr::swoa | ((frame.attributes & page::u2) != 0 ? mmucr::u2swoae : 0);
    if (write && (s_.mmucr & bypassing) != 0) return nullptr;
    slot = fill_line(g, frame, address, write ? Use::store : Use::load);
  } else {
    if (filter) unfilter_line(g, slot);
    if (FillBuffer* buffer = touched_buffer(slot)) {
      const Cycle time = access_time();
      if (!write && buffer->free > time) outcome.latency = static_cast<u32>(buffer->free - time);
      release_touch(*buffer);
    }
  }
  if (filter) filter_line(g, frame.attributes, address, slot);
  return dcache_[slot].bytes + (address & (g.line_size() - 1));
}

void Cpu::filter_line(Geometry g, u32 attributes, u32 address, u32 slot) {
  const u32 granule = address & -g.line_size();
  const u32 rights = user() ? attributes >> 3 : attributes;
  DataCache::Slot& line = dcache_[slot];
  line.filtered_as = granule | (user() ? 1 : 0);
  workspace_->data_filter(user()).fill(
      g.filter_shape(), granule, line.bytes, (rights & page::readable) != 0,
      (rights & page::writable) != 0 && (attributes & page::write_through) == 0);
}

void Cpu::unfilter_line(Geometry g, u32 slot) {
  const u32 granule = dcache_[slot].filtered_as;
  workspace_->data_filter((granule & 1) != 0).drop(g.filter_shape(), granule & ~1U);
}

Cpu::FillBuffer* Cpu::touched_buffer(u32 slot) {
  if (touches_ == 0) [[likely]] {
    return nullptr;
  }
  for (u32 n = 0; n < fill_buffer_count_; ++n) {
    if (fill_buffers_[n].touched == slot) return &fill_buffers_[n];
  }
  return nullptr;
}

void Cpu::release_touch(FillBuffer& buffer) {
  if (touches_ != 0 && std::exchange(buffer.touched, Tags::absent) != Tags::absent) --touches_;
}

void Cpu::write_back(Geometry g, u32 slot, Cycle& time) {
  u8* const bytes = dcache_[slot].bytes;
  const auto [offset, size] = DataCache::take_dirty(g, bytes);
  if (size == 0) return;
  ++counted_.l1d_write_backs;
  const Address real = (Address{dcache_.line(slot)} << g.line_bits) + offset;
  time = write_memory(real, bytes + offset, size)
             ? port_.time_write(real, size, time)
             : move_line_through_device(real, {bytes + offset, size}, true, time);
}

Cycle Cpu::move_line_through_device(Address real, std::span<u8> data, bool write, Cycle time) {
  if (!write) std::fill(data.begin(), data.end(), 0);
  DeviceAccess access{.write = write, .ordered = false, .address = real, .data = data, .time = time};
  if (port_.device(access) == Reply::error) bus_error(write ? mcsr::write : mcsr::read);
  return access.time;
}

/// Makes a line unreachable but for its tag.
void Cpu::drop_line(Geometry g, u32 slot) {
  unfilter_line(g, slot);
  if (FillBuffer* buffer = touched_buffer(slot)) release_touch(*buffer);
}

/// Gives `line` the next victim's slot, whose bytes are then undefined.
u32 Cpu::replace_line(Geometry g, u32 attributes, u32 line, Cycle& time) {
  const bool transient = (attributes & page::u1) != 0 && (s_.mmucr & mmucr::u1te) != 0;
  const u32 slot = transient ? dcache_.next_victim(g, line, true) : dcache_.next_victim(g, line, false);
  if (dcache_.line(slot) != Tags::absent) [[likely]] {
    drop_line(g, slot);
    write_back(g, slot, time);
  }
  dcache_.assign(g, slot, line);
  return slot;
}

u32 Cpu::fill_line(Geometry g, const MappedFrame& frame, u32 address, Use use) {
  ++counted_.l1d_misses;
  FillBuffer* buffer = fill_buffers_.data();
  Cycle earliest = buffer->free;
  for (u32 n = 1; n < fill_buffer_count_; ++n) {
    const Cycle free = fill_buffers_[n].free;
    buffer = free < earliest ? &fill_buffers_[n] : buffer;
    earliest = std::min(earliest, free);
  }
  release_touch(*buffer);

  const Cycle asked = access_time();
  Cycle time = std::max(asked, earliest);
  const u32 line = line_of(g, frame, address);
  const Address real = Address{line} << g.line_bits;
  const u8* source = frame.bytes;
  // A write-back may have the frame copied, but cannot change this line of it.
  const u32 slot = replace_line(g, frame.attributes, line, time);

  u8* const bytes = dcache_[slot].bytes;
  if (source != nullptr) [[likely]] {
    copy_bytes(bytes, source + real % frame_size, g.line_size());
    buffer->free = port_.time_read(real, g.line_size(), ReadKind::data_line, time);
  } else {
    buffer->free = move_line_through_device(real, {bytes, g.line_size()}, false, time);
  }
  outcome.blocked += static_cast<u32>(time - asked);
  if (use == Use::load) outcome.latency = static_cast<u32>(buffer->free - time);
  if (use == Use::touch) {
    buffer->touched = slot;
    ++touches_;
  }
  return slot;
}

void Cpu::touch_line(Geometry g, const MappedFrame& frame, u32 address, bool filter) {
  const u32 slot = dcache_.look_up(g, line_of(g, frame, address));
  if (slot == Tags::absent) {
    if (frame.bytes != nullptr) fill_line(g, frame, address, Use::touch);
  } else if (filter && touched_buffer(slot) == nullptr) {
    unfilter_line(g, slot);
    filter_line(g, frame.attributes, address, slot);
  }
}

void Cpu::operate_on_line(const TlbEntry& entry, u32 address, u8 operation) {
  const Geometry g = dcache_.geometry;
  if (operation == ppc::block::touch) {
    return touch_line(g, mapped_frame(entry, address), address, filterable(entry));
  }
  const u32 line = narrow(entry.real(address) >> g.line_bits);
  u32 slot = dcache_.look_up(g, line);
  if (operation != ppc::block::zero) {
    if (slot == Tags::absent) return;
    if (operation == ppc::block::invalidate) DataCache::take_dirty(g, dcache_[slot].bytes);
    Cycle time = access_time();
    write_back(g, slot, time);
    block_until(time);
    if (operation == ppc::block::store) return;
    drop_line(g, slot);
    return dcache_.set_line(slot, Tags::absent);
  }
  if (slot == Tags::absent && g.line_size() == ppc::block::size) {
    Cycle time = access_time();
    slot = replace_line(g, entry.words[2], line, time);
    block_until(time);
  } else if (slot == Tags::absent) {
    slot = fill_line(g, mapped_frame(entry, address), address, Use::store);
  }
  u8* const block = dcache_[slot].bytes + (address & (g.line_size() - ppc::block::size));
  std::memset(block, 0, ppc::block::size);
  std::memset(block + g.line_size(), 1, ppc::block::size);
}

void Cpu::block_until(Cycle time) {
  const Cycle from = access_time();
  if (time > from) outcome.blocked += static_cast<u32>(time - from);
}

void Cpu::wait_for_accesses() {
  if (!timed_) return;
  for (const FillBuffer& buffer : fill_buffers_) block_until(buffer.free);
}

void Cpu::invalidate_data_cache() {
  if (!timed_) return;
  dcache_.invalidate_all();
  for (FillBuffer& buffer : fill_buffers_) release_touch(buffer);
  forget_data();
}

u32 Cpu::read_data_cache(u32 address) {
  const Geometry g = dcache_.geometry;
  const u32 slot = g.slot_named(address);
  s_.dcdbtr = {};
  if (!timed_ || dcache_.line(slot) == Tags::absent) return 0;
  const Address real = Address{dcache_.line(slot)} << g.line_bits;
  const u8* bytes = dcache_[slot].bytes;
  for (u32 n = 0; n < ppc::block::size; ++n) {
    if (bytes[g.line_size() + n] != 0) s_.dcdbtr[0] |= ibm_bit(24 + n / 8);
  }
  s_.dcdbtr[1] = (narrow(real) & ~0xFFU) | ibm_bit(24) | narrow(real >> 32);
  u32 word = 0;
  std::memcpy(&word, bytes + (address & (g.line_size() - 4)), sizeof word);
  return __builtin_bswap32(word);
}

}  // namespace lazuli::ppc440
