/* Control of L2, L3 and DDR. All three work from reset, with no set-up. */
#ifndef HW_MEMORY_CONTROL_H
#define HW_MEMORY_CONTROL_H

#include "dcr.h"

/* The mode of this core's L2; add BGL_DCR_L2_OTHER for the other core's. A write empties that L2.
 * A value that is no mode is ignored. */
#define BGL_DCR_L2_MODE (BGL_DCR_L2 + 0)
#define BGL_DCR_L2_OTHER 0x10
#define BGL_L2_OFF 0
#define BGL_L2_NORMAL 1
#define BGL_L2_OPTIMISTIC 2

/* How many eighths of L3 are plain memory at BGL_SCRATCHPAD_BASE: 0 at reset, at most 8. A change
 * empties the cache; a larger value is ignored. */
#define BGL_DCR_L3_SCRATCHPAD (BGL_DCR_L3 + 0)
#define BGL_L3_EIGHTHS 8
/* 1 (as at reset) if L3 reads ahead of the L2s' streams, else 0. */
#define BGL_DCR_L3_PREFETCH (BGL_DCR_L3 + 1)
/* Cache and scratchpad together, in bytes. Read only. */
#define BGL_DCR_L3_SIZE (BGL_DCR_L3 + 2)

/* In bytes. Read only. */
#define BGL_DCR_DDR_SIZE (BGL_DCR_DDR + 0)

#endif
