// Hashing, allocation and pointer chasing, in a chained table many times the size of L1.
#include "bench.h"

enum { buckets = 8192, entries = 24000 };

struct Entry {
  struct Entry* next;
  uint32_t key;
  uint32_t value;
};

static struct Entry* table[buckets];

static struct Entry** find(uint32_t key) {
  uint32_t hash = 2166136261U;
  for (int shift = 0; shift < 32; shift += 8) hash = mix(hash, (key >> shift) % 256);
  struct Entry** link = &table[hash % buckets];
  while (*link != NULL && (*link)->key != key) link = &(*link)->next;
  return link;
}

int main(int argc, char** argv) {
  uint32_t seed = 1;
  for (int round = round_count(argc, argv, 200); round > 0; round--) {
    uint32_t replay = seed;
    for (uint32_t i = 0; i < entries; i++) {
      struct Entry* entry = malloc(sizeof *entry);
      CHECK(entry != NULL);
      *entry = (struct Entry){NULL, next_random(&seed), i};
      *find(entry->key) = entry;
    }
    // The generator does not repeat itself, so these keys are absent.
    for (uint32_t i = 0; i < entries; i++) CHECK(*find(next_random(&seed)) == NULL);
    for (uint32_t i = 0; i < entries; i++) {
      struct Entry** link = find(next_random(&replay));
      struct Entry* entry = *link;
      CHECK(entry != NULL && entry->value == i);
      *link = entry->next;
      free(entry);
    }
  }
  printf("%08x\n", seed);
  return 0;
}
