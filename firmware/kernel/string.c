/* The C library functions that the kernel, and the compiler on its behalf, calls. */
#include "firmware/kernel/kernel.h"

typedef Word __attribute__((may_alias)) AnyWord;

static bool word_aligned(Word bits) { return bits % sizeof(Word) == 0; }

void* memcpy(void* to, const void* from, size_t size) {
  char* out = to;
  const char* in = from;
  if (word_aligned((Word)to | (Word)from)) {
    for (; size >= sizeof(Word); size -= sizeof(Word), out += sizeof(Word), in += sizeof(Word)) {
      *(AnyWord*)out = *(const AnyWord*)in;
    }
  }
  while (size-- > 0) *out++ = *in++;
  return to;
}

void* memmove(void* to, const void* from, size_t size) {
  if ((Word)to - (Word)from >= size) return memcpy(to, from, size); /* That one copies upward. */
  if (word_aligned((Word)to | (Word)from | size)) {
    for (size /= sizeof(Word); size-- > 0;) ((AnyWord*)to)[size] = ((const AnyWord*)from)[size];
  } else {
    while (size-- > 0) ((char*)to)[size] = ((const char*)from)[size];
  }
  return to;
}

void* memset(void* to, int value, size_t size) {
  char* out = to;
  if (value == 0 && word_aligned((Word)to)) {
    for (; size >= sizeof(Word); size -= sizeof(Word), out += sizeof(Word)) *(AnyWord*)out = 0;
  }
  while (size-- > 0) *out++ = (char)value;
  return to;
}

size_t strlen(const char* text) {
  size_t size = 0;
  while (text[size] != 0) ++size;
  return size;
}
