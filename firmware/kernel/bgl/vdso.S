/* The code that signal handlers and coprocessor calls return to. It is a shared object for the sake
 * of its unwind tables: without them GCC's unwinder aborts at a signal frame, and pthread_cancel
 * has to pass through one. */
#define __ASSEMBLY__ /* How Linux's headers tell. */
#include <asm/ptrace.h>
#include <asm/unistd.h>

#include "firmware/kernel/bgl/vdso.h"
#include "hw/bgl_calls.h"

#define DW_CFA_def_cfa_expression 0x0F
#define DW_CFA_expression 0x10
#define DW_OP_deref 0x06
#define DW_OP_plus_uconst 0x23
#define DW_OP_breg1 0x71
#define LEB128(value) ((value) & 0x7F) | 0x80, (value) >> 7

/* Seven bytes that work out an address in the struct mcontext. */
#define IN_CONTEXT(pointer, offset) \
  DW_OP_breg1, LEB128(pointer), DW_OP_deref, DW_OP_plus_uconst, LEB128(offset)

#define COLUMN_F0 32
#define COLUMN_LR 65
#define COLUMN_PC 67
#define COLUMN_CR 70

.macro saved pointer, column, offset
	.cfi_escape DW_CFA_expression, \column, 7, IN_CONTEXT(\pointer, \offset)
.endm

.macro leave_frame place, pointer, call
	.org	\place - 4
	.cfi_startproc simple
	.cfi_signal_frame
	.cfi_return_column COLUMN_PC
	.cfi_escape DW_CFA_def_cfa_expression, 8, IN_CONTEXT(\pointer, 4 * PT_R1), DW_OP_deref
	.irp n, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
	saved	\pointer, \n, (4 * \n)
	saved	\pointer, (COLUMN_F0 + \n), (MCONTEXT_FLOATS + 8 * \n)
	.endr
	saved	\pointer, COLUMN_LR, (4 * PT_LNK)
	saved	\pointer, COLUMN_PC, (4 * PT_NIP)
	saved	\pointer, COLUMN_CR, (4 * PT_CCR)
	nop	/* An unwinder looks up the byte before a return address. */
	li	%r0, \call
	sc
	.cfi_endproc
.endm

	.text
	leave_frame VDSO_SIGRETURN, CLASSIC_FRAME_REGISTERS, __NR_sigreturn
	leave_frame VDSO_RT_SIGRETURN, RT_FRAME_REGISTERS, __NR_rt_sigreturn

	.org	VDSO_COPROCESSOR_RETURN
	li	%r0, BGL_CALL_COPROCESSOR_RETURN
	sc
