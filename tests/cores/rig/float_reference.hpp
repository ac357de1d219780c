// What floating-point instructions should do, worked out by MPFR, and operands that are hard.
#pragma once

#include "cores/ppc/exact_float.hpp"
#include "tests/cores/rig/random.hpp"

namespace lazuli::test {

/// The same contracts as exact_float and exact_compare.
std::optional<u64> reference_float(ppc::FloatOp op, ppc::Precision precision, u64 a, u64 b, u64 c,
                                   u32& status);
u32 reference_compare(u64 a, u64 b, bool ordered, u32& status);

/// `status` with the exception `bits` added, and its three summary bits brought up to date.
u32 reference_status(u32 status, u32 bits = 0);

/// Favours the edges of both formats and of the integers, and long runs of ones or zeros.
u64 hard_double(Random& random);

struct Operands {
  u64 a, b, c;
};

/// Often related, so that sums cancel and products and quotients land on an edge.
Operands hard_operands(Random& random);

}  // namespace lazuli::test
