#pragma once

#include <deque>
#include <vector>

#include "tools/trace/writer.hpp"

namespace lazuli::trace {

/// Where a node's trace starts or stops: at a cycle, or when one of its cores reaches an address.
struct Mark {
  Cycle cycle = never;
  std::vector<u64> addresses;

  [[nodiscard]] bool reached_by(const Retired& retired) const;
};

struct Selection {
  /// In rising order.
  std::vector<u32> nodes;
  Mark from{.cycle = 0};
  /// The instruction that reaches it is left out.
  Mark to;
};

/// Gathers what the cores of a machine retire, and writes it in the order of cycle, node and core.
/// Cores are traced, and so slowed, only while their records may be wanted.
class Recorder {
 public:
  Recorder(Machine& machine, Selection selection, OutputFile& file);

  /// Call before `Machine::run(limit)`. Returns how many nodes are being traced.
  u32 before_run(Cycle limit);

  /// Call after it: no core can retire anything before `limit` any more.
  void after_run(Cycle limit);

  /// Writes the rest, and returns the number of records in the file.
  u64 finish();

 private:
  enum class Phase : u8 { before, inside, after };

  struct Source final : TraceSink {
    void retire(const Retired& record) override { pending.push_back(record); }

    Unit unit;
    /// Its node's.
    Phase* phase = nullptr;
    bool attached = false;
    std::vector<Retired> pending;
    std::size_t written = 0;
  };

  void select(Source& source, const Retired& retired);

  Machine& machine_;
  Selection selection_;
  Writer writer_;
  std::vector<Phase> phases_;
  std::deque<Source> sources_;
};

}  // namespace lazuli::trace
