#pragma once

#include "cores/support/types.hpp"

namespace lazuli {

/// The most that this process has had resident, in bytes.
u64 peak_host_memory();

/// Whether the host, or its container, is about to run out. Linux would then kill the process
/// rather than refuse it an allocation, so a run has to stop of its own accord.
bool host_memory_is_short();

}  // namespace lazuli
