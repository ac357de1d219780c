/* A kernel of your own. Core 0 wakes core 1 with an interrupt, and both print.
 *
 *   bgl-cc -O2 -ffreestanding -nostdlib -Wl,-Ttext=0x10000 bare_metal.c -o bare_metal
 *   lazuli run bgl-node --kernel bare_metal
 */
#include <hw/bgl_boot.h>
#include <hw/bgl_mailbox.h>
#include <hw/bic.h>
#include <hw/ppc440.h>
#include <hw/test_interface.h>

static void print(const char* text) {
  while (*text != 0) mtdcr(BGL_DCR_TEST_DOORBELL, BGL_RING_STDOUT | (unsigned char)*text++);
}

/* It never returns, so it need not save anything. */
__attribute__((aligned(16))) static void on_interrupt(void) {
  print("core 1 took the interrupt\n");
  mtdcr(BGL_DCR_TEST_DOORBELL, BGL_RING_EXIT | 0);
  for (;;) __asm__ volatile("mtmsr %0" : : "r"(MSR_WE));
}

/* The boot loader calls this on each core. Returning would end the node with that status. */
int _start(const struct BglPersonality* personality, unsigned core) {
  if (personality->version != BGL_PERSONALITY_VERSION) return 1;
  if (core == 0) {
    print("core 0 is up\n");
    mtdcr(BGL_DCR_TEST_RELEASE, BGL_TEST_CORE(1));
    mtdcr(BGL_DCR_BIC_RAISE(BGL_BIC_CORE_GROUP), BGL_BIC_SIGNAL(1, 0));
  } else {
    mtspr(SPR_IVPR, on_interrupt);
    mtspr(SPR_IVOR(VECTOR_EXTERNAL), on_interrupt);
    mtdcr(BGL_DCR_BIC_ENABLE(BGL_BIC_CORE_GROUP), BGL_BIC_SIGNAL(1, 0));
  }
  for (;;) __asm__ volatile("mtmsr %0" : : "r"(MSR_WE | MSR_EE | MSR_ME));
}
