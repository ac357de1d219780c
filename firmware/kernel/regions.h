/* The ranges that mmap has handed out, in order of address. */
#ifndef REGIONS_H
#define REGIONS_H

#include "firmware/kernel/kernel.h"

struct Region {
  Word start;
  Word end;
  Word flags; /* Neighbours with equal flags are joined. */
};

/* The first region that ends above `address`, or null. */
const struct Region* region_from(Word address);

/* The region that holds `address`, or null. */
const struct Region* region_at(Word address);

/* Gives a range these flags, whatever it had; 0 frees it. Fails with -ENOMEM if the table is full.
 */
long regions_set(Word start, Word end, Word flags);

/* The highest free range of at least `size` between `floor` and `ceiling`; empty if none. */
struct Region regions_find_gap(Word floor, Word ceiling, Word size);

Word regions_total(void);

#endif
