#include "models/base/device.hpp"

#include <endian.h>

#include <cstring>

namespace lazuli {

Device::Device(const sc_core::sc_module_name& name, Scheduler& scheduler)
    : sc_module(name), scheduler_(scheduler) {
  socket.bind(*this);
}

void Device::b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
  if (payload.get_byte_enable_ptr() != nullptr) {
    payload.set_response_status(tlm::TLM_BYTE_ENABLE_ERROR_RESPONSE);
  } else if (payload.get_streaming_width() < payload.get_data_length()) {
    payload.set_response_status(tlm::TLM_BURST_ERROR_RESPONSE);
  } else if (const Served cycles = serve(transfer_of(payload, delay))) {
    delay += scheduler_.duration(*cycles);
    payload.set_response_status(tlm::TLM_OK_RESPONSE);
  } else {
    payload.set_response_status(tlm::TLM_ADDRESS_ERROR_RESPONSE);
  }
}

tlm::tlm_sync_enum Device::nb_transport_fw(tlm::tlm_generic_payload& payload, tlm::tlm_phase& phase,
                                           sc_core::sc_time& delay) {
  if (phase == tlm::BEGIN_REQ) b_transport(payload, delay);
  return tlm::TLM_COMPLETED;
}

unsigned Device::transport_dbg(tlm::tlm_generic_payload& payload) {
  Transfer transfer = transfer_of(payload, sc_core::SC_ZERO_TIME);
  transfer.debug = true;
  return serve(transfer) ? payload.get_data_length() : 0;
}

bool Device::get_direct_mem_ptr(tlm::tlm_generic_payload& payload, tlm::tlm_dmi& dmi) {
  dmi.set_start_address(payload.get_address());
  dmi.set_end_address(payload.get_address());
  return false;
}

Device::Transfer Device::transfer_of(const tlm::tlm_generic_payload& payload,
                                     const sc_core::sc_time& delay) const {
  Transfer transfer{.command = payload.get_command(),
                    .address = payload.get_address(),
                    .data = {payload.get_data_ptr(), payload.get_data_length()}};
  if (const auto* requester = payload.get_extension<Requester>()) {
    transfer.core = requester->core;
    transfer.time = requester->time;
    transfer.kind = requester->kind;
  } else {
    transfer.time = scheduler_.now() + scheduler_.cycles(delay);
  }
  return transfer;
}

u32 Device::get_word(std::span<const u8> bytes) {
  u32 word = 0;
  std::memcpy(&word, bytes.data(), sizeof word);
  return be32toh(word);
}

void Device::put_word(std::span<u8> bytes, u32 word) {
  word = htobe32(word);
  std::memcpy(bytes.data(), &word, sizeof word);
}

}  // namespace lazuli
