/* Performance counters. All are 32 bits wide, wrap, and can be written. */
#ifndef HW_COUNTERS_H
#define HW_COUNTERS_H

#include "dcr.h"

/* Sixteen groups of three counters (n from 0 to 2) and a control register. */
#define BGL_COUNTER_GROUPS 16
#define BGL_COUNTERS_PER_GROUP 3
#define BGL_DCR_COUNTER(group, n) (BGL_DCR_COUNTERS + 4 * (group) + (n))
#define BGL_DCR_COUNTER_CONTROL(group) BGL_DCR_COUNTER(group, 3)

/* The same registers in memory, where they are read only. */
#define BGL_COUNTER(group, n) (BGL_COUNTERS_BASE + 16 * (group) + 4 * (n))
#define BGL_COUNTER_CONTROL(group) BGL_COUNTER(group, 3)

/* Byte n of the control register names the event of counter n. */
#define BGL_COUNTER_SHIFT(n) (24 - 8 * (n))
#define BGL_COUNTER_SELECT(n, event) ((event) << BGL_COUNTER_SHIFT(n))

/* A counter with no event, or an unknown one, holds its value. */
#define BGL_EVENT_NONE 0x00
#define BGL_EVENT_CYCLES 0x01
#define BGL_EVENT_L3_HITS 0x02
#define BGL_EVENT_L3_MISSES 0x03
#define BGL_EVENT_L3_PREFETCHES 0x04
#define BGL_EVENT_DDR_READS 0x05
#define BGL_EVENT_DDR_WRITES 0x06

/* Events that each core has for itself. */
#define BGL_EVENT_OF_CORE(core, event) (0x10 * ((core) + 1) + (event))
#define BGL_EVENT_FP_ARITHMETIC 0x0
#define BGL_EVENT_FP_LOAD_STORE 0x1
#define BGL_EVENT_L1I_MISSES 0x2
#define BGL_EVENT_L1D_MISSES 0x3
#define BGL_EVENT_L2_HITS 0x4
#define BGL_EVENT_L2_MISSES 0x5
#define BGL_EVENT_L2_PREFETCHES 0x6
#define BGL_EVENT_L2_WRITES 0x7

/* The counters of this core's FPU. Add BGL_DCR_FPU_OTHER for those of the other core. */
#define BGL_DCR_FPU_ARITHMETIC (BGL_DCR_FPU + 1)
#define BGL_DCR_FPU_LOAD_STORE (BGL_DCR_FPU + 2)
#define BGL_DCR_FPU_CONTROL (BGL_DCR_FPU + 3)
#define BGL_DCR_FPU_OTHER 8
#define BGL_FPU_COUNT_ARITHMETIC BGL_BIT(0)
#define BGL_FPU_COUNT_LOAD_STORE BGL_BIT(1)

#endif
