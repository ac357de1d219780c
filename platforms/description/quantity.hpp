// Numbers with units, such as "512 MiB" and "5.6 GB/s".
#pragma once

#include <string>
#include <string_view>

#include "cores/support/keys.hpp"

namespace lazuli {

/// The value in bytes, cycles, hertz or bytes a second, exactly. A number without a unit is in
/// those already. Throws UserError, saying what is accepted.
u64 parse_quantity(std::string_view text, Quantity quantity);

/// Text that `parse_quantity` reads back as `value`.
std::string format_quantity(u64 value, Quantity quantity);

}  // namespace lazuli
