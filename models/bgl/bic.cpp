#include "models/bgl/bic.hpp"

#include <algorithm>

namespace lazuli::bgl {

Bic::Bic(const sc_core::sc_module_name& name, Scheduler& scheduler, Cycle latency, Output output)
    : Device(name, scheduler), latency_(latency), output_(std::move(output)) {}

std::span<const Register<Bic>> Bic::registers() {
  constexpr u32 stride = 4 * BGL_BIC_GROUP_DCRS;
  static constexpr auto table = std::to_array<Register<Bic>>({
      {.name = "BIC_STATUS",
       .address = control_address(BGL_DCR_BIC_STATUS(0)),
       .count = BGL_BIC_GROUPS,
       .stride = stride,
       .read = [](const Bic& bic, RegisterAccess at) { return bic.groups_[at.index].status; },
       .write =
           [](Bic& bic, RegisterAccess at, u32 sources) {
             bic.groups_[at.index].status &= ~sources;
             bic.update(at.index, at.time);
           }},
      {.name = "BIC_RAISE",
       .address = control_address(BGL_DCR_BIC_RAISE(0)),
       .count = BGL_BIC_GROUPS,
       .stride = stride,
       .write = [](Bic& bic, RegisterAccess at,
                   u32 sources) { bic.raise(at.index, sources, at.time); }},
      {.name = "BIC_ENABLE",
       .address = control_address(BGL_DCR_BIC_ENABLE(0)),
       .count = BGL_BIC_GROUPS,
       .stride = stride,
       .read = [](const Bic& bic,
                  RegisterAccess at) { return bic.groups_[at.index].enabled[at.core]; },
       .write = [](Bic& bic, RegisterAccess at,
                   u32 sources) { bic.enable(at.index, at.core, sources, at.time); }},
      {.name = "BIC_ENABLE_OTHER",
       .address = control_address(BGL_DCR_BIC_ENABLE_OTHER(0)),
       .count = BGL_BIC_GROUPS,
       .stride = stride,
       .read = [](const Bic& bic,
                  RegisterAccess at) { return bic.groups_[at.index].enabled[at.core ^ 1]; },
       .write = [](Bic& bic, RegisterAccess at,
                   u32 sources) { bic.enable(at.index, at.core ^ 1, sources, at.time); }},
      {.name = "BIC_PENDING",
       .address = control_address(BGL_DCR_BIC_PENDING(0)),
       .count = BGL_BIC_GROUPS,
       .stride = stride,
       .read = [](const Bic& bic,
                  RegisterAccess at) { return bic.groups_[at.index].pending(at.core); }},
  });
  return table;
}

void Bic::raise(u32 group, u32 sources, Cycle time) {
  groups_[group].status |= sources;
  update(group, time);
}

void Bic::enable(u32 group, u32 core, u32 sources, Cycle time) {
  groups_[group].enabled[core] = sources;
  update(group, time);
}

void Bic::update(u32 group, Cycle time) {
  const std::size_t input = group / BGL_BIC_GROUPS_PER_INPUT;
  const auto feeding =
      std::span(groups_).subspan(input * BGL_BIC_GROUPS_PER_INPUT, BGL_BIC_GROUPS_PER_INPUT);
  for (u32 core = 0; core < BGL_CORES; ++core) {
    const bool level =
        std::ranges::any_of(feeding, [core](const Group& one) { return one.pending(core) != 0; });
    if (std::exchange(levels_[core][input], level) == level) continue;
    if (level) ++interrupts_;
    output_(core, input == 0 ? ppc440::Input::external : ppc440::Input::critical, level, time);
  }
}

void Bic::report(StatisticsSink& sink) const { sink.counter("interrupts", interrupts_); }

}  // namespace lazuli::bgl
