#pragma once

#include <optional>
#include <string>

#include "platforms/ending.hpp"

namespace lazuli {

/// From now on Ctrl-C, SIGTERM and SIGHUP only ask for a stop. If one comes again after a second
/// or more, it kills the process.
void catch_stop_signals();

/// The ending that such a signal asks for, once one has come.
std::optional<Ending> stop_request();

/// "signal 11 (SIGSEGV, Segmentation fault)". PowerPC Linux numbers signals as the hosts do.
std::string signal_name(int signal);

}  // namespace lazuli
