// SystemC as a quiet library, in a program that has a main of its own.
#pragma once

#include "models/base/scheduler.hpp"

namespace lazuli {

/// Keeps SystemC's reports off standard output, which belongs to the guest.
void prepare_systemc();

/// `scheduler.run`, but a lack of memory is still a std::bad_alloc after passing through SystemC.
Scheduler::Outcome run_scheduler(Scheduler& scheduler, Cycle limit);

}  // namespace lazuli
