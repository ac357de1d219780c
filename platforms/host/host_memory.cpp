#include "platforms/host/host_memory.hpp"

#include <fstream>
#include <optional>
#include <string>

namespace lazuli {
namespace {

/// The number of KiB after `label` in a file of /proc, in bytes.
std::optional<u64> proc_bytes(const char* path, std::string_view label) {
  std::ifstream file(path);
  u64 kibibytes = 0;
  for (std::string word; file >> word;) {
    if (word == label && file >> kibibytes) return kibibytes << 10;
  }
  return std::nullopt;
}

std::optional<u64> container_limit() {
  for (const char* path :
       {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"}) {
    if (u64 limit = 0; std::ifstream(path) >> limit) return limit;
  }
  return std::nullopt;
}

}  // namespace

// getrusage would count the parent's memory too, if it started this process with vfork.
u64 peak_host_memory() { return proc_bytes("/proc/self/status", "VmHWM:").value_or(0); }

bool host_memory_is_short() {
  const u64 used = peak_host_memory();
  // A small run is not the cause of a shortage, and a large one grows in large steps.
  constexpr u64 small = u64{256} << 20;
  if (used < small) return false;
  const u64 margin = small / 2 + used / 32;
  const std::optional<u64> available = proc_bytes("/proc/meminfo", "MemAvailable:");
  const std::optional<u64> limit = container_limit();
  return (available && *available < margin) || (limit && used + margin > *limit);
}

}  // namespace lazuli
