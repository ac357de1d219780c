// Calls, returns and recursion: Takeuchi's function, the towers of Hanoi and eight queens.
#include "bench.h"

static NOINLINE int takeuchi(int x, int y, int z) {
  if (x <= y) return y;
  return takeuchi(takeuchi(x - 1, y, z), takeuchi(y - 1, z, x), takeuchi(z - 1, x, y));
}

static int heights[3];
static uint32_t moves;

static NOINLINE void move_disc(int from, int to) {
  heights[from]--;
  heights[to]++;
  moves++;
}

static NOINLINE void hanoi(int discs, int from, int to, int spare) {
  if (discs == 0) return;
  hanoi(discs - 1, from, spare, to);
  move_disc(from, to);
  hanoi(discs - 1, spare, to, from);
}

static NOINLINE int queens(uint32_t free_columns, uint32_t left, uint32_t right) {
  if (free_columns == 0) return 1;
  int found = 0;
  for (uint32_t safe = free_columns & ~(left | right); safe != 0; safe &= safe - 1) {
    const uint32_t column = safe & -safe;
    found += queens(free_columns ^ column, (left | column) << 1, (right | column) >> 1);
  }
  return found;
}

int main(int argc, char** argv) {
  const int rounds = round_count(argc, argv, 200);
  for (int round = 0; round < rounds; round++) {
    CHECK(takeuchi(round + 10, round + 5, round) == round + 10);
    heights[0] = 16;
    heights[2] = 0;
    hanoi(16, 0, 2, 1);
    CHECK(heights[0] == 0 && heights[1] == 0 && heights[2] == 16);
    CHECK(queens(0x3FFU << (round % 16), 0, 0) == 724);
  }
  CHECK(moves == 65535U * rounds);
  printf("%u moves\n", moves);
  return 0;
}
