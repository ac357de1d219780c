#include "cores/common/filter.hpp"

#include <algorithm>

namespace lazuli {

void DataFilter::clear() {
  if (filled_.size() < list_limit()) {
    for (const u32 index : filled_) reset(index);
  } else {
    std::fill_n(entries_, shape_.entries(), FilterEntry{});
    reset(0);
  }
  filled_.clear();
  used_ = false;
}

}  // namespace lazuli
