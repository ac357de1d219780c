// The data cache's behaviour and timing: fills, write-backs and block operations.
//
// A miss takes a fill buffer, and waits for one if all are busy. The line can be used as soon as it
// has been asked for; the wait for its data falls on the load that missed, or after a touch on the
// first load that follows.
#include <algorithm>

#include "cores/ppc/ppc440/cpu.hpp"

namespace lazuli::ppc440 {

void Cpu::block_until(Cycle time) {
  const Cycle from = access_time();
  if (time > from) outcome.blocked += static_cast<u32>(time - from);
}

void Cpu::filter_line(const TlbEntry& entry, u32 address, u32 slot) {
  if (!filterable(entry)) return;
  const u32 granule = address & -dcache_.line_size();
  // A line is in the filters under one address at most, so that dropping it is simple.
  if (dcache_.filtered_as[slot] != granule) {
    workspace_->drop_data(std::exchange(dcache_.filtered_as[slot], granule));
  }
  workspace_->data_filter(user()).fill(
      granule, dcache_.bytes(slot), entry.permits(page::readable, user()),
      entry.permits(page::writable, user()) && !entry.has(page::write_through));
}

u8* Cpu::locate_in_cache(const TlbEntry& entry, u32 address, bool write) {
  if (entry.has(write ? page::inhibited | page::write_through : page::inhibited)) return nullptr;
  const u32 line = narrow(entry.real(address) >> dcache_.line_bits);
  u32 slot = dcache_.find(line);
  if (slot == Tags::absent) {
    const bool by_page = (s_.mmucr & mmucr::u2swoae) != 0 && entry.has(page::u2);
    if (write && (by_page || (s_.mmucr & mmucr::swoa) != 0)) return nullptr;
    const Cycle there = fill_line(entry, line, slot, false);
    if (!write) outcome.latency = static_cast<u32>(there - access_time());
  } else if (FillBuffer* buffer = touched_buffer(slot)) {
    const Cycle time = access_time();
    if (!write && buffer->free > time) outcome.latency = static_cast<u32>(buffer->free - time);
    release_touch(*buffer);
  }
  filter_line(entry, address, slot);
  if (machine_check_pending_ && in_translated_code_) return nullptr;
  return dcache_.bytes(slot) + (address & (dcache_.line_size() - 1));
}

Cpu::FillBuffer* Cpu::touched_buffer(u32 slot) {
  if (touches_ == 0) return nullptr;
  auto* const end = fill_buffers_.begin() + shared_.settings.l1d.fill_buffers;
  auto* const found =
      std::find_if(fill_buffers_.begin(), end, [&](auto& buffer) { return buffer.touched == slot; });
  return found == end ? nullptr : found;
}

void Cpu::release_touch(FillBuffer& buffer) {
  if (std::exchange(buffer.touched, Tags::absent) != Tags::absent) --touches_;
}

void Cpu::write_back(u32 slot) {
  u8* const bytes = dcache_.bytes(slot);
  const auto [offset, size] = dcache_.take_dirty(bytes);
  if (size == 0) return;
  ++counted_.l1d_write_backs;
  const Address real = (Address{dcache_.line(slot)} << dcache_.line_bits) + offset;
  if (write_memory(real, bytes + offset, size)) {
    return block_until(port_.time_write(real, size, access_time()));
  }
  block_until(move_line_through_device({.write = true, .address = real, .data = {bytes + offset, size}}));
}

Cycle Cpu::move_line_through_device(DeviceAccess access) {
  access.ordered = false;
  access.time = access_time();
  if (port_.device(access) == Reply::error) bus_error(access.write ? mcsr::write : mcsr::read);
  return access.time;
}

/// Forgets a line, dirty or not.
void Cpu::drop_line(u32 slot) {
  workspace_->drop_data(dcache_.filtered_as[slot]);
  dcache_.set_line(slot, Tags::absent);
  if (FillBuffer* buffer = touched_buffer(slot)) release_touch(*buffer);
}

/// Gives `line` the next victim's slot, whose bytes are then undefined.
u32 Cpu::replace_line(const TlbEntry& entry, u32 line) {
  const u32 slot = dcache_.next_victim(line, entry.has(page::u1) && (s_.mmucr & mmucr::u1te) != 0);
  if (dcache_.line(slot) != Tags::absent) {
    write_back(slot);
    drop_line(slot);
  }
  dcache_.set_line(slot, line);
  return slot;
}

/// Returns when the line's first word arrives.
Cycle Cpu::fill_line(const TlbEntry& entry, u32 line, u32& slot, bool touch) {
  ++counted_.l1d_misses;
  FillBuffer& buffer = *std::min_element(
      fill_buffers_.begin(), fill_buffers_.begin() + shared_.settings.l1d.fill_buffers,
      [](const FillBuffer& a, const FillBuffer& b) { return a.free < b.free; });
  release_touch(buffer);
  block_until(buffer.free);
  slot = replace_line(entry, line);

  const Address real = Address{line} << dcache_.line_bits;
  const u32 size = dcache_.line_size();
  u8* const bytes = dcache_.bytes(slot);
  if (const Frame* frame = port_.frame(real)) [[likely]] {
    copy_bytes(bytes, frame->bytes + real % frame_size, size);
    buffer.free = port_.time_read(real, size, ReadKind::data_line, access_time());
  } else {
    std::memset(bytes, 0, size);
    buffer.free = move_line_through_device({.address = real, .data = {bytes, size}});
  }
  if (touch) {
    buffer.touched = slot;
    ++touches_;
  }
  return buffer.free;
}

void Cpu::operate_on_line(const TlbEntry& entry, u32 address, u8 operation) {
  const Address real = entry.real(address);
  const u32 line = narrow(real >> dcache_.line_bits);
  u32 slot = dcache_.find(line);
  if (operation == ppc::block::touch) {
    if (slot == Tags::absent) {
      if (port_.frame(real) != nullptr) fill_line(entry, line, slot, true);
    } else if (touched_buffer(slot) == nullptr) {
      filter_line(entry, address, slot);
    }
  } else if (operation == ppc::block::zero) {
    if (slot == Tags::absent && dcache_.line_size() == ppc::block::size) {
      slot = replace_line(entry, line);
    } else if (slot == Tags::absent) {
      fill_line(entry, line, slot, false);
    }
    u8* const block = dcache_.bytes(slot) + (address & (dcache_.line_size() - ppc::block::size));
    std::memset(block, 0, ppc::block::size);
    std::memset(block + dcache_.line_size(), 1, ppc::block::size);
  } else if (slot != Tags::absent) {
    if (operation == ppc::block::invalidate) dcache_.take_dirty(dcache_.bytes(slot));
    write_back(slot);
    if (operation != ppc::block::store) drop_line(slot);
  }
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
  s_.dcdbtr = {};
  if (!timed_) return 0;
  const u32 slot = dcache_.slot_named(address >> dcache_.line_bits);
  if (dcache_.line(slot) == Tags::absent) return 0;
  const Address real = Address{dcache_.line(slot)} << dcache_.line_bits;
  const u8* bytes = dcache_.bytes(slot);
  for (u32 n = 0; n < ppc::block::size; ++n) {
    if (bytes[dcache_.line_size() + n] != 0) s_.dcdbtr[0] |= ibm_bit(24 + n / 8);
  }
  s_.dcdbtr[1] = (narrow(real) & ~0xFFU) | ibm_bit(24) | narrow(real >> 32);
  u32 word = 0;
  std::memcpy(&word, bytes + (address & (dcache_.line_size() - 4)), sizeof word);
  return __builtin_bswap32(word);
}

}  // namespace lazuli::ppc440
