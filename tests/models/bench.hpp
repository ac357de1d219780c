// What a test needs in order to drive a model through its socket.
#pragma once

#include <endian.h>
#include <tlm_utils/simple_initiator_socket.h>

#include <catch2/catch.hpp>
#include <map>
#include <string>

#include "cores/support/statistics.hpp"
#include "models/base/device.hpp"

namespace lazuli::test {

/// SystemC elaborates once for each context, so every bench starts a new one. Make this first.
class FreshSimulation {
 public:
  FreshSimulation() {
    sc_core::sc_curr_simcontext = sc_core::sc_default_global_context = &context_;
  }
  FreshSimulation(const FreshSimulation&) = delete;
  FreshSimulation& operator=(const FreshSimulation&) = delete;

 private:
  sc_core::sc_simcontext context_;
};

/// A unit's statistics by their dotted names.
class Statistics : public StatisticsSink {
 public:
  template <class Unit>
  static std::map<std::string, u64> of(const Unit& unit) {
    Statistics sink;
    unit.report(sink);
    return sink.values_;
  }

  void counter(std::string_view name, u64 value) override {
    values_[paths_.back() + std::string(name)] = value;
  }
  void enter(std::string_view group) override {
    paths_.push_back(paths_.back() + std::string(group) + ".");
  }
  void leave() override { paths_.pop_back(); }

 private:
  std::vector<std::string> paths_{""};
  std::map<std::string, u64> values_;
};

/// Stands in for the cores. It keeps its own time, which each transaction moves on.
class Initiator : public sc_core::sc_module {
 public:
  Initiator(const sc_core::sc_module_name& name, Scheduler& scheduler, Device& device)
      : sc_module(name), scheduler_(scheduler) {
    socket.register_invalidate_direct_mem_ptr(this, &Initiator::invalidate);
    socket.bind(device.socket);
  }

  tlm::tlm_response_status transport(tlm::tlm_command command, Address address, std::span<u8> data,
                                     u32 core = 0, ReadKind kind = ReadKind::uncached) {
    if (!sc_core::sc_start_of_simulation_invoked()) scheduler_.run(0);
    tlm::tlm_generic_payload payload;
    describe(payload, command, address, data);
    Requester requester;
    requester.core = core;
    requester.time = time;
    requester.kind = kind;
    payload.set_extension(&requester);
    sc_core::sc_time delay;
    socket->b_transport(payload, delay);
    payload.clear_extension(&requester);
    latency = scheduler_.cycles(delay);
    time += latency;
    return payload.get_response_status();
  }

  u32 load(Address address, u32 core = 0) {
    u32 word = 0;
    REQUIRE(transport(tlm::TLM_READ_COMMAND, address, bytes_of(word), core) ==
            tlm::TLM_OK_RESPONSE);
    return be32toh(word);
  }

  void store(Address address, u32 value, u32 core = 0) {
    u32 word = htobe32(value);
    REQUIRE(transport(tlm::TLM_WRITE_COMMAND, address, bytes_of(word), core) ==
            tlm::TLM_OK_RESPONSE);
  }

  u32 mfdcr(u32 number, u32 core = 0) { return load(control_address(number), core); }
  void mtdcr(u32 number, u32 value, u32 core = 0) { store(control_address(number), value, core); }

  bool refuses(Address address, std::size_t size = 4) {
    std::vector<u8> data(size);
    return transport(tlm::TLM_READ_COMMAND, address, data) == tlm::TLM_ADDRESS_ERROR_RESPONSE;
  }

  /// Through the debug transport.
  u32 peek(Address address) {
    u32 word = 0;
    tlm::tlm_generic_payload payload;
    describe(payload, tlm::TLM_READ_COMMAND, address, bytes_of(word));
    REQUIRE(socket->transport_dbg(payload) == sizeof word);
    return be32toh(word);
  }

  static void describe(tlm::tlm_generic_payload& payload, tlm::tlm_command command, Address address,
                       std::span<u8> data) {
    payload.set_command(command);
    payload.set_address(address);
    payload.set_data_ptr(data.data());
    payload.set_data_length(data.size());
    payload.set_streaming_width(data.size());
  }

  tlm_utils::simple_initiator_socket<Initiator> socket{"socket"};
  Cycle time = 0;
  /// That of the last transaction.
  Cycle latency = 0;
  /// The first address of each range whose direct access was withdrawn.
  std::vector<Address> invalidated;

 private:
  static std::span<u8> bytes_of(u32& word) { return {reinterpret_cast<u8*>(&word), sizeof word}; }
  void invalidate(sc_dt::uint64 first, sc_dt::uint64 /*last*/) { invalidated.push_back(first); }

  Scheduler& scheduler_;
};

/// The start of every bench.
struct Clocked {
  FreshSimulation simulation;
  Scheduler scheduler{"scheduler", {}};
};

}  // namespace lazuli::test
