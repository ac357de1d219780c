// The supervisor's registers, named as in the PPC440x5 CPU Core User's Manual.
#pragma once

#include <array>

#include "cores/support/types.hpp"

namespace lazuli::ppc440 {

namespace msr {
inline constexpr u32 we = ibm_bit(13), ce = ibm_bit(14), ee = ibm_bit(16), pr = ibm_bit(17);
inline constexpr u32 fp = ibm_bit(18), me = ibm_bit(19), fe0 = ibm_bit(20), dwe = ibm_bit(21);
inline constexpr u32 de = ibm_bit(22), fe1 = ibm_bit(23), is = ibm_bit(26), ds = ibm_bit(27);
inline constexpr u32 implemented = we | ce | ee | pr | fp | me | fe0 | dwe | de | fe1 | is | ds;
}  // namespace msr

namespace esr {
inline constexpr u32 mci = ibm_bit(0), pil = ibm_bit(4), ppr = ibm_bit(5), ptr = ibm_bit(6);
inline constexpr u32 fp = ibm_bit(7), st = ibm_bit(8), dlk_data = ibm_bit(11);
inline constexpr u32 dlk_instruction = ibm_bit(10), bo = ibm_bit(14), pie = ibm_bit(15);
}  // namespace esr

namespace mcsr {
inline constexpr u32 summary = ibm_bit(0), fetch = ibm_bit(1), read = ibm_bit(2),
                     write = ibm_bit(3);
}

namespace mmucr {
inline constexpr u32 swoa = ibm_bit(7), u1te = ibm_bit(9), u2swoae = ibm_bit(10);
inline constexpr u32 dulxe = ibm_bit(12), iulxe = ibm_bit(13), sts = ibm_bit(15), stid = 0xFF;
}  // namespace mmucr

namespace ccr0 {
/// Makes every integer access that is not aligned to its size raise an alignment interrupt.
inline constexpr u32 flsta = ibm_bit(23);
}  // namespace ccr0

/// Debug events, which have the same bits in DBCR0 and DBSR.
namespace debug {
inline constexpr u32 imprecise = ibm_bit(0), internal_mode = ibm_bit(1);
inline constexpr u32 completion = ibm_bit(4), branch = ibm_bit(5), interrupt = ibm_bit(6);
inline constexpr u32 trap = ibm_bit(7), iac1 = ibm_bit(8), dac1_read = ibm_bit(12);
inline constexpr u32 return_from_interrupt = ibm_bit(16), events = 0x0FFF'8000;
}  // namespace debug

/// Numbered by their IVORs.
enum class Interrupt : u8 {
  critical_input,
  machine_check,
  data_storage,
  instruction_storage,
  external_input,
  alignment,
  program,
  float_unavailable,
  system_call,
  auxiliary_unavailable,
  decrementer,
  fixed_interval,
  watchdog,
  data_tlb,
  instruction_tlb,
  debug
};

/// Each class of interrupt has its own pair of save/restore registers.
enum class Level : u8 { base, critical, machine_check };

struct Supervisor {
  struct Saved {
    u32 pc, msr;
  };

  u32 msr;
  std::array<Saved, 3> saved;
  u32 pid, mmucr, esr, dear, mcsr, ivpr, ccr0, ccr1, usprg0;
  std::array<u32, 16> ivor;
  std::array<u32, 8> sprg;
  u32 dbsr, dbdr;
  std::array<u32, 3> dbcr;
  std::array<u32, 4> iac;
  std::array<u32, 2> dac, dvc;
  /// What `dcread` and `icread` leave: the low and high tag words, and the instruction.
  std::array<u32, 2> dcdbtr, icdbtr;
  u32 icdbdr;
};

}  // namespace lazuli::ppc440
