// The statistics file. docs/statistics.md specifies it.
#pragma once

#include <string>
#include <vector>

#include "platforms/host/output_file.hpp"
#include "platforms/platform.hpp"

namespace lazuli {

struct RunResult {
  Ending ending;
  Cycle cycles = 0;
  u64 instructions = 0;
  double host_seconds = 0;
};

/// Counters are summed over all nodes, and given one by one for `detailed_nodes`.
void write_statistics(OutputFile& out, Platform& platform, const Execution& execution,
                      const Machine& machine, const RunResult& result,
                      const std::vector<u32>& detailed_nodes);

}  // namespace lazuli
