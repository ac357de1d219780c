#include "cores/ppc/interpreter.hpp"

#include <algorithm>
#include <cstring>

namespace lazuli::ppc {
namespace {

static_assert(std::endian::native == std::endian::little, "Big-endian hosts are not supported");

u32 swapped(u32 value) { return __builtin_bswap32(value); }
u64 swapped(u64 value) { return __builtin_bswap64(value); }

/// The status that the operation coded in `code` would leave, starting from `status`.
u32 replay(u8 code, Real a, Real b, Real c, u32 status) {
  exact_float(static_cast<FloatOp>(code / 2 - 1), static_cast<Precision>(code % 2), a.bits, b.bits,
              c.bits, status);
  return status;
}

constexpr u32 merged(u32 old, u32 fresh, u32 mask) { return (old & ~mask) | (fresh & mask); }

}  // namespace

template <class T>
T Interpreter::read(u32 address, u32 size, u8 flags) {
  T raw = 0;
  transfer(address, reinterpret_cast<u8*>(&raw), size, ir::access::read | flags);
  return (flags & ir::access::reversed) != 0 ? raw : swapped(raw) >> (8 * (sizeof raw - size));
}

template <class T>
void Interpreter::write(u32 address, u32 size, T value, u8 flags) {
  if ((flags & ir::access::reversed) == 0) value = swapped(T{value << (8 * (sizeof value - size))});
  transfer(address, reinterpret_cast<u8*>(&value), size, ir::access::write | flags);
}

u32 Interpreter::load(u32 address, u32 size, u8 flags) { return read<u32>(address, size, flags); }
u64 Interpreter::load_wide(u32 address) { return read<u64>(address, 8, ir::access::aligned); }
Real Interpreter::load_real(u32 address) { return {load_wide(address)}; }

RealPair Interpreter::load_pair(u32 address) {
  std::array<u64, 2> raw{};
  transfer(address, reinterpret_cast<u8*>(raw.data()), 16, ir::access::read | ir::access::aligned);
  return {{swapped(raw[0])}, {swapped(raw[1])}};
}

void Interpreter::store(u32 address, u32 size, u32 value, u8 flags) {
  write(address, size, value, flags);
}
void Interpreter::store_wide(u32 address, u64 value) {
  write(address, 8, value, ir::access::aligned);
}
void Interpreter::store_real(u32 address, Real value) { store_wide(address, value.bits); }

void Interpreter::store_pair(u32 address, Pair value) {
  std::array raw{swapped(value.first.bits), swapped(value.second.bits)};
  transfer(address, reinterpret_cast<u8*>(raw.data()), 16, ir::access::write | ir::access::aligned);
}

u32 Interpreter::xer() const {
  return u32{r->so} << 31 | u32{r->ov} << 30 | u32{r->ca} << 29 | r->string_count;
}

void Interpreter::set_xer(u32 value) {
  r->so = static_cast<u8>(ibm_field(value, 0, 0));
  r->ov = static_cast<u8>(ibm_field(value, 1, 1));
  set_ca(ibm_field(value, 2, 2));
  r->string_count = static_cast<u8>(ibm_field(value, 25, 31));
}

u32 Interpreter::fpscr() {
  PendingStatus& pending = r->pending;
  u32& status = r->fpscr;
  constexpr u32 rounding = fpscr::fr | fpscr::fi;
  if (pending.operation != 0) {
    status = merged(status, replay(pending.operation, pending.a, pending.b, pending.c, status),
                    fpscr::fprf | rounding);
  }
  if (pending.converted != 0) {
    status =
        merged(status, replay(pending.converted, {}, pending.converted_from, {}, status), rounding);
  }
  if (pending.compared != 0) status = merged(status, u32{pending.compared} << 12, fpscr::fpcc);
  pending.operation = pending.compared = pending.converted = 0;
  return status;
}

void Interpreter::set_fpscr(u32 value) {
  fpscr();
  constexpr u32 reserved_bit = ibm_bit(20);
  r->fpscr = fpscr::summarise(value & ~reserved_bit);
  bar(barred::paired);
}

void Interpreter::bar(u8 kind) const { r->barred = (r->fpscr & fpscr::xx) != 0 ? 0 : kind; }

void Interpreter::float_operation(u32 target, FloatOp op, Precision precision, Real a, Real b,
                                  Real c) {
  // With no exception enabled, arithmetic replaces all that is pending.
  if (op >= FloatOp::to_int || (r->fpscr & fpscr::enables) != 0) fpscr();
  r->pending.operation = r->pending.compared = r->pending.converted = 0;
  if (const auto result = exact_float(op, precision, a.bits, b.bits, c.bits, r->fpscr)) {
    set_fpr(target, {*result});
  }
  bar(barred::paired);
}

void Interpreter::float_compare(u32 field, Real a, Real b, bool ordered) {
  fpscr();
  set_cr_field(field, exact_compare(a.bits, b.bits, ordered, r->fpscr));
}

u32 Interpreter::quiet_compare(Real a, Real b) {
  u32 status = r->fpscr;
  return exact_compare(a.bits, b.bits, false, status);
}

RealPair Interpreter::pair_operation(FloatOp op, Pair a, Pair b, Pair c) {
  bar(barred::scalar);
  const Precision precision = op == FloatOp::round ? Precision::binary32 : Precision::binary64;
  const auto half = [&](unsigned n) {
    u32 status = r->fpscr & fpscr::rn;
    return Real{
        exact_float(op, precision, lane(a, n).bits, lane(b, n).bits, lane(c, n).bits, status)
            .value_or(0)};
  };
  return {half(0), half(1)};
}

}  // namespace lazuli::ppc
