// Floating point on the host's FPU. The host's result is used only where it is certain to be the
// guest's and no exception but inexact can have occurred; everything else is interpreted. Inexact
// gathers in the host's own flag, and FPRF, FR and FI are left pending.
#include <cstddef>

#include "cores/ppc/lifter.hpp"

namespace lazuli::ppc {
namespace {

using ir::Code;
using ir::Type;

constexpr ir::Slot pending_slot(std::size_t offset, Type type) {
  return {static_cast<u32>(offsetof(Registers, pending) + offset), type};
}

constexpr bool fused(FloatOp op) { return op >= FloatOp::madd && op <= FloatOp::nmsub; }
constexpr bool subtracts(FloatOp op) { return op == FloatOp::msub || op == FloatOp::nmsub; }
constexpr bool negates(FloatOp op) { return op == FloatOp::nmadd || op == FloatOp::nmsub; }

template <class Value>
Value rounded_to_single(Value value) {
  return {*value.builder, {Code::float_round, Value::type, 0, value.id}};
}

template <class Value>
Value signed_for(FloatOp op, Value value) {
  return mask_bits(value, ~u64{0}, negates(op) ? real_sign : 0);
}

}  // namespace

/// The operation in double precision, without the final negation of nmadd and nmsub.
template <class Value>
Value Lifter::arithmetic(FloatOp op, Value a, Value b, Value c) {
  const auto make = [this](Code code, ir::Id x, ir::Id y = 0, ir::Id z = 0) {
    return Value{*builder_, {code, Value::type, 0, x, y, z}};
  };
  if (fused(op)) {
    return make(subtracts(op) ? Code::float_multiply_subtract : Code::float_multiply_add, a.id,
                c.id, b.id);
  }
  switch (op) {
    case FloatOp::add: return make(Code::float_add, a.id, b.id);
    case FloatOp::sub: return make(Code::float_subtract, a.id, b.id);
    case FloatOp::mul: return make(Code::float_multiply, a.id, c.id);
    case FloatOp::div: return make(Code::float_divide, a.id, b.id);
    case FloatOp::sqrt: return make(Code::float_sqrt, b.id);
    case FloatOp::round: return b;
    default: interpreted_ = true; return b;
  }
}

void Lifter::claim_host_flags(u8 kind) {
  if (claimed_ == kind) return;
  rarely(any_of_bits(get<Word>({offsetof(Registers, barred), Type::byte}), kind));
  claimed_ = kind;
}

/// Erases the last pending status if nothing can have looked at it before this instruction.
void Lifter::drop_unseen_status() {
  if (status_first_ == 0) return;
  for (ir::Id n = status_end_; n < builder_->size(); ++n) {
    if (ir::can_leave((*builder_)[n].code)) return;
  }
  for (ir::Id n = status_first_; n < status_end_; ++n) builder_->erase(n);
}

void Lifter::float_operation(u32 target, FloatOp op, Precision precision, Real a, Real b, Real c) {
  if ((mode_ & mode::float_enables) != 0 || (op >= FloatOp::sqrt && op < FloatOp::to_int)) {
    interpreted_ = true;
    return;
  }
  claim_host_flags(barred::scalar);
  if (op >= FloatOp::to_int) return convert_to_integer(target, op, b);
  drop_unseen_status();

  const bool single = precision == Precision::binary32;
  const bool product = op == FloatOp::mul || fused(op);
  // Rounding twice is harmless for one operation on singles (Figueroa, 1995), but not for two.
  if (single && op != FloatOp::round && !fused(op)) {
    add({Code::need_single, Type::none, 0, a.id, product ? c.id : b.id});
  }
  Real result = arithmetic(op, a, b, c);
  const ir::Id factor = product || op == FloatOp::div ? a.id : 0;
  add({Code::need_ordinary, Type::none, single, result.id, factor, product ? c.id : 0,
       fused(op) ? b.id : 0});
  if (single && fused(op)) {
    add({Code::need_single_rounding, Type::none, subtracts(op), result.id, a.id, c.id, b.id});
  }

  status_first_ = builder_->size();
  put(pending_slot(0, Type::word), id(pending_code(op, precision)));
  if (op != FloatOp::round) put(pending_slot(offsetof(PendingStatus, a), Type::real), a.id);
  if (op != FloatOp::mul) put(pending_slot(offsetof(PendingStatus, b), Type::real), b.id);
  if (product) put(pending_slot(offsetof(PendingStatus, c), Type::real), c.id);
  status_end_ = builder_->size();

  if (single) result = rounded_to_single(result);
  set_fpr(target, signed_for(op, result));
}

void Lifter::convert_to_integer(u32 target, FloatOp op, Real b) {
  const Word integer{*builder_,
                     {Code::float_to_word, Type::word, op == FloatOp::to_int_zero, b.id}};
  put(pending_slot(offsetof(PendingStatus, converted), Type::byte),
      id(pending_code(op, Precision::binary64)));
  put(pending_slot(offsetof(PendingStatus, converted_from), Type::real), b.id);
  set_fpr(target, real_of(*builder_, widen(integer) | u64{0xFFF8'0000} << 32));
}

ir::Word Lifter::quiet_compare(Real a, Real b) {
  return {*builder_,
          {Code::float_order, Type::word, 0, a.id, b.id, 0, 0, ir::packed(cr_ordering(0))}};
}

void Lifter::float_compare(u32 field, Real a, Real b, bool /*ordered*/) {
  const Word result = quiet_compare(a, b);
  put(pending_slot(offsetof(PendingStatus, compared), Type::byte), id(result));
  set_cr_field(field, result);
}

ir::Pair Lifter::pair_operation(FloatOp op, Pair a, Pair b, Pair c) {
  claim_host_flags(barred::paired);
  const Pair result = arithmetic(op, a, b, c);
  add({Code::need_number, Type::none, 0, result.id});
  return op == FloatOp::round ? rounded_to_single(result) : signed_for(op, result);
}

ir::Pair Lifter::splat(u64 bits) {
  return {*builder_, {.code = Code::constant, .type = Type::pair, .imm = bits}};
}

ir::Real Lifter::from_single(Word bits) {
  u64 (*const exact)(u64) = [](u64 single) { return widen_single(narrow(single)); };
  return {
      *builder_,
      {Code::float_from_single, Type::real, 0, id(bits), 0, 0, 0, reinterpret_cast<u64>(exact)}};
}

ir::Word Lifter::to_single(Real value) {
  u64 (*const exact)(u64) = [](u64 bits) -> u64 { return narrow_double(bits); };
  return {*builder_,
          {Code::float_to_single, Type::word, 0, value.id, 0, 0, 0, reinterpret_cast<u64>(exact)}};
}

}  // namespace lazuli::ppc
