// Byte and string work: text is made up, split by the C library, compressed, expanded and summed.
#include <string.h>

#include "bench.h"

enum { size = 60000, window = 4096, longest = 127 };

static char text[size + 16], expanded[size + 16];
static uint8_t packed[size];

static int write_text(uint32_t* seed) {
  static const char* const words[] = {"torus", "tree", "node",    "card", "rack",   "midplane",
                                      "link",  "a",    "barrier", "of",   "packet", "the",
                                      "cache", "line", "kernel",  "and"};
  int count = 0;
  for (char* end = text; end < text + size; count++) {
    end = stpcpy(stpcpy(end, words[next_random(seed) % 16]), " ");
  }
  return count;
}

/// A byte below 128 is itself. Any other gives a length, and the next two a distance back.
static NOINLINE int compress(int length) {
  uint16_t seen[window] = {0};
  int used = 0;
  for (int i = 0; i < length;) {
    uint16_t* slot = &seen[(text[i] * 251 + text[i + 1] * 31 + text[i + 2]) % window];
    const int distance = i - *slot;
    int match = 0;
    *slot = i;
    while (distance > 0 && match < longest && text[i + match] == text[i + match - distance]) {
      match++;
    }
    if (match < 4) {
      packed[used++] = text[i++];
      continue;
    }
    packed[used++] = 128 + match;
    packed[used++] = distance >> 8;
    packed[used++] = distance;
    i += match;
  }
  return used;
}

static NOINLINE void expand(int used) {
  char* out = expanded;
  for (const uint8_t* in = packed; in < packed + used; in++) {
    if (*in < 128) {
      *out++ = (char)*in;
      continue;
    }
    const char* from = out - (in[1] << 8 | in[2]);
    for (int left = *in - 128; left > 0; left--) *out++ = *from++;
    in += 2;
  }
  *out = '\0';
}

int main(int argc, char** argv) {
  uint32_t seed = 1;
  uint32_t digest = 0;
  for (int round = round_count(argc, argv, 600); round > 0; round--) {
    int words = write_text(&seed);
    for (const char* at = text; (at = strchr(at, ' ')) != NULL; at++) words--;
    CHECK(words == 0);
    expand(compress((int)strlen(text)));
    CHECK(strcmp(text, expanded) == 0);
    for (const char* at = expanded; *at != '\0'; at++) digest = mix(digest, *at);
  }
  printf("%08x\n", digest);
  return 0;
}
