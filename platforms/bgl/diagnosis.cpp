#include "platforms/bgl/diagnosis.hpp"

#include <fmt/core.h>

#include "platforms/host/signals.hpp"

namespace lazuli::bgl {
namespace {

std::string place(u32 pc, u32 link, const SymbolTable& symbols) {
  std::string text = symbols.describe(pc);
  // After a call has returned, LR points into the function itself and says nothing.
  const Symbol* caller = symbols.at(link);
  if (caller != nullptr && caller != symbols.at(pc)) {
    text += fmt::format(", called from {}", symbols.name_of(link));
  }
  return text;
}

}  // namespace

std::string describe_fatal(const BglFatal& fatal, const SymbolTable& symbols) {
  std::string text = fmt::format("died of {} at {}", signal_name(static_cast<int>(fatal.signal)),
                                 place(fatal.pc, fatal.link, symbols));
  if (fatal.has_address != 0) text += fmt::format(", address {:#010x}", fatal.address);
  return text;
}

std::string describe_waiting(const BglWaiting& waiting, u64 pc, const SymbolTable& symbols) {
  std::string what;
  switch (waiting.reason) {
    case BGL_WAIT_FUTEX:
      what = fmt::format("another thread to release the lock or condition at {:#010x}",
                         waiting.address);
      break;
    case BGL_WAIT_SIGNAL: what = "a signal"; break;
    case BGL_WAIT_COPROCESSOR: what = "core 1 to finish a coprocessor call"; break;
    case BGL_WAIT_WORK: return "waits for a coprocessor call from core 0";
    default: return fmt::format("waits for an interrupt at {}", symbols.describe(pc));
  }
  std::string text =
      fmt::format("waits for {}, at {}", what, place(waiting.pc, waiting.link, symbols));
  if (waiting.threads > 1) text += fmt::format("; all {} of its threads wait", waiting.threads);
  return text;
}

}  // namespace lazuli::bgl
