#include "cores/ppc/disassembler.hpp"
#include "cores/ppc/ppc440/cpu.hpp"

namespace lazuli {

bool host_has_jit() { return jit::x86::Backend::supported(); }

std::string ppc::disassemble(u32 word, u64 pc) {
  return disassemble(ppc440::instruction_set(true), word, pc);
}

}  // namespace lazuli

namespace lazuli::ppc440 {
namespace {

ppc::Instructions without_fp2() {
  return ppc::joined({ppc::integer_instructions(), ppc::branch_instructions(),
                      ppc::load_store_instructions(), ppc::float_instructions(),
                      ppc::mac_instructions(), system_instructions()});
}

const Settings& checked(const Settings& settings) {
  settings.check();
  return settings;
}

StateLayout layout_for(const Settings& settings, Timing timing) {
  StateLayout layout{.timed = timing == Timing::cycle,
                     .pc = offsetof(ppc::Registers, pc),
                     .fetch_filter = Workspace::fetch_filter_offset,
                     .data_shape = FilterShape::by_frames()};
  if (layout.timed) {
    layout.data_shape = FilterShape::by_lines(Geometry::of(settings.l1d).line_bits);
    layout.split_size = quadword;
    layout.fetch_granule_bits = Geometry::of(settings.l1i).line_bits;
  }
  layout.access = Cpu::access_functions(settings, layout.timed);
  // The stack pointer, and the registers that compilers hand out first.
  for (const u32 n : {9, 10, 3, 1, 31, 8, 4, 30, 5, 7}) {
    layout.resident.push_back(ppc::Lifter::gpr_slot(n));
  }
  return layout;
}

}  // namespace

const ppc::InstructionSet& instruction_set(bool fp2) {
  if (!fp2) {
    static const ppc::InstructionSet plain(without_fp2());
    return plain;
  }
  static const ppc::InstructionSet whole(ppc::joined({without_fp2(), ppc::fp2_instructions()}));
  return whole;
}

Factory::Shared::Shared(const Settings& core_settings, const Execution& how)
    : settings(checked(core_settings)),
      execution(how),
      layout(layout_for(settings, how.timing)),
      decoder(instruction_set(settings.fp2)),
      workspaces(layout.data_shape) {
  if (how.engine != Engine::jit || how.lockstep || !host_has_jit()) return;
  auto model = layout.timed ? std::make_unique<Scoreboard>(settings, decoder) : nullptr;
  if (model) layout.overrun = model->overrun();
  translator = std::make_unique<jit::Translator>(layout, std::move(model), how.translate_after);
}

Factory::Factory(const Settings& settings, const Execution& execution)
    : shared_(std::make_unique<Shared>(settings, execution)) {}

Factory::~Factory() = default;

std::unique_ptr<Ppc440> Factory::make_core(MemoryPort& port, u32 pir) {
  return std::make_unique<Cpu>(*shared_, port, pir);
}

void Factory::report(StatisticsSink& sink) const {
  if (shared_->translator) shared_->translator->report(sink);
}

}  // namespace lazuli::ppc440
