// How exceptions end a command.
#pragma once

#include "platforms/ending.hpp"

namespace lazuli {

/// Sets some memory aside, so that a lack of it can still be reported, with the statistics.
void reserve_memory_for_failure();

/// For use in a catch block.
Ending ending_of_current_exception();

}  // namespace lazuli
