#include "cores/common/filter.hpp"

#include <algorithm>

namespace lazuli {

DataFilter::DataFilter(FilterShape shape, FilterEntry* entries)
    : shape_(shape), entries_(entries), room_(shape.entries() / 4) {
  reset(0);
}

void DataFilter::list(u32 index) {
  filled_.push_back(index);
  --room_;
}

// A tag of zero belongs to the first entry, and so marks any other as empty.
void DataFilter::reset(u32 index) { entries_[index].tag.fill(index == 0 ? shape_.granule() : 0); }

void DataFilter::clear() {
  if (room_ != 0) {
    for (const u32 index : filled_) reset(index);
  } else {
    std::fill_n(entries_, shape_.entries(), FilterEntry{});
    reset(0);
  }
  filled_.clear();
  room_ = shape_.entries() / 4;
}

}  // namespace lazuli
