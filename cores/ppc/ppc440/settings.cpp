#include "cores/ppc/ppc440/settings.hpp"

#include <bit>

#include "cores/support/error.hpp"

namespace lazuli::ppc440 {
namespace {

void check_geometry(std::string_view name, const CacheSettings& cache) {
  if (cache.size % (cache.ways * cache.line) == 0 && std::has_single_bit(cache.sets())) return;
  throw UserError(
      "{0}: {1} bytes in {2} ways of {3}-byte lines is not a power-of-two number of sets; set "
      "{0}.size to ways x line x 1, 2, 4 and so on",
      name, cache.size, cache.ways, cache.line);
}

}  // namespace

void CacheSettings::keys(KeyVisitor& visitor) {
  visitor.number({"size", Quantity::bytes, 256, 16 << 20, false, Origin::published, "Capacity"},
                 size);
  visitor.number({"ways", Quantity::count, 1, 256, false, Origin::published,
                  "Lines in a set, replaced round-robin"},
                 ways);
  visitor.number({"line", Quantity::bytes, 32, 256, true, Origin::published, "Size of a line"},
                 line);
}

void DataCacheSettings::keys(KeyVisitor& visitor) {
  CacheSettings::keys(visitor);
  visitor.number({"latency", Quantity::cycles, 1, 64, false, Origin::published,
                  "From an integer load that hits to its use; floating point takes one more"},
                 latency);
  visitor.number({"fill_buffers", Quantity::count, 1, max_fill_buffers, false, Origin::published,
                  "Lines that can be on their way at once"},
                 fill_buffers);
}

void Settings::keys(KeyVisitor& visitor) {
  visitor.number({"mispredict_penalty", Quantity::cycles, 0, 32, false, Origin::assumed,
                  "Lost after a branch turns out to have been predicted wrongly"},
                 mispredict_penalty);
  visitor.number({"pvr", Quantity::count, 0, 0xFFFF'FFFF, false, Origin::choice,
                  "What the processor version register reads"},
                 pvr);
  visitor.flag("fp2", "Whether the FPU has a second half, and the FP2 instructions", fp2);
  visitor.table("l1i", l1i);
  visitor.table("l1d", l1d);
}

void Settings::check() const {
  check_geometry("node.core.l1i", l1i);
  check_geometry("node.core.l1d", l1d);
}

}  // namespace lazuli::ppc440
