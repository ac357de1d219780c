#pragma once

#include "platforms/bgl/platform.hpp"

namespace lazuli::bgl {

/// The chips of a partition and the service node at the far end of their JTAG ports, which boots
/// them, serves their mailboxes and ends the job. Throws UserError.
std::unique_ptr<Machine> make_control_system(const MachineSettings& settings, const Job& job,
                                             HostConsole& console);

}  // namespace lazuli::bgl
