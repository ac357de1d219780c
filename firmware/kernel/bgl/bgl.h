/* What the parts of the Blue Gene/L port share.
 *
 * Core 0 owns the kernel's data. The L1s are not coherent, so core 1 writes only SRAM and what is
 * marked PER_CORE, and reads the rest as it was when its coprocessor call began. */
#ifndef BGL_H
#define BGL_H

#include "firmware/kernel/bgl/vdso.h"
#include "firmware/kernel/signals.h"
#include "hw/bgl_boot.h"
#include "hw/bgl_mailbox.h"
#include "hw/bic.h"
#include "hw/ppc440.h"

#define DCBZ_SIZE 32 /* Whatever the length of a line. */
#define MAX_CACHE_LINE 256
#define PER_CORE _Alignas(MAX_CACHE_LINE)

#define USER_MSR (MSR_EE | MSR_PR | MSR_FP | MSR_ME)

extern const char vdso_image[];
static inline Word in_vdso(Word offset) { return VDSO_ADDRESS + VDSO_TEXT + offset; }

static inline unsigned core_number(void) { return mfspr(SPR_PIR); }
static inline void finish_accesses(void) { __asm__ volatile("msync" : : : "memory"); }
static inline void forget_instructions(void) {
  __asm__ volatile("iccci 0,0; isync" : : : "memory");
}

/* A cached copy. */
extern struct BglPersonality personality;

/* entry.S */
_Noreturn void resume(struct pt_regs* registers);
void wait_for_interrupt(void);
long access_program_dcr(Word number, uint32_t* value, bool write);

/* fpu.S. The last two convert as loads and stores do, and change f0. */
void clear_float_status(void);
uint64_t widen_single(uint32_t value);
uint32_t narrow_double(uint64_t value);

/* Called by entry.S. */
_Noreturn void start_core(const struct BglPersonality* given);
struct pt_regs* trap(struct pt_regs* registers);

/* tlb.c. The map follows from `layout` and the scratchpad, and is loaded again if they change. */
void plan_layout(void);
void load_map(void);
Word scratchpad_size(void);
bool is_in_program_ddr(Word address);
Word physical_address(Word address);

/* cache.c. Both leave the lines out of the L1, written back. */
void flush_data(Word address, Word size);
void flush_all_data(void);
long sys_invalidate_data(Word address, Word size);

/* interrupts.c. Sleeps, deaf to all else, until a source of the BIC is set, then clears it. */
void await_source(uint32_t source);
void listen_to_coprocessor(void);
void take_interrupts(void);

/* mailbox.c */
void note_waiting(struct BglWaiting waiting);

/* emulate.c. True if the instruction is done; else `fault` may have been replaced. */
bool emulate_privileged(struct pt_regs* registers);
bool emulate_misaligned(struct pt_regs* registers, struct Signal* fault);

/* signal_frames.c */
long sys_sigreturn(void);
long sys_rt_sigreturn(void);
long sys_swapcontext(Word old_context, Word new_context, Word size);

/* calls.c */
long system_call(struct pt_regs* registers);

/* coprocessor.c */
#define COPROCESSOR_DONE BGL_BIC_SIGNAL(0, 0)
#define COPROCESSOR_START BGL_BIC_SIGNAL(1, 0)
long sys_coprocessor_start(Word function, Word argument, Word stack);
long sys_coprocessor_join(Word result);
bool coprocessor_is_busy(void);
void coprocessor_finished(void);
_Noreturn void coprocessor_return(Word result);
_Noreturn void coprocessor_serve(void);

#endif
