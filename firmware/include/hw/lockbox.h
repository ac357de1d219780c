/* The lockbox: locks and two-core barriers. Map it uncached and use word accesses. */
#ifndef HW_LOCKBOX_H
#define HW_LOCKBOX_H

#include "memory_map.h"

/* Two pages of locks, so that a kernel can map the second one into a program. */
#define BGL_LOCKBOX_KERNEL BGL_LOCKBOX_BASE
#define BGL_LOCKBOX_USER (BGL_LOCKBOX_BASE + 0x1000)
#define BGL_LOCKS_PER_PAGE 128
#define BGL_LOCK_SIZE 16
#define BGL_LOCK(page, n) ((page) + BGL_LOCK_SIZE * (n))

/* A load gives the old state (0: the lock is now yours) and sets it. A store forces the state to
 * its lowest bit. */
#define BGL_LOCK_ACQUIRE 0
/* A load gives the state and leaves it alone. */
#define BGL_LOCK_PEEK 4
/* A store arrives. Loads then give 1 until the other core has arrived too, and 0 after that.
 * Each aligned run of BGL_LOCKS_PER_BARRIER locks has one barrier. */
#define BGL_LOCK_BARRIER 8
#define BGL_LOCKS_PER_BARRIER 8

#endif
