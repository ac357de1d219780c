#include <algorithm>
#include <chrono>

#include "cores/support/error.hpp"
#include "platforms/host/host_console.hpp"
#include "platforms/host/host_memory.hpp"
#include "platforms/host/signals.hpp"
#include "tools/lazuli/commands.hpp"
#include "tools/lazuli/failure.hpp"
#include "tools/lazuli/selection.hpp"
#include "tools/lazuli/statistics.hpp"

namespace lazuli {
namespace {

using Clock = std::chrono::steady_clock;

/// One job, from its options to its summary.
class Run {
 public:
  /// Checks all that can be checked before the machine starts.
  explicit Run(const RunOptions& options)
      : options_(options),
        console_(options.label),
        platform_(Platform::load(options.platform.name, options.platform.overrides)),
        machine_(*platform_->build(options.job, console_).release()),
        facts_(machine_.facts()) {
    console_.set_nodes(facts_.nodes);
    std::vector<std::filesystem::path> taken = platform_->files();
    taken.insert(taken.end(), facts_.images.begin(), facts_.images.end());
    taken.emplace_back("/dev/stdin");
    if (options.stats) {
      constexpr u32 usually_detailed = 64;
      const std::string usual = fmt::format("0-{}", std::min(facts_.nodes, usually_detailed) - 1);
      detailed_nodes_ =
          parse_node_list("--stats-nodes", options.stats_nodes.value_or(usual), facts_.nodes);
      stats_file_.emplace(*options.stats, "statistics", taken);
      taken.emplace_back(*options.stats);
    }
    if (options.trace.file) {
      selection_ = parse_selection(options.trace, facts_);
      trace_file_.emplace(*options.trace.file, "trace", taken);
    }
  }

  int execute() {
    catch_stop_signals();
    for (u32 node = 0; node < facts_.nodes; ++node) {
      machine_.add_node();
      if (periodic_check()) progress(fmt::format("building node {} of {}", node, facts_.nodes));
      if (const std::optional<Ending> stop = stop_request()) {
        console_.say(stop->message);
        return stop->status;
      }
    }
    if (trace_file_) recorder_.emplace(machine_, selection_, *trace_file_);
    attempt([&] { result_.ending = simulate(); });
    conclude();
    return result_.ending.status;
  }

 private:
  /// Runs the machine in slices, between which the host gets a turn.
  Ending simulate() {
    // In cycles of one node. The records of a traced slice should fit the host's caches.
    constexpr Cycle slice = Cycle{1} << 22;
    constexpr Cycle traced_slice = Cycle{1} << 14;
    for (;;) {
      const auto limit_after = [&](Cycle cycles) {
        const Cycle start = std::min(machine_.next_cycle(), options_.max_cycles);
        return start + std::min(std::max<Cycle>(cycles, 1), options_.max_cycles - start);
      };
      Cycle limit = limit_after(slice / facts_.nodes);
      if (const u32 traced = recorder_ ? recorder_->before_run(limit) : 0; traced != 0) {
        limit = std::min(limit, limit_after(traced_slice / traced));
      }
      if (const std::optional<Ending> ending = machine_.run(limit)) return *ending;
      if (recorder_) recorder_->after_run(limit);
      console_.flush();
      if (console_.failure()) return *console_.failure();
      if (const std::optional<Ending> stop = stop_request()) return *stop;
      if (limit == options_.max_cycles) {
        result_.cycles = limit;
        return {status::cycle_limit, "max_cycles",
                fmt::format("stopped by --max-cycles {}; node 0 core 0 is at {}", limit,
                            facts_.symbols.describe(machine_.core(0, 0).pc()))};
      }
      if (periodic_check()) {
        progress(fmt::format("cycle {}, {:.6f} s simulated in {:.0f} s", limit, simulated(limit),
                             elapsed()));
      }
    }
  }

  void conclude() {
    console_.release_all();
    console_.flush();
    if (console_.failure() && result_.ending.status == 0) result_.ending = *console_.failure();
    if (!result_.ending.message.empty()) console_.say(result_.ending.message);

    result_.cycles = machine_.close_accounts(result_.cycles);
    for (u32 node = 0; node < facts_.nodes; ++node) {
      for (u32 core = 0; core < facts_.cores_per_node; ++core) {
        result_.instructions += machine_.core(node, core).instructions();
      }
    }
    attempt([&] {
      if (recorder_ && recorder_->finish() == 0) {
        console_.say("the trace is empty, because nothing ran between --trace-from and --trace-to");
      }
    });
    result_.host_seconds = elapsed();
    attempt([&] {
      if (!stats_file_) return;
      write_statistics(*stats_file_, *platform_, options_.job.execution, machine_, result_,
                       detailed_nodes_);
    });
    if (options_.quiet) return;
    console_.say(
        fmt::format("status {} after {} cycles ({:.6f} s simulated), {} instructions, {} node{}",
                    result_.ending.status, result_.cycles, simulated(result_.cycles),
                    result_.instructions, facts_.nodes, facts_.nodes == 1 ? "" : "s"));
  }

  /// A failure of one step is reported and decides the status, but the other outputs are still due.
  template <class Step>
  void attempt(Step step) {
    try {
      step();
    } catch (...) {
      result_.ending = ending_of_current_exception();
      console_.say(std::exchange(result_.ending.message, {}));
      // A trace that may have lost records must not be marked as complete.
      recorder_.reset();
    }
  }

  /// True ten times a second, when it also looks at the host's memory.
  bool periodic_check() {
    const Clock::time_point now = Clock::now();
    if (now - last_check_ < std::chrono::milliseconds(100)) return false;
    last_check_ = now;
    if (host_memory_is_short()) throw std::bad_alloc();
    return true;
  }

  void progress(std::string_view text) {
    constexpr double patience_seconds = 2;
    if (options_.quiet || elapsed() < patience_seconds) return;
    console_.show_progress(fmt::format("lazuli: {}", text));
  }

  [[nodiscard]] double elapsed() const {
    return std::chrono::duration<double>(Clock::now() - started_).count();
  }

  [[nodiscard]] double simulated(Cycle cycles) const {
    return static_cast<double>(cycles) / static_cast<double>(facts_.clock_hertz);
  }

  const RunOptions& options_;
  Clock::time_point started_ = Clock::now();
  Clock::time_point last_check_ = started_;
  HostConsole console_;
  std::unique_ptr<Platform> platform_;
  /// Never destroyed: SystemC takes time in proportion to the square of the modules for that.
  Machine& machine_;
  const MachineFacts& facts_;
  std::vector<u32> detailed_nodes_;
  std::optional<OutputFile> stats_file_;
  trace::Selection selection_;
  std::optional<OutputFile> trace_file_;
  std::optional<trace::Recorder> recorder_;
  RunResult result_;
};

}  // namespace

int run_command(const RunOptions& options) { return Run(options).execute(); }

}  // namespace lazuli
