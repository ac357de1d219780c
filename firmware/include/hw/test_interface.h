/* The cores' side of the test interface, whose other side is JTAG. */
#ifndef HW_TEST_INTERFACE_H
#define HW_TEST_INTERFACE_H

#include "dcr.h"

/* A write sends the value, the core's number and the cycle to the host. None is lost, and they
 * arrive in order. A read gives how many of this core's are still on their way. */
#define BGL_DCR_TEST_DOORBELL (BGL_DCR_TEST + 0)

/* The cores that have left reset. Writing a one releases that core, at BGL_RESET_VECTOR, if it is
 * still held. */
#define BGL_DCR_TEST_RELEASE (BGL_DCR_TEST + 1)
#define BGL_TEST_CORE(core) (1 << (core))

#endif
