// Jump tables: a stack machine that counts Collatz steps, checked against the same loop in C.
#include "bench.h"

enum { op_push, op_get, op_set, op_add, op_sub, op_mul, op_and, op_shift, op_jump, op_if, op_end };
enum { value, steps };
enum { top = 0, body = 9, odd = 25, store = 33 };

// clang-format off
static const uint8_t collatz[] = {
    /* top   */ op_get, value, op_push, 1, op_sub, op_if, body, op_end, op_end,
    /* body  */ op_get, value, op_push, 1, op_and, op_if, odd,
                op_get, value, op_push, 1, op_shift, op_jump, store, op_end, op_end,
    /* odd   */ op_get, value, op_push, 3, op_mul, op_push, 1, op_add,
    /* store */ op_set, value, op_get, steps, op_push, 1, op_add, op_set, steps, op_jump, top};
// clang-format on

static NOINLINE void execute(const uint8_t* code, uint32_t* variables) {
  uint32_t stack[8];
  uint32_t* sp = stack;
  for (const uint8_t* pc = code;;) {
    // clang-format off
    switch (*pc++) {
      case op_push: *++sp = *pc++; break;
      case op_get: *++sp = variables[*pc++]; break;
      case op_set: variables[*pc++] = *sp--; break;
      case op_add: sp--; sp[0] += sp[1]; break;
      case op_sub: sp--; sp[0] -= sp[1]; break;
      case op_mul: sp--; sp[0] *= sp[1]; break;
      case op_and: sp--; sp[0] &= sp[1]; break;
      case op_shift: sp--; sp[0] >>= sp[1]; break;
      case op_jump: pc = code + *pc; break;
      case op_if: pc = *sp-- != 0 ? code + *pc : pc + 1; break;
      default: return;
    }
    // clang-format on
  }
}

int main(int argc, char** argv) {
  uint32_t seed = 1;
  uint32_t total = 0;
  for (int round = round_count(argc, argv, 100); round > 0; round--) {
    for (int i = 0; i < 500; i++) {
      // From below 100,000, no sequence outgrows 32 bits.
      uint32_t n = 1 + next_random(&seed) % 99999;
      uint32_t variables[] = {n, 0};
      execute(collatz, variables);
      for (; n != 1; n = n % 2 != 0 ? 3 * n + 1 : n / 2) {
        variables[steps]--;
        total++;
      }
      CHECK(variables[steps] == 0);
    }
  }
  printf("%u steps\n", total);
  return 0;
}
