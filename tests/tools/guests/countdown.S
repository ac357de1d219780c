/* The last eight words of SRAM: a boot loader whose every step can be told in advance. */
#include <hw/bgl_mailbox.h>
#include <hw/test_interface.h>

        .text
        .globl  _start
_start: li      3,3
again:  addic.  3,3,-1
        bne     again
leave:  lis     4,BGL_RING_EXIT >> 16
        mtdcr   BGL_DCR_TEST_DOORBELL,4
        lis     5,4             /* MSR[WE] */
        mtmsr   5
vector: b       _start
