/* What a port to one machine supplies to the rest of the kernel. */
#ifndef PORT_H
#define PORT_H

#include <asm/ptrace.h>

#include "firmware/kernel/bgl/port_types.h"
#include "firmware/kernel/kernel.h"
#include "hw/file_call.h"

struct Thread;
struct Signal;

Ticks port_now(void);

/* Asks for an interrupt, and so a call of `schedule`, no later than `deadline`. */
void port_set_timer(Ticks deadline);

/* No thread can run. Returns once the timer or a device has interrupted, if ever. */
void port_idle(void);

void port_save_floats(struct FloatState* state);
void port_restore_floats(const struct FloatState* state);

/* A PR_FP_EXC_ value. */
void port_set_float_traps(struct pt_regs* registers, Word mode);
Word port_float_traps(const struct pt_regs* registers);

/* Makes the current thread enter a handler, which returns to the signal mask `mask`. */
long port_enter_handler(const struct Signal* signal, Word handler, bool with_info, Word stack,
                        uint64_t mask);

/* Both take whole pages. */
void port_zero(Word address, Word size);
void port_make_executable(Word address, Word size);

void port_make_text_writable(void);

/* How many bytes from `address` on are memory that the port has given to the program. */
Word port_extra_memory(Word address);

_Noreturn void port_exit(int status);
_Noreturn void port_fatal(const struct pt_regs* registers, const struct Signal* signal);

/* The transport of file calls. The buffers have been checked, and may be the kernel's own. */
struct Shipment {
  struct FileCall call;
  const void* input;
  Word input_size;
  void* output;
  Word output_size;
};

/* Returns the call's result. */
long ship(const struct Shipment* shipment);

/* The most that one call can read or write at `address`. */
Word shippable_size(Word address);

#endif
