#include "tests/cores/rig/float_model.hpp"

#include <fmt/core.h>

#include <bit>
#include <map>

namespace lazuli::test {
namespace {

using ppc::FloatOp;
using ppc::Precision;
namespace fpscr = ppc::fpscr;

struct Operation {
  std::string_view name;
  std::string_view operands;
  std::optional<FloatOp> op;
  bool has_single = false;
};

constexpr Operation operations[] = {{"add", "TAB", FloatOp::add, true},
                                    {"sub", "TAB", FloatOp::sub, true},
                                    {"mul", "TAC", FloatOp::mul, true},
                                    {"div", "TAB", FloatOp::div, true},
                                    {"madd", "TACB", FloatOp::madd, true},
                                    {"msub", "TACB", FloatOp::msub, true},
                                    {"nmadd", "TACB", FloatOp::nmadd, true},
                                    {"nmsub", "TACB", FloatOp::nmsub, true},
                                    {"rsp", "TB", FloatOp::round},
                                    {"ctiw", "TB", FloatOp::to_int},
                                    {"ctiwz", "TB", FloatOp::to_int_zero},
                                    {"sel", "TACB"},
                                    {"mr", "TB"},
                                    {"neg", "TB"},
                                    {"abs", "TB"},
                                    {"nabs", "TB"}};

std::optional<u64> compute(const Operation& operation, bool single, const Operands& in,
                           u32& status) {
  constexpr u64 sign = u64{1} << 63;
  if (operation.op) {
    single = single || operation.op == FloatOp::round;
    return reference_float(*operation.op, single ? Precision::binary32 : Precision::binary64, in.a,
                           in.b, in.c, status);
  }
  if (operation.name == "sel") return std::bit_cast<double>(in.a) >= 0 ? in.c : in.b;
  if (operation.name == "neg") return in.b ^ sign;
  if (operation.name == "abs") return in.b & ~sign;
  return operation.name == "nabs" ? in.b | sign : in.b;
}

void set_field(u32& word, u32 field, u32 value) {
  word = (word & ~(0xF000'0000 >> 4 * field)) | value << (28 - 4 * field);
}

/// A random number for each operand letter. Half the time A, B and C are an aligned run of three
/// registers, where a test can put related operands.
class Fields {
 public:
  explicit Fields(Random& random) : numbers_{{'F', random.below(8)}} {
    for (const char letter : {'T', 'A', 'B', 'C'}) {
      numbers_[letter] = random.below(FloatState::registers);
    }
    if (random.one_in(2)) return;
    numbers_['A'] -= numbers_['A'] % 3;
    numbers_['B'] = numbers_['A'] + 1;
    numbers_['C'] = numbers_['A'] + 2;
  }

  u32 operator[](char letter) const { return numbers_.at(letter); }

  [[nodiscard]] std::string text(std::string mnemonic, std::string_view operands) const {
    for (const char letter : operands) {
      mnemonic += fmt::format("{}{}", letter == operands[0] ? ' ' : ',', (*this)[letter]);
    }
    return mnemonic;
  }

 private:
  std::map<char, u32> numbers_;
};

/// Makes the step its own record form, now and then.
FloatStep maybe_record(Random& random, FloatStep step) {
  if (!random.one_in(8)) return step;
  return {step.text.insert(step.text.find(' '), "."), [apply = step.apply](FloatState& state) {
            apply(state);
            set_field(state.cr, 1, state.fpscr >> 28);
          }};
}

/// One half of an FP2 result, from its description in the table.
u64 half(std::string_view description, const Fields& fields, const FloatState& state) {
  const std::string_view name = description.substr(0, description.find(' '));
  const auto input = [&](char letter) {
    const std::size_t at = description.find(letter);
    if (at == std::string_view::npos) return u64{0};
    return state.f[fields[letter]][description[at + 1] == 's' ? 1 : 0];
  };
  u32 status = state.fpscr & fpscr::rn;
  return compute(*std::ranges::find(operations, name, &Operation::name), false,
                 {input('A'), input('B'), input('C')}, status)
      .value();
}

/// FEX and VX cannot be written.
void write_status(FloatState& state, u32 value) { state.fpscr = reference_status(value); }

}  // namespace

FloatStep scalar_step(Random& random) {
  const Fields r(random);
  if (random.one_in(12)) {
    const bool ordered = random.one_in(2);
    return {r.text(ordered ? "fcmpo" : "fcmpu", "FAB"), [=](FloatState& s) {
              set_field(s.cr, r['F'],
                        reference_compare(s.f[r['A']][0], s.f[r['B']][0], ordered, s.fpscr));
            }};
  }
  const Operation& operation = random.among(operations);
  const bool single = operation.has_single && random.one_in(2);
  const std::string name = fmt::format("f{}{}", operation.name, single ? "s" : "");
  return maybe_record(random, {r.text(name, operation.operands), [=](FloatState& s) {
                                 const Operands in{s.f[r['A']][0], s.f[r['B']][0], s.f[r['C']][0]};
                                 u64& target = s.f[r['T']][0];
                                 target = compute(operation, single, in, s.fpscr).value_or(target);
                               }});
}

FloatStep status_step(Random& random) {
  const u32 field = random.below(8);
  const u32 other = random.below(8);
  const u32 value = random.below(field == 5 ? 8 : 16);  // bit 20 is reserved
  const u32 bit = (21 + random.below(31)) % 32;
  const u32 mask = 0xF000'0000 >> 4 * field;
  const auto set = [=](FloatState& s) {
    write_status(s, (s.fpscr & ~mask) | value << (28 - 4 * field));
  };
  switch (random.below(7)) {
    case 0: return maybe_record(random, {fmt::format("mtfsfi {},{}", field, value), set});
    case 1:
      return {fmt::format("setf f31,{:#x}; mtfsf {},f31", ~mask | value << (28 - 4 * field),
                          0x80 >> field),
              set};
    case 2:
      return maybe_record(random, {fmt::format("mtfsb0 {}", bit), [=](FloatState& s) {
                                     write_status(s, s.fpscr & ~ibm_bit(bit));
                                   }});
    case 3:
      return maybe_record(random, {fmt::format("mtfsb1 {}", bit), [=](FloatState& s) {
                                     const u32 raised = ibm_bit(bit) & fpscr::exceptions;
                                     write_status(s,
                                                  reference_status(s.fpscr, raised) | ibm_bit(bit));
                                   }});
    case 4:
      return {fmt::format("mcrfs {},{}", other, field), [=](FloatState& s) {
                set_field(s.cr, other, ibm_field(s.fpscr, 4 * field, 4 * field + 3));
                write_status(s, s.fpscr & ~(mask & (fpscr::exceptions | fpscr::fx)));
              }};
    case 5:
      return {"setf f31,0; mtfsf 0xFC,f31", [](FloatState& s) { write_status(s, s.fpscr & 0xFF); }};
    default:
      return {"mffs f31; stfd f31,0(0); lwz r2,4(0); mtcr r2",
              [](FloatState& s) { s.cr = s.fpscr; }};
  }
}

bool is_modelled(const Fp2Instruction& row) {
  return row.opcode != 31 && row.name != "fpre" && row.name != "fprsqrte";
}

FloatStep fp2_step(Random& random, const Fp2Instruction& row) {
  const Fields r(random);
  return {r.text(std::string(row.name), row.operands), [=](FloatState& s) {
            const FloatState before = s;
            if (!row.primary.empty()) s.f[r['T']][0] = half(row.primary, r, before);
            if (!row.secondary.empty()) s.f[r['T']][1] = half(row.secondary, r, before);
            if (row.name != "fscmp") return;
            u32 ignored = 0;
            set_field(s.cr, r['F'],
                      reference_compare(s.f[r['A']][1], s.f[r['B']][1], false, ignored));
          }};
}

}  // namespace lazuli::test
