#include "models/bgl/counters.hpp"

namespace lazuli::bgl {
namespace {

/// The counters, and then the control register.
constexpr u32 words_per_group = BGL_COUNTERS_PER_GROUP + 1;

}  // namespace

std::span<const Register<Counters>> Counters::registers() {
  using Self = Counters;
  constexpr u32 words = BGL_COUNTER_GROUPS * words_per_group;
  constexpr u32 other_fpu = 4 * BGL_DCR_FPU_OTHER;
  constexpr auto group_word = [](const Self& self, RegisterAccess at) {
    return self.read_group(at);
  };
  static constexpr auto table = std::to_array<Register<Self>>({
      {.name = "COUNTER",
       .address = control_address(BGL_DCR_COUNTERS),
       .count = words,
       .read = group_word,
       .write = [](Self& self, RegisterAccess at, u32 word) { self.write_group(at, word); }},
      {.name = "COUNTER", .address = BGL_COUNTERS_BASE, .count = words, .read = group_word},
      {.name = "FPU_ARITHMETIC",
       .address = control_address(BGL_DCR_FPU_ARITHMETIC),
       .count = BGL_CORES,
       .stride = other_fpu,
       .read =
           [](const Self& self, RegisterAccess at) {
             return self.value(self.fpus_[at.core ^ at.index].arithmetic, at.time);
           },
       .write =
           [](Self& self, RegisterAccess at, u32 count) {
             self.set(self.fpus_[at.core ^ at.index].arithmetic, count, at.time);
           }},
      {.name = "FPU_LOAD_STORE",
       .address = control_address(BGL_DCR_FPU_LOAD_STORE),
       .count = BGL_CORES,
       .stride = other_fpu,
       .read =
           [](const Self& self, RegisterAccess at) {
             return self.value(self.fpus_[at.core ^ at.index].load_store, at.time);
           },
       .write =
           [](Self& self, RegisterAccess at, u32 count) {
             self.set(self.fpus_[at.core ^ at.index].load_store, count, at.time);
           }},
      {.name = "FPU_CONTROL",
       .address = control_address(BGL_DCR_FPU_CONTROL),
       .count = BGL_CORES,
       .stride = other_fpu,
       .read = [](const Self& self,
                  RegisterAccess at) { return self.read_fpu_control(at.core ^ at.index); },
       .write = [](Self& self, RegisterAccess at,
                   u32 control) { self.write_fpu_control(at.core ^ at.index, control, at.time); }},
  });
  return table;
}

Device::Served Counters::serve(const Transfer& transfer) {
  const bool dcr = transfer.address >= control_space;
  return serve_register(*this, transfer, dcr ? settings_.dcr_latency : settings_.counters_latency);
}

u32 Counters::value(const Counter& counter, Cycle time) const {
  return counter.offset + static_cast<u32>(totals_(counter.event, time));
}

void Counters::set(Counter& counter, u32 count, Cycle time) {
  counter.offset = count - static_cast<u32>(totals_(counter.event, time));
}

void Counters::select(Counter& counter, u32 event, Cycle time) {
  const u32 count = value(counter, time);
  counter.event = event;
  set(counter, count, time);
}

u32 Counters::read_group(RegisterAccess at) const {
  const auto& group = groups_[at.index / words_per_group];
  if (const u32 n = at.index % words_per_group; n < group.size()) return value(group[n], at.time);
  u32 control = 0;
  for (u32 n = 0; n < group.size(); ++n) control |= BGL_COUNTER_SELECT(n, group[n].event);
  return control;
}

void Counters::write_group(RegisterAccess at, u32 word) {
  auto& group = groups_[at.index / words_per_group];
  if (const u32 n = at.index % words_per_group; n < group.size()) {
    set(group[n], word, at.time);
    return;
  }
  for (u32 n = 0; n < group.size(); ++n) {
    select(group[n], (word >> BGL_COUNTER_SHIFT(n)) & 0xFF, at.time);
  }
}

u32 Counters::read_fpu_control(u32 core) const {
  const Fpu& fpu = fpus_[core];
  return (fpu.arithmetic.event != BGL_EVENT_NONE ? BGL_FPU_COUNT_ARITHMETIC : 0) |
         (fpu.load_store.event != BGL_EVENT_NONE ? BGL_FPU_COUNT_LOAD_STORE : 0);
}

void Counters::write_fpu_control(u32 core, u32 control, Cycle time) {
  const auto event_if = [&](u32 bit, u32 event) {
    return (control & bit) != 0 ? BGL_EVENT_OF_CORE(core, event) : BGL_EVENT_NONE;
  };
  select(fpus_[core].arithmetic, event_if(BGL_FPU_COUNT_ARITHMETIC, BGL_EVENT_FP_ARITHMETIC), time);
  select(fpus_[core].load_store, event_if(BGL_FPU_COUNT_LOAD_STORE, BGL_EVENT_FP_LOAD_STORE), time);
}

}  // namespace lazuli::bgl
