/* The program's memory. All of it is mapped all the time, so this is only book-keeping: who has
 * which part, what must be zeroed, and which pointers a call may follow. */
#ifndef MEMORY_H
#define MEMORY_H

#include "firmware/kernel/kernel.h"

/* In rising order. The heap grows up from the image, and mappings down from the limit. */
struct Layout {
  Word text;
  Word writable;
  Word image_end;
  Word limit;
  Word stack;
  Word stack_end;
};
extern struct Layout layout;

void memory_start(void);
Word memory_free(void);

/* These give 0 or -EFAULT. */
long check_readable(Word address, Word size);
long check_writable(Word address, Word size);
long copy_in(void* to, Word from, Word size);
long copy_out(Word to, const void* from, Word size);

/* Returns the size with the zero byte. */
long copy_in_string(char* to, Word from, Word capacity);

long sys_brk(Word address);
long sys_mmap(Word address, Word size, Word protection, Word flags, int descriptor, int64_t offset);
long sys_munmap(Word address, Word size);
long sys_mremap(Word address, Word old_size, Word new_size, Word flags);
long sys_mprotect(Word address, Word size, Word protection);
long sys_madvise(Word address, Word size, Word advice);

#endif
