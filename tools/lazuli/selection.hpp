// The options that pick nodes and stretches of a run. Every failure is a UserError.
#pragma once

#include "tools/lazuli/commands.hpp"
#include "tools/trace/recorder.hpp"

namespace lazuli {

/// Reads "0,4-7" or "all" into rising node numbers. `option` is for messages.
std::vector<u32> parse_node_list(std::string_view option, std::string_view text, u32 nodes);

trace::Selection parse_selection(const TraceOptions& options, const MachineFacts& facts);

}  // namespace lazuli
