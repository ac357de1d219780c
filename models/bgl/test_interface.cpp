#include "models/bgl/test_interface.hpp"

#include "models/bgl/units.hpp"

namespace lazuli::bgl {

TestInterface::TestInterface(const sc_core::sc_module_name& name, Scheduler& scheduler,
                             const DeviceSettings& settings, u32 node, JtagHost& host, Wires& wires)
    : Device(name, scheduler),
      settings_(settings),
      node_(node),
      host_(host),
      wires_(wires),
      to_host_(scheduler, node, unit::to_host,
               [this](const Message& message) { deliver(message); }),
      from_host_(scheduler, node, unit::from_host, [this](u32 core) {
        ++answers_;
        wires_.mailbox_answered(core, this->scheduler().now());
      }) {}

std::span<const Register<TestInterface>> TestInterface::registers() {
  using Self = TestInterface;
  static constexpr auto table = std::to_array<Register<Self>>({
      {.name = "TEST_DOORBELL",
       .address = control_address(BGL_DCR_TEST_DOORBELL),
       .read =
           [](const Self& self, RegisterAccess at) {
             const auto own = [at](const Message& sent) { return sent.sender.core == at.core; };
             return static_cast<u32>(self.to_host_.count_if(own));
           },
       .write =
           [](Self& self, RegisterAccess at, u32 value) {
             ++self.doorbells_;
             self.send(at.core, value, at.time);
           }},
      {.name = "TEST_RELEASE",
       .address = control_address(BGL_DCR_TEST_RELEASE),
       .read = [](const Self& self, RegisterAccess) { return self.started_cores(); },
       .write = [](Self& self, RegisterAccess at, u32 cores) { self.release(cores, at.time); }},
  });
  return table;
}

Device::Served TestInterface::serve(const Transfer& transfer) {
  return serve_register(*this, transfer, settings_.dcr_latency);
}

void TestInterface::send(u32 core, News news, Cycle time) {
  to_host_.post(time + settings_.jtag_latency, {{node_, core, time}, news});
}

void TestInterface::deliver(const Message& message) {
  if (const u32* value = std::get_if<u32>(&message.news)) {
    host_.doorbell(message.sender, *value);
  } else {
    host_.halted(message.sender, std::get<Halt>(message.news));
  }
}

void TestInterface::drop_messages() {
  to_host_.clear();
  from_host_.clear();
}

u32 TestInterface::started_cores() const {
  u32 cores = 0;
  for (u32 core = 0; core < BGL_CORES; ++core) {
    if (wires_.started(core)) cores |= BGL_TEST_CORE(core);
  }
  return cores;
}

void TestInterface::release(u32 cores, Cycle time) {
  for (u32 core = 0; core < BGL_CORES; ++core) {
    if ((cores & BGL_TEST_CORE(core)) != 0 && !wires_.started(core)) wires_.start(core, time);
  }
}

void TestInterface::report(StatisticsSink& sink) const {
  sink.counter("doorbells", doorbells_);
  sink.counter("answers", answers_);
}

}  // namespace lazuli::bgl
