#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "models/base/requester.hpp"
#include "models/base/scheduler.hpp"

namespace lazuli {

/// Who accesses a register, when, and which of a row of like registers.
struct RegisterAccess {
  u32 core = 0;
  Cycle time = 0;
  u32 index = 0;
};

/// All there is to say about a 32-bit big-endian register, or about `count` of them `stride` bytes
/// apart. One static table of these serves every instance of `Unit`.
template <class Unit>
struct Register {
  std::string_view name;
  Address address = 0;
  u32 count = 1;
  u32 stride = 4;
  /// Free of side effects. Without it the register reads as zero.
  u32 (*read)(const Unit&, RegisterAccess) = nullptr;
  /// What a read changes. A debug read leaves this out.
  void (*after_read)(Unit&, RegisterAccess) = nullptr;
  /// Without it writes are ignored.
  void (*write)(Unit&, RegisterAccess, u32 value) = nullptr;
};

/// A module with one loosely timed target socket, which sees whole addresses.
class Device : public sc_core::sc_module, public tlm::tlm_fw_transport_if<> {
 public:
  tlm::tlm_target_socket<> socket{"socket"};

  void b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) final;
  tlm::tlm_sync_enum nb_transport_fw(tlm::tlm_generic_payload& payload, tlm::tlm_phase& phase,
                                     sc_core::sc_time& delay) final;
  unsigned transport_dbg(tlm::tlm_generic_payload& payload) final;
  bool get_direct_mem_ptr(tlm::tlm_generic_payload& payload, tlm::tlm_dmi& dmi) override;

 protected:
  struct Transfer {
    tlm::tlm_command command = tlm::TLM_IGNORE_COMMAND;
    Address address = 0;
    std::span<u8> data;
    u32 core = 0;
    Cycle time = 0;
    ReadKind kind = ReadKind::uncached;
    bool debug = false;
  };

  /// The cycles that a transfer takes, or nothing if it is refused.
  using Served = std::optional<Cycle>;

  Device(const sc_core::sc_module_name& name, Scheduler& scheduler);

  virtual Served serve(const Transfer& transfer) = 0;

  /// Serves aligned whole words that `Unit::registers()` names, in `latency` cycles.
  template <class Unit>
  static Served serve_register(Unit& unit, const Transfer& transfer, Cycle latency) {
    if (transfer.data.size() != sizeof(u32)) return {};
    for (const Register<Unit>& row : Unit::registers()) {
      const Address offset = transfer.address - row.address;
      if (offset >= Address{row.count} * row.stride || offset % row.stride != 0) continue;
      const RegisterAccess access{transfer.core, transfer.time,
                                  static_cast<u32>(offset / row.stride)};
      if (transfer.command == tlm::TLM_READ_COMMAND) {
        put_word(transfer.data, row.read != nullptr ? row.read(unit, access) : 0);
        if (row.after_read != nullptr && !transfer.debug) row.after_read(unit, access);
      } else if (transfer.command == tlm::TLM_WRITE_COMMAND && row.write != nullptr) {
        row.write(unit, access, get_word(transfer.data));
      }
      return latency;
    }
    return {};
  }

  [[nodiscard]] Scheduler& scheduler() const { return scheduler_; }

 private:
  static u32 get_word(std::span<const u8> bytes);
  static void put_word(std::span<u8> bytes, u32 word);
  [[nodiscard]] Transfer transfer_of(const tlm::tlm_generic_payload& payload,
                                     const sc_core::sc_time& delay) const;

  Scheduler& scheduler_;
};

}  // namespace lazuli
