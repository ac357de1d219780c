#ifndef SYSCALLS_H
#define SYSCALLS_H

#include "firmware/kernel/kernel.h"

/* The calls of Linux that are the same for 32-bit and 64-bit programs; -ENOSYS for any other.
 * `a` holds the six arguments. */
long linux_call(Word number, const Word* a);

#endif
