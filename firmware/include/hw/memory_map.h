/* Physical addresses of the Blue Gene/L compute chip. All have an ERPN of zero.
 *
 * The headers in this folder are plain macros, shared by C, assembler and the chip's model.
 * An access to an address or DCR that they do not name raises a machine check. */
#ifndef HW_MEMORY_MAP_H
#define HW_MEMORY_MAP_H

/* Bit n of a register, counted from the most significant one as IBM's manuals do. */
#define BGL_BIT(n) (0x80000000 >> (n))

#define BGL_CORES 2

#define BGL_DDR_BASE 0x00000000
#define BGL_DDR_MAX_SIZE 0x80000000

/* Present as far as BGL_DCR_L3_SCRATCHPAD says. */
#define BGL_SCRATCHPAD_BASE 0x80000000
#define BGL_SCRATCHPAD_MAX_SIZE 0x10000000

#define BGL_COUNTERS_BASE 0xB0010000
#define BGL_COUNTERS_SIZE 0x100

/* Reads give zero and writes vanish. Filling the L1 with its lines evicts everything else. */
#define BGL_BLIND_BASE 0xC0000000
#define BGL_BLIND_SIZE 0x10000000

#define BGL_LOCKBOX_BASE 0xD0000000
#define BGL_LOCKBOX_SIZE 0x2000

#define BGL_SRAM_BASE 0xFFFFC000
#define BGL_SRAM_SIZE 0x4000

/* Where either core fetches its first instruction. PIR tells them apart. */
#define BGL_RESET_VECTOR 0xFFFFFFFC

#endif
