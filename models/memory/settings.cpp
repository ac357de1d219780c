#include "models/memory/settings.hpp"

#include "cores/support/error.hpp"
#include "models/memory/line_buffer.hpp"

namespace lazuli {
namespace {

constexpr u64 kib = 1024;
constexpr u64 longest_latency = 10'000;

NumberKey latency_key(std::string_view name, std::string_view doc) {
  return {name, Quantity::cycles, 0, longest_latency, false, Origin::assumed, doc};
}

NumberKey line_key() {
  return {"line", Quantity::bytes, 32, kib, true, Origin::published, "Size of a line"};
}

NumberKey clock_ratio_key() {
  return {"clock_ratio",
          Quantity::count,
          1,
          16,
          true,
          Origin::assumed,
          "Core cycles to one of its own; waits are rounded up to this"};
}

NumberKey width_key(std::string_view name, std::string_view doc) {
  return {name, Quantity::count, 1, kib, false, Origin::published, doc};
}

NumberKey depth_key(std::string_view name, u64 least, std::string_view doc) {
  return {name, Quantity::count, least, most_buffered_lines, false, Origin::assumed, doc};
}

}  // namespace

void PrefetchBufferSettings::keys(KeyVisitor& visitor) {
  visitor.number({"size", Quantity::bytes, 128, kib * kib, true, Origin::published,
                  "Capacity of each core's prefetch buffer"},
                 size);
  visitor.number({"ways", Quantity::count, 1, most_buffered_lines, true, Origin::assumed,
                  "Lines in a set, replaced in turn; at most as many as `size` holds"},
                 ways);
  visitor.number(line_key(), line);
  visitor.number(latency_key("latency", "What a hit adds to the latency of L1"), latency);
  visitor.number(clock_ratio_key(), clock_ratio);
  visitor.number(width_key("read_bytes_per_cycle", "Most bytes L1 can read in a core cycle"),
                 read_bytes_per_cycle);
  visitor.number(width_key("write_bytes_per_cycle", "Most bytes L1 can write in a core cycle"),
                 write_bytes_per_cycle);
  visitor.text(
      "mode",
      "At reset: off, normal (prefetch once a stream is seen) or optimistic (on every miss)", mode);
  visitor.number(depth_key("history", 1, "Misses remembered in order to recognise streams"),
                 history);
  visitor.number(depth_key("prefetch_depth", 0, "Lines read ahead of a stream"), prefetch_depth);
}

PrefetchMode PrefetchBufferSettings::prefetch_mode() const {
  if (mode == "off") return PrefetchMode::off;
  if (mode == "normal") return PrefetchMode::normal;
  if (mode == "optimistic") return PrefetchMode::optimistic;
  throw UserError("node.l2.mode is '{}'; use 'off', 'normal' or 'optimistic'", mode);
}

void SharedCacheSettings::keys(KeyVisitor& visitor) {
  visitor.number({"size", Quantity::bytes, 32 * kib, 256 * kib * kib, true, Origin::published,
                  "Capacity, scratchpad included"},
                 size);
  visitor.number({"ways", Quantity::count, 1, 64, true, Origin::assumed,
                  "Lines in a set, of which the least recently used is replaced"},
                 ways);
  visitor.number(line_key(), line);
  visitor.number(latency_key("latency", "What a hit in an open page adds to the latency of L2"),
                 latency);
  visitor.number(clock_ratio_key(), clock_ratio);
  visitor.number({"banks", Quantity::count, 1, 16, true, Origin::assumed,
                  "Banks, interleaved by line, that divide the bandwidth between them"},
                 banks);
  visitor.number({"page", Quantity::bytes, 32, 64 * kib, true, Origin::assumed,
                  "Size of the embedded DRAM page that each bank keeps open"},
                 page);
  visitor.number(latency_key("page_miss_latency", "What a hit outside the open page adds"),
                 page_miss_latency);
  visitor.number(width_key("bytes_per_cycle", "Bytes all banks together move in a core cycle"),
                 bytes_per_cycle);
  visitor.number(depth_key("prefetch_depth", 0, "Lines read from DDR ahead of an L2's stream"),
                 prefetch_depth);
  visitor.number(depth_key("read_buffers", 1, "Lines that each core can await from DDR"),
                 read_buffers);
  visitor.number(depth_key("write_buffers", 1, "Lines in which each core's writes are gathered"),
                 write_buffers);
}

void DramSettings::keys(KeyVisitor& visitor) {
  visitor.number(latency_key("latency", "What a miss in L3 adds to the latency of L3"), latency);
  visitor.number({"bandwidth", Quantity::bytes_per_second, 10'000'000, 10'000'000'000'000, false,
                  Origin::assumed, "Reads and writes of both cores together"},
                 bandwidth);
}

}  // namespace lazuli
