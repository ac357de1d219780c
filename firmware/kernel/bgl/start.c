/* From the boot loader to the program's first instruction. */
#include <asm/cputable.h>

#include "firmware/kernel/bgl/bgl.h"
#include "firmware/kernel/process.h"

_Static_assert(offsetof(struct BglPersonality, kernel_entry) == BGL_PERSONALITY_KERNEL_ENTRY &&
                   offsetof(struct BglPersonality, scratchpad_size) ==
                       BGL_PERSONALITY_SCRATCHPAD_SIZE &&
                   offsetof(struct BglMailbox, body) == BGL_MAILBOX_BODY,
               "the boot loader reads these by offset");

struct BglPersonality personality;

void start_core(const struct BglPersonality* given) {
  if (core_number() != 0) coprocessor_serve();

  personality = *given;
  const struct BglProgram* program = &personality.program;
  if (program->entry == 0) port_exit(0);
  plan_layout();
  load_map();
  clock_start(personality.clock_hz, personality.epoch);
  process_start(&(struct Program){
      .entry = program->entry,
      .headers = program->headers,
      .header_count = program->header_count,
      .strings = (const char*)program->strings,
      .strings_size = program->strings_size,
      .argument_count = program->argument_count,
      .environment_count = program->environment_count,
      .hardware_features = PPC_FEATURE_32 | PPC_FEATURE_HAS_FPU | PPC_FEATURE_HAS_MMU |
                           PPC_FEATURE_HAS_4xxMAC | PPC_FEATURE_BOOKE,
      .vdso = VDSO_ADDRESS,
      .zeroed_block = DCBZ_SIZE,
      .memory_size = personality.memory_size,
      .node = personality.node,
      .node_count = personality.node_count,
      .seed = (uint64_t)personality.random_seed[0] << 32 | personality.random_seed[1]});
  current->registers.msr = USER_MSR;
  resume(&current->registers);
}
