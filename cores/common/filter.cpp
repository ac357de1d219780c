#include "cores/common/filter.hpp"

#include <cstring>

namespace lazuli {

DataFilter::DataFilter(FilterShape shape, u8* entries)
    : shape_(shape), entries_(entries), room_(shape.entries() / 4) {
  reset(0);
}

void DataFilter::list(u32 index) {
  filled_.push_back(index);
  --room_;
}

void DataFilter::fill_frame(u32 frame, const u8* host, bool readable, bool writable) {
  const auto host_address = reinterpret_cast<std::uintptr_t>(host);
  if (host_address <= frame) return;
  if (room_ != 0) list(frame / frame_size);
  const u64 distance = frame - host_address;
  frames()[frame / frame_size] = {{readable ? distance : 0, writable ? distance : 0}};
}

void DataFilter::reset(u32 index) {
  if (shape_.is_by_frames()) {
    frames()[index] = {};
  } else {
    // A tag of zero belongs to the first entry, and so marks any other as empty.
    lines()[index].tag.fill(index == 0 ? shape_.granule() : 0);
  }
}

void DataFilter::drop(u32 granule) {
  if (find(granule, 1, false) != nullptr || find(granule, 1, true) != nullptr) {
    reset(shape_.index(granule));
  }
}

void DataFilter::clear() {
  if (room_ != 0) {
    for (const u32 index : filled_) reset(index);
  } else {
    std::memset(entries_, 0, shape_.entries() * sizeof(LineEntry));
    reset(0);
  }
  filled_.clear();
  room_ = shape_.entries() / 4;
}

}  // namespace lazuli
