/* The interrupt controller (BIC): groups of 32 sources, each group with an enable mask per core.
 * A core's external input is high while a standard group has a source that is both set and
 * enabled for it; the critical groups drive its critical input. Everything is zero at reset. */
#ifndef HW_BIC_H
#define HW_BIC_H

#include "dcr.h"

#define BGL_BIC_GROUPS_PER_INPUT 3
#define BGL_BIC_GROUPS (2 * BGL_BIC_GROUPS_PER_INPUT)
#define BGL_BIC_STANDARD(n) (n)
#define BGL_BIC_CRITICAL(n) (BGL_BIC_GROUPS_PER_INPUT + (n))

#define BGL_BIC_GROUP_DCRS 8
#define BGL_DCR_BIC_GROUP(group) (BGL_DCR_BIC + BGL_BIC_GROUP_DCRS * (group))

/* The sources that are set. Writing ones clears them. */
#define BGL_DCR_BIC_STATUS(group) (BGL_DCR_BIC_GROUP(group) + 0)
/* Writing ones sets those sources. Write only. */
#define BGL_DCR_BIC_RAISE(group) (BGL_DCR_BIC_GROUP(group) + 1)
/* The mask of the core that makes the access, and that of the other core. */
#define BGL_DCR_BIC_ENABLE(group) (BGL_DCR_BIC_GROUP(group) + 2)
#define BGL_DCR_BIC_ENABLE_OTHER(group) (BGL_DCR_BIC_GROUP(group) + 3)
/* STATUS and ENABLE. Read only. */
#define BGL_DCR_BIC_PENDING(group) (BGL_DCR_BIC_GROUP(group) + 4)

/* The sources of standard group 0. Groups 1 and 2 are kept for the networks. */
#define BGL_BIC_CORE_GROUP BGL_BIC_STANDARD(0)
/* Left to software: eight signals (n from 0 to 7) addressed to each core. */
#define BGL_BIC_SIGNAL(core, n) BGL_BIT(8 * (core) + (n))
/* Set through JTAG when the host has answered that core's mailbox. */
#define BGL_BIC_MAILBOX(core) BGL_BIT(16 + (core))

#endif
