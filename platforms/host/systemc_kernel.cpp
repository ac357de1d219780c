#include "platforms/host/systemc_kernel.hpp"

#include <fmt/core.h>

#include <new>
#include <string_view>

namespace lazuli {

void prepare_systemc() {
  using sc_core::sc_report_handler;
  sc_report_handler::set_handler(
      [](const sc_core::sc_report& report, const sc_core::sc_actions& actions) {
        if ((actions & sc_core::SC_DISPLAY) != 0) fmt::print(stderr, "{}\n", report.what());
        sc_report_handler::default_handler(report, actions & ~sc_core::SC_DISPLAY);
      });
}

Scheduler::Outcome run_scheduler(Scheduler& scheduler, Cycle limit) {
  try {
    return scheduler.run(limit);
  } catch (const sc_core::sc_report& report) {
    // SystemC keeps only the text of an exception that leaves a process.
    if (std::string_view(report.get_msg()) == std::bad_alloc().what()) throw std::bad_alloc();
    throw;
  }
}

}  // namespace lazuli
