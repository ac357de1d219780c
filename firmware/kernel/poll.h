/* poll and select. A file call never has to wait, so every open descriptor is ready, and these two
 * are left with their other use: sleeping. */
#ifndef POLL_H
#define POLL_H

#include "firmware/kernel/clock.h"

long sys_poll(Word entries, Word count, int milliseconds);
long sys_ppoll(const Word* arguments, enum TimeFormat format);

/* With TIMEVAL it is select, otherwise pselect6. */
long sys_select(const Word* arguments, enum TimeFormat format);

#endif
