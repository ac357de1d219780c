// What the instruction families share.
#pragma once

#include <algorithm>
#include <functional>

#include "cores/ppc/interpreter.hpp"
#include "cores/ppc/lifter.hpp"

namespace lazuli::ppc {

template <class Machine>
using WordOf = typename std::remove_reference_t<Machine>::Word;

/// Book E's (RA|0).
template <class M>
WordOf<M> base(M& m, Fields f) {
  return f.ra() == 0 ? WordOf<M>{0} : m.gpr(f.ra());
}

/// Sets a register and, if `record`, CR0. It comes last, because CR0 copies XER[SO].
template <class M>
void result(M& m, u32 target, WordOf<M> value, bool record) {
  m.set_gpr(target, value);
  if (record) m.compare_constant(0, true, target, 0);
}

template <class M>
WordOf<M> indexed_address(M& m, Fields f) {
  const auto first = base(m, f);
  return first + m.gpr(f.rb());
}

enum class Form : u8 { displaced, displaced_update, indexed, indexed_update };

/// The row of a load or store in one of its addressing forms. `Access` is a lambda of (machine,
/// register number, address).
template <Form form, class Access>
Instruction memory_row(std::string_view name, Encoding encoding, Operand data, Work work,
                       unsigned traits, Access /*access*/) {
  constexpr bool indexed = form == Form::indexed || form == Form::indexed_update;
  constexpr bool update = form == Form::displaced_update || form == Form::indexed_update;
  const Operand base_register = update ? updated(Field::ra) : in(Field::ra_or_zero);
  std::vector<Operand> operands{data, base_register, in(Field::rb)};
  if (!indexed) operands = {data, number(Field::displacement), base_register};
  return {name, encoding, operands, work, traits, [](auto& m, Fields f) {
            const auto address = indexed ? indexed_address(m, f) : base(m, f) + f.si();
            Access{}(m, f.rt(), address);
            if (!update || m.faulted()) return;
            // Adding again, where that gives the same, saves translated code a register.
            const bool again = !indexed && f.ra() != f.rt();
            m.set_gpr(f.ra(), again ? base(m, f) + f.si() : address);
          }};
}

/// The indexed form with extended opcode `extended`, and the update form 32 above it.
template <class Access>
void add_indexed(Instructions& rows, std::string_view name, std::string_view update_name,
                 u32 extended, Operand data, Work work, unsigned traits, Access access) {
  rows.push_back(memory_row<Form::indexed>(name, x_form(31, extended), data, work, traits, access));
  rows.push_back(memory_row<Form::indexed_update>(update_name, x_form(31, extended + 32), data,
                                                  work, traits, access));
}

/// All four forms of a classic load or store, whose encodings follow from its primary opcode.
template <class Access>
void add_all_forms(Instructions& rows, const std::array<std::string_view, 4>& names, u32 opcode,
                   Operand data, Work work, unsigned traits, Access access) {
  rows.push_back(
      memory_row<Form::displaced>(names[0], primary(opcode), data, work, traits, access));
  rows.push_back(memory_row<Form::displaced_update>(names[1], primary(opcode + 1), data, work,
                                                    traits, access));
  add_indexed(rows, names[2], names[3], 23 + (opcode - 32) * 32, data, work, traits, access);
}

}  // namespace lazuli::ppc
