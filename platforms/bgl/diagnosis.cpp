#include "platforms/bgl/diagnosis.hpp"

#include <fmt/core.h>

#include "platforms/host/signals.hpp"

namespace lazuli::bgl {
namespace {

/// The chain of calls that led to `pc`, as far as `main`.
std::string called_from(u32 pc, const std::vector<u32>& returns, const SymbolTable& symbols) {
  std::string text;
  const Symbol* callee = symbols.at(pc);
  for (const u32 return_address : returns) {
    // What follows a call that never returns may be another function.
    const u32 address = return_address - 4;
    if (callee != nullptr && callee->name == "main") break;
    // LR may repeat the first return address, or point into the function itself after a call.
    const Symbol* caller = symbols.at(address);
    if (return_address == 0 || caller == nullptr || caller == callee) continue;
    text += fmt::format(", {} {}", text.empty() ? "called from" : "from",
                        symbols.readable_name_of(address));
    callee = caller;
  }
  return text;
}

}  // namespace

std::string describe_fatal(const BglFatal& fatal, const BglCallers& callers,
                           const SymbolTable& symbols) {
  std::string text = fmt::format("died of {} at {}", signal_name(static_cast<int>(fatal.signal)),
                                 symbols.describe(fatal.pc));
  if (fatal.has_address != 0) text += fmt::format(", address {:#010x}", fatal.address);
  std::vector<u32> returns(std::begin(callers.addresses), std::end(callers.addresses));
  returns.insert(returns.begin(), fatal.link);
  return text + called_from(fatal.pc, returns, symbols);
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
  std::string text = fmt::format("waits for {}, at {}{}", what, symbols.describe(waiting.pc),
                                 called_from(waiting.pc, {waiting.link}, symbols));
  if (waiting.threads > 1) text += fmt::format("; all {} of its threads wait", waiting.threads);
  return text;
}

}  // namespace lazuli::bgl
