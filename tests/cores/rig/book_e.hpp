// Register bits as Book E and the PPC440 manual number them, kept apart from the core's own.
#pragma once

#include "cores/support/types.hpp"

namespace lazuli::test {

namespace msr {
inline constexpr u32 we = ibm_bit(13), ce = ibm_bit(14), ee = ibm_bit(16), pr = ibm_bit(17);
inline constexpr u32 fp = ibm_bit(18), me = ibm_bit(19), fe0 = ibm_bit(20), de = ibm_bit(22);
inline constexpr u32 fe1 = ibm_bit(23), is = ibm_bit(26), ds = ibm_bit(27);
}  // namespace msr

namespace esr {
inline constexpr u32 mci = ibm_bit(0), pil = ibm_bit(4), ppr = ibm_bit(5), ptr = ibm_bit(6);
inline constexpr u32 fp = ibm_bit(7), st = ibm_bit(8), dlk_icbi = ibm_bit(10);
inline constexpr u32 dlk_dcbf = ibm_bit(11), ap = ibm_bit(12), bo = ibm_bit(14), pie = ibm_bit(15);
}  // namespace esr

namespace tsr {
inline constexpr u32 enw = ibm_bit(0), wis = ibm_bit(1), dis = ibm_bit(4), fis = ibm_bit(5);
}  // namespace tsr

/// DATA in macros.s.
inline constexpr u32 data_address = 0x20'0000;

}  // namespace lazuli::test
