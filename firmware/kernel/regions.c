#include "firmware/kernel/regions.h"

static struct Region regions[8192] LARGE;
static size_t count;

static size_t index_from(Word address) {
  size_t low = 0;
  for (size_t high = count; low < high;) {
    const size_t middle = (low + high) / 2;
    if (regions[middle].end > address) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

const struct Region* region_from(Word address) {
  const size_t index = index_from(address);
  return index < count ? &regions[index] : NULL;
}

const struct Region* region_at(Word address) {
  const struct Region* region = region_from(address);
  return region != NULL && region->start <= address ? region : NULL;
}

static size_t append(struct Region* list, size_t size, struct Region region) {
  if (region.start >= region.end || region.flags == 0) return size;
  if (size > 0 && list[size - 1].end == region.start && list[size - 1].flags == region.flags) {
    list[size - 1].end = region.end;
    return size;
  }
  list[size] = region;
  return size + 1;
}

long regions_set(Word start, Word end, Word flags) {
  /* Every region that overlaps or touches the range gives way to at most three. */
  const size_t first = index_from(start - 1);
  size_t last = first;
  while (last < count && regions[last].start <= end) ++last;

  struct Region pieces[3];
  size_t size = 0;
  if (first < last) {
    size = append(pieces, size, (struct Region){regions[first].start, start, regions[first].flags});
  }
  size = append(pieces, size, (struct Region){start, end, flags});
  if (first < last) {
    const struct Region* above = &regions[last - 1];
    size = append(pieces, size, (struct Region){end, above->end, above->flags});
  }

  const size_t new_count = count - (last - first) + size;
  if (new_count > COUNT(regions)) return -ENOMEM;
  memmove(&regions[first + size], &regions[last], (count - last) * sizeof regions[0]);
  memcpy(&regions[first], pieces, size * sizeof regions[0]);
  count = new_count;
  return 0;
}

struct Region regions_find_gap(Word floor, Word ceiling, Word size) {
  for (size_t index = count;; ceiling = regions[--index].start) {
    const Word start = index > 0 ? regions[index - 1].end : floor;
    if (ceiling - start >= size) return (struct Region){start, ceiling, 0};
    if (index == 0) return (struct Region){0};
  }
}

Word regions_total(void) {
  Word total = 0;
  for (size_t index = 0; index < count; ++index) total += regions[index].end - regions[index].start;
  return total;
}
