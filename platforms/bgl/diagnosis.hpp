// Puts into words what a kernel leaves in its mailbox when it dies or waits.
#pragma once

#include <string>

#include "firmware/include/hw/bgl_mailbox.h"
#include "platforms/image/symbols.hpp"

namespace lazuli::bgl {

std::string describe_fatal(const BglFatal& fatal, const BglCallers& callers,
                           const SymbolTable& symbols);

/// `pc` is the core's own, for a kernel that has left no reason.
std::string describe_waiting(const BglWaiting& waiting, u64 pc, const SymbolTable& symbols);

}  // namespace lazuli::bgl
