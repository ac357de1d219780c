# The 73 instructions of the FP2 unit, which GNU as does not know. bgl-cc puts this file ahead of
# whatever it assembles. A register may be a number, an expression, or a name with or without %.

# With -flto the assembler is given this file more than once. It is skipped by .rept, since
# .if would still read the quoted names below, and warn about them.
.ifdef .Lfp2_first_time
  .set .Lfp2_first_time, 0
.else
  .set .Lfp2_first_time, 1
.endif
.rept .Lfp2_first_time

.irp prefix, f, %f, fr, r, %r, cr, %cr
  .irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
    .set ".Lfp2_name_\prefix\n", \n
  .endr
.endr

# Adds a register to the word being built, in the field that ends `shift` bits from the right.
.macro __fp2_field register, shift, limit=31
  .ifb \register
    .error "an FP2 instruction lacks an operand"
    .exitm
  .endif
  .ifdef ".Lfp2_name_\register"
    .set .Lfp2_number, ".Lfp2_name_\register"
  .else
    .set .Lfp2_number, \register
  .endif
  .if .Lfp2_number < 0 || .Lfp2_number > \limit
    .error "register \register is out of range"
  .endif
  .set .Lfp2_word, .Lfp2_word | .Lfp2_number << \shift
.endm

# Defines an instruction whose operands go to the fields at the given shifts.
.macro __fp2_define2 name, opcode, code, s1, s2
  .macro \name first, second
    .set .Lfp2_word, \opcode << 26 | \code << 1
    __fp2_field \first, \s1
    __fp2_field \second, \s2
    .long .Lfp2_word
  .endm
.endm

.macro __fp2_define3 name, opcode, code, s1, s2, s3, limit=31
  .macro \name first, second, third
    .set .Lfp2_word, \opcode << 26 | \code << 1
    __fp2_field \first, \s1, \limit
    __fp2_field \second, \s2
    __fp2_field \third, \s3
    .long .Lfp2_word
  .endm
.endm

.macro __fp2_tacb name, opcode, code
  .macro \name t, a, c, b
    .set .Lfp2_word, \opcode << 26 | \code << 1
    __fp2_field \t, 21
    __fp2_field \a, 16
    __fp2_field \c, 6
    __fp2_field \b, 11
    .long .Lfp2_word
  .endm
.endm

# Runs of instructions whose codes go up in equal steps.
.macro __fp2_run form, code, step, name, others:vararg
  \form \name, (\code)
  .ifnb \others
    __fp2_run \form, (\code+\step), \step, \others
  .endif
.endm
.macro __fp2_multiply_add name, code
  __fp2_tacb \name, 0, \code
.endm
.macro __fp2_asymmetric name, code
  __fp2_tacb \name, 4, \code
.endm
.macro __fp2_multiply name, code
  __fp2_define3 \name, 0, \code, 21, 16, 6
.endm
.macro __fp2_add name, code
  __fp2_define3 \name, 0, \code, 21, 16, 11
.endm
.macro __fp2_unary name, code
  __fp2_define2 \name, 0, \code, 21, 11
.endm
.macro __fp2_memory name, code
  __fp2_define3 \name, 31, \code, 21, 16, 11
.endm

__fp2_multiply_add fpsel, 5
__fp2_run __fp2_multiply, 8, 1, fpmul, fxmul, fxpmul, fxsmul
__fp2_run __fp2_add, 12, 1, fpadd, fpsub
__fp2_run __fp2_unary, 14, 1, fpre, fprsqrte
__fp2_run __fp2_multiply_add, 16, 1, fpmadd, fxmadd, fxcpmadd, fxcsmadd
__fp2_run __fp2_multiply_add, 20, 1, fpnmadd, fxnmadd, fxcpnmadd, fxcsnmadd
__fp2_run __fp2_multiply_add, 24, 1, fpmsub, fxmsub, fxcpmsub, fxcsmsub
__fp2_run __fp2_multiply_add, 28, 1, fpnmsub, fxnmsub, fxcpnmsub, fxcsnmsub
__fp2_run __fp2_asymmetric, 24, 1, fxcpnpma, fxcsnpma, fxcpnsma, fxcsnsma
__fp2_run __fp2_asymmetric, 28, 1, fxcxma, fxcxnpma, fxcxnsma, fxcxnms

__fp2_run __fp2_unary, 32, 64, fpmr, fpabs, fpneg, fpnabs, fsmr, fsabs, fsneg, fsnabs, fxmr
__fp2_run __fp2_unary, 576, 128, fpctiw, fpctiwz
__fp2_run __fp2_unary, 800, 128, fsmtp, fsmfp
__fp2_unary fprsp, 192
__fp2_define3 fscmp, 0, 320, 23, 16, 11, 7

__fp2_run __fp2_memory, 142, 32, lfssx, lfssux, lfsdx, lfsdux
__fp2_run __fp2_memory, 270, 32, lfxsx, lfxsux, lfxdx, lfxdux
__fp2_run __fp2_memory, 398, 32, lfpsx, lfpsux, lfpdx, lfpdux
__fp2_memory stfpiwx, 526
__fp2_run __fp2_memory, 654, 32, stfssx, stfssux, stfsdx, stfsdux
__fp2_run __fp2_memory, 782, 32, stfxsx, stfxsux, stfxdx, stfxdux
__fp2_run __fp2_memory, 910, 32, stfpsx, stfpsux, stfpdx, stfpdux

.endr
