#include "tests/cores/rig/fp2_table.hpp"

#include <fmt/core.h>

namespace lazuli::test {
namespace {

constexpr Fp2Instruction table[] = {
    {"fpmul", 0, 8, "TAC", "mul Ap Cp", "mul As Cs"},
    {"fxmul", 0, 9, "TAC", "mul As Cp", "mul Ap Cs"},
    {"fxpmul", 0, 10, "TAC", "mul Ap Cp", "mul Ap Cs"},
    {"fxsmul", 0, 11, "TAC", "mul As Cp", "mul As Cs"},
    {"fpmadd", 0, 16, "TACB", "madd Ap Cp Bp", "madd As Cs Bs"},
    {"fxmadd", 0, 17, "TACB", "madd As Cp Bp", "madd Ap Cs Bs"},
    {"fxcpmadd", 0, 18, "TACB", "madd Ap Cp Bp", "madd Ap Cs Bs"},
    {"fxcsmadd", 0, 19, "TACB", "madd As Cp Bp", "madd As Cs Bs"},
    {"fpnmadd", 0, 20, "TACB", "nmadd Ap Cp Bp", "nmadd As Cs Bs"},
    {"fxnmadd", 0, 21, "TACB", "nmadd As Cp Bp", "nmadd Ap Cs Bs"},
    {"fxcpnmadd", 0, 22, "TACB", "nmadd Ap Cp Bp", "nmadd Ap Cs Bs"},
    {"fxcsnmadd", 0, 23, "TACB", "nmadd As Cp Bp", "nmadd As Cs Bs"},
    {"fpmsub", 0, 24, "TACB", "msub Ap Cp Bp", "msub As Cs Bs"},
    {"fxmsub", 0, 25, "TACB", "msub As Cp Bp", "msub Ap Cs Bs"},
    {"fxcpmsub", 0, 26, "TACB", "msub Ap Cp Bp", "msub Ap Cs Bs"},
    {"fxcsmsub", 0, 27, "TACB", "msub As Cp Bp", "msub As Cs Bs"},
    {"fpnmsub", 0, 28, "TACB", "nmsub Ap Cp Bp", "nmsub As Cs Bs"},
    {"fxnmsub", 0, 29, "TACB", "nmsub As Cp Bp", "nmsub Ap Cs Bs"},
    {"fxcpnmsub", 0, 30, "TACB", "nmsub Ap Cp Bp", "nmsub Ap Cs Bs"},
    {"fxcsnmsub", 0, 31, "TACB", "nmsub As Cp Bp", "nmsub As Cs Bs"},
    {"fpsel", 0, 5, "TACB", "sel Ap Cp Bp", "sel As Cs Bs"},
    {"fpadd", 0, 12, "TAB", "add Ap Bp", "add As Bs"},
    {"fpsub", 0, 13, "TAB", "sub Ap Bp", "sub As Bs"},
    {"fpre", 0, 14, "TB", "re Bp", "re Bs"},
    {"fprsqrte", 0, 15, "TB", "rsqrte Bp", "rsqrte Bs"},
    {"fpmr", 0, 32, "TB", "mr Bp", "mr Bs"},
    {"fpabs", 0, 96, "TB", "abs Bp", "abs Bs"},
    {"fpneg", 0, 160, "TB", "neg Bp", "neg Bs"},
    {"fprsp", 0, 192, "TB", "rsp Bp", "rsp Bs"},
    {"fpnabs", 0, 224, "TB", "nabs Bp", "nabs Bs"},
    {"fpctiw", 0, 576, "TB", "ctiw Bp", "ctiw Bs"},
    {"fpctiwz", 0, 704, "TB", "ctiwz Bp", "ctiwz Bs"},
    {"fsmr", 0, 288, "TB", "", "mr Bs"},
    {"fsabs", 0, 352, "TB", "", "abs Bs"},
    {"fsneg", 0, 416, "TB", "", "neg Bs"},
    {"fsnabs", 0, 480, "TB", "", "nabs Bs"},
    {"fxmr", 0, 544, "TB", "mr Bs", "mr Bp"},
    {"fsmtp", 0, 800, "TB", "mr Bs", ""},
    {"fsmfp", 0, 928, "TB", "", "mr Bp"},
    {"fscmp", 0, 320, "FAB"},
    {"fxcpnpma", 4, 24, "TACB", "nmsub Ap Cp Bp", "madd Ap Cs Bs"},
    {"fxcsnpma", 4, 25, "TACB", "nmsub As Cp Bp", "madd As Cs Bs"},
    {"fxcpnsma", 4, 26, "TACB", "madd Ap Cp Bp", "nmsub Ap Cs Bs"},
    {"fxcsnsma", 4, 27, "TACB", "madd As Cp Bp", "nmsub As Cs Bs"},
    {"fxcxma", 4, 28, "TACB", "madd As Cs Bp", "madd As Cp Bs"},
    {"fxcxnpma", 4, 29, "TACB", "nmsub As Cs Bp", "madd As Cp Bs"},
    {"fxcxnsma", 4, 30, "TACB", "madd As Cs Bp", "nmsub As Cp Bs"},
    {"fxcxnms", 4, 31, "TACB", "nmsub As Cs Bp", "nmsub As Cp Bs"},
    {"lfssx", 31, 142, "TAB"},
    {"lfssux", 31, 174, "TAB"},
    {"lfsdx", 31, 206, "TAB"},
    {"lfsdux", 31, 238, "TAB"},
    {"lfxsx", 31, 270, "TAB"},
    {"lfxsux", 31, 302, "TAB"},
    {"lfxdx", 31, 334, "TAB"},
    {"lfxdux", 31, 366, "TAB"},
    {"lfpsx", 31, 398, "TAB"},
    {"lfpsux", 31, 430, "TAB"},
    {"lfpdx", 31, 462, "TAB"},
    {"lfpdux", 31, 494, "TAB"},
    {"stfssx", 31, 654, "TAB"},
    {"stfssux", 31, 686, "TAB"},
    {"stfsdx", 31, 718, "TAB"},
    {"stfsdux", 31, 750, "TAB"},
    {"stfxsx", 31, 782, "TAB"},
    {"stfxsux", 31, 814, "TAB"},
    {"stfxdx", 31, 846, "TAB"},
    {"stfxdux", 31, 878, "TAB"},
    {"stfpsx", 31, 910, "TAB"},
    {"stfpsux", 31, 942, "TAB"},
    {"stfpdx", 31, 974, "TAB"},
    {"stfpdux", 31, 1006, "TAB"},
    {"stfpiwx", 31, 526, "TAB"},
};
static_assert(std::size(table) == 73);

int field_shift(char operand) {
  switch (operand) {
    case 'F': return 23;
    case 'T': return 21;
    case 'A': return 16;
    case 'B': return 11;
    default: return 6;
  }
}

}  // namespace

std::span<const Fp2Instruction> fp2_instructions() { return table; }

std::string fp2_macros() {
  std::string text;
  for (const Fp2Instruction& row : table) {
    std::string parameters;
    std::string fields;
    for (const char operand : row.operands) {
      parameters += fmt::format(" {}", operand);
      fields += fmt::format(" | (\\{} << {})", operand, field_shift(operand));
    }
    text += fmt::format(".macro {}{}\n.long {}{}\n.endm\n", row.name, parameters,
                        row.opcode << 26 | row.extended << 1, fields);
  }
  return text;
}

}  // namespace lazuli::test
