/* Keeping the L1s in step with memory, which no hardware does on this chip. */
#include "firmware/kernel/bgl/bgl.h"
#include "firmware/kernel/memory.h"

#define EACH_BLOCK(instruction, start, end, step)               \
  for (Word block_ = (start); block_ < (end); block_ += (step)) \
  __asm__ volatile(instruction " 0,%0" : : "r"(block_) : "memory")

/* Replacement is round-robin, so reading a cache's worth of lines that all miss pushes out all
 * others. The last flush's lines would hit, so two windows of the blind device take turns. */
void flush_all_data(void) {
  const Word size = personality.l1d_size;
  const Word line = personality.l1d_line;
  const Word window = mfspr(SPR_SPRG(3)) == 0 ? size : 0;
  mtspr(SPR_SPRG(3), window);
  finish_accesses();
  for (Word offset = 0; offset < size; offset += line) {
    (void)*(const volatile Word*)(BGL_BLIND_BASE + window + offset);
  }
  finish_accesses();
}

void flush_data(Word address, Word size) {
  if (size > 4 * personality.l1d_size) return flush_all_data();
  const Word line = personality.l1d_line;
  EACH_BLOCK("dcbf", align_down(address, line), address + size, line);
  finish_accesses();
}

/* A line that is only partly inside the range holds other data too, so it is written back. */
long sys_invalidate_data(Word address, Word size) {
  if (size == 0) return 0;
  TRY(check_writable(address, size));
  const Word line = personality.l1d_line;
  const Word end = address + size;
  if (address % line != 0) flush_data(address, 1);
  if (end % line != 0) flush_data(end - 1, 1);
  EACH_BLOCK("dcbi", align_up(address, line), align_down(end, line), line);
  finish_accesses();
  return 0;
}

void port_zero(Word address, Word size) { EACH_BLOCK("dcbz", address, address + size, DCBZ_SIZE); }

void port_make_executable(Word address, Word size) {
  flush_data(address, size);
  forget_instructions();
}
